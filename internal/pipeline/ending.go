package pipeline

import (
	"context"
	"errors"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/storage"
)

var (
	// ErrGate reports a finding of the kind that the [Gate] names. All the work has been done.
	ErrGate = errors.New("the audit has a finding that fails the gate")
	// ErrMaxTime reports that the crawl was stopped at MaxTime. It can be resumed.
	ErrMaxTime = errors.New("stopped at max-time")
	// ErrUnfinished reports that a [Gate] was put to a run that has yet to be finished.
	ErrUnfinished = errors.New("the run is unfinished")
	// ErrScopeChanged reports that the run to resume is not of the crawl's site.
	ErrScopeChanged = errors.New("the run to resume has another scope")
)

// A ConsumerError is for a crawl's callback to return when the reader of its pages has gone. No audit follows.
type ConsumerError struct{ Err error }

func (e ConsumerError) Error() string { return e.Err.Error() }

// Unwrap says that whatever the reader had not yet read went with it.
func (e ConsumerError) Unwrap() error { return crawler.ErrPagesLost }

// An Ending is the way in which a start ended.
type Ending int

// Only Failed is news to an operator in itself.
const (
	Done        Ending = iota
	GateFailed         // done, with a finding that fails the gate
	Interrupted        // by the user, by max-time or by another process
	Busy               // another process has the site
	Failed
)

// EndingOf sorts an error of [Pipeline.Run].
func EndingOf(err error) Ending {
	switch {
	case err == nil:
		return Done
	case errors.Is(err, ErrGate):
		return GateFailed
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		return Interrupted
	case errors.Is(err, ErrMaxTime), errors.Is(err, ErrUnfinished), errors.Is(err, storage.ErrEnded):
		return Interrupted
	case errors.Is(err, storage.ErrBusy):
		return Busy
	default:
		return Failed
	}
}
