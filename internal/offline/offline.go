// Package offline makes exports from a run's kept bodies, on all cores and with no request.
package offline

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/politely/politely/internal/extract"
	"github.com/politely/politely/internal/kept"
	"github.com/politely/politely/internal/optout"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/robots"
	"github.com/politely/politely/storage"
)

// ErrNoBodies reports a run that was crawled without keeping bodies.
var ErrNoBodies = errors.New("has no kept bodies; crawl with --keep-bodies first")

// A Summary counts what became of a run's pages.
type Summary struct {
	Written  int
	OptedOut int // of those written
	// NotKept counts files that were not downloaded, and pages that have not answered since bodies are kept.
	NotKept int
	Removed int // files of an earlier export, whose pages have gone

	// Failed counts the pages that had to be left out, and Failure tells of the first.
	Failed  int
	Failure error
}

func (s *Summary) count(j *job, optOuts []string) {
	if j.failure != nil {
		s.Failed++
		s.Failure = cmp.Or(s.Failure, fmt.Errorf("%s: %w", j.url, j.failure))
		return
	}
	s.Written++
	if len(optOuts) > 0 {
		s.OptedOut++
	}
}

// An Exporter reads one run.
type Exporter struct {
	run     storage.Reader
	agent   string
	readers *extract.Pool
}

// New fails with [ErrNoBodies] unless the run keeps bodies.
func New(run storage.Reader) (*Exporter, error) {
	info := run.Run()
	if !info.Config.KeepBodies {
		return nil, fmt.Errorf("run %s %w", info.ID, ErrNoBodies)
	}
	return &Exporter{run: run, agent: robots.AgentName(info.Config.UserAgent), readers: extract.NewPool()}, nil
}

// eachPage visits the URLs that were wanted as pages and have results. A record is valid until the next.
func (e *Exporter) eachPage(ctx context.Context, visit func(*storage.Record) error) error {
	answered, err := e.run.Answered(ctx)
	if err != nil {
		return err
	}
	for record, err := range e.run.RecordsOf(ctx, answered) {
		if err == nil && record.Role == queue.RolePage {
			err = visit(record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// read gives a kept page to the code that reads a crawl's pages. It sets the job's failure if that fails.
func (e *Exporter) read(j *job, response *kept.Response, options extract.Options) scheduler.Response {
	request := &scheduler.Request{As: j.url, Purpose: scheduler.ForPage}
	read := response.Read(request, &j.page, func(request *scheduler.Request, response *scheduler.Response) {
		e.readers.Extract(request, response, options)
	})
	if read.Page.HTML == nil {
		j.failure = errors.New(read.Page.Cause())
	}
	return read
}

func (e *Exporter) optOuts(j *job) []string { return optout.Of(j.url, &j.page.Response, e.agent) }
