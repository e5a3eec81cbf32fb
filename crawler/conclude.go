package crawler

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/politely/politely/internal/recrawl"
	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/storage"
)

// conclude gives the run its final state. It is finished only if announce succeeds.
func (w *work) conclude(ctx context.Context, stopped error, announce func() error) (Summary, error) {
	run := w.run
	hosts, err := reviewHosts(ctx, run)
	if err != nil {
		return Summary{}, err
	}
	last := storage.Batch{State: storage.StateInterrupted}
	if outage, isHeld := errors.AsType[*recrawl.Outage](stopped); isHeld {
		stopped = w.heldError(outage.Cause, outage.Seen)
		last = storage.Batch{State: storage.StateHeld, Cause: outage.Cause, Note: outage.Seen}
	} else if stopped == nil {
		failure, err := w.unacceptedFailure(ctx)
		if err != nil {
			return Summary{}, err
		}
		last, stopped = ending(run.Run().Counts, hosts.lost, failure, announce)
	}
	var lost error
	if w.consumer.confirm != nil {
		lost = w.consumer.confirm(ctx, stopped != nil)
	}
	if lost != nil && stopped == nil {
		last, stopped = storage.Batch{State: storage.StateInterrupted}, lost
	}
	if errors.Is(stopped, ErrPagesLost) || errors.Is(lost, ErrPagesLost) {
		last.Config = new(run.Run().Config)
		last.Config.Delivered = false
		last.Config.Resend = true
	}
	if _, err := run.Commit(ctx, &last); err != nil {
		return Summary{}, err
	}
	if errors.Is(stopped, storage.ErrEnded) {
		return w.endedElsewhere(ctx, run)
	}
	return Summary{Run: run.Run(), SetAside: hosts.setAside}, stopped
}

// unacceptedFailure is startFailure, but for a site that worked and whose loss has been accepted. That must be told.
func (w *work) unacceptedFailure(ctx context.Context) (*SiteError, error) {
	failure, err := w.startFailure(ctx, w.run)
	run := w.run.Run()
	accepted := w.policy.AcceptChanges || run.Hold.HasLasted(time.Now())
	if failure == nil || !accepted || w.policy.Baseline.PagesOK() == 0 {
		return failure, err
	}
	end, _, err := followRedirects(ctx, w.run, failure.URL)
	if err != nil || end.Conclusive() {
		return nil, err
	}
	start, err := w.run.Find(ctx, failure.URL)
	if movedAway := start.Conclusive() && !end.InScope(); err != nil || movedAway {
		return nil, err
	}
	return failure, nil
}

// ending returns the last batch of a run whose queue is empty, and what Run is to return.
func ending(counts storage.Counts, lost, failure *SiteError, announce func() error) (storage.Batch, error) {
	if lost != nil {
		return storage.Batch{State: storage.StateInterrupted, Cause: runstate.CauseSiteLost, Note: lost.Error()}, lost
	}
	if failure != nil {
		return storage.Batch{State: storage.StateFailed, Cause: runstate.CauseStartFailed, Note: failure.Error()}, failure
	}
	if err := announce(); err != nil {
		return storage.Batch{State: storage.StateInterrupted}, err
	}
	if recrawl.CutByMaxPages(&counts) {
		return storage.Batch{State: storage.StatePartial, Cause: runstate.CauseMaxPages, Note: "stopped at max-pages"}, nil
	}
	return storage.Batch{State: storage.StateComplete}, nil
}

// A hostReview is how a run's hosts stand.
type hostReview struct {
	setAside []storage.Host
	// lost is set if the origins that served most of the run's pages were given up
	// with pages left. Such a run is kept to be resumed. One lost host among many
	// does not count, or a large crawl would never be complete.
	lost *SiteError
}

func reviewHosts(ctx context.Context, run storage.Reader) (review hostReview, err error) {
	lostPages := 0
	for host, err := range run.Hosts(ctx) {
		if err != nil {
			return review, err
		}
		if host.SetAside != "" {
			review.setAside = append(review.setAside, host)
		}
		for _, origin := range host.Origins {
			if origin.Abandoned == 0 || origin.Pages == 0 {
				continue
			}
			lostPages += origin.Pages
			file, _ := run.RobotsFile(ctx, run.Run().Site.Mapping().Served(origin.Name)) // without it, only the detail is missing
			review.lost = &SiteError{
				URL:    "the rest of " + origin.Name,
				Cause:  cmp.Or(host.SetAside, "robots.txt unreachable: "+file.Problem),
				Advice: "Nothing is lost. When the site lets us in again, the same command goes on from here.",
			}
		}
	}
	if 2*lostPages <= run.Run().Counts.PagesOK {
		review.lost = nil
	}
	return review, nil
}
