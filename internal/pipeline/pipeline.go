// Package pipeline is the one sequence that follows a request for a crawl, on
// the command line and in the service: crawl, audit, report, gate and notify.
package pipeline

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/notify"
	"github.com/politely/politely/storage"
)

// A Pipeline takes one start of a crawl to its end.
type Pipeline struct {
	Settings
	// Crawl is made from Settings.Job by the caller, who may have given it callbacks. Store is its store.
	Crawl *crawler.Crawl
	Store storage.Store
	Log   *slog.Logger

	// LastReport, if set, is where the last finished report is kept while Report shows a run
	// that is in progress, stopped, held or failed.
	LastReport string
	// Resume, if set, is the ID of the run that an earlier start left. If that
	// run is finished, nothing is crawled and the pipeline goes on from the audit.
	Resume string
	// AuditOnDemand ends the pipeline after the crawl, for a caller that audits
	// with [Comparer] when it is asked for results, and notifies nobody.
	AuditOnDemand bool
	// Watch, if not nil, is called as the crawl starts, and its stop as the crawl ends.
	Watch func() (stop func())
	// ExitCode gives the code that the metrics show for an error of Run. It is needed only with a MetricsFile.
	ExitCode func(error) int
}

// A Result is what one start achieved. The parts that it did not reach are zero.
type Result struct {
	notify.Outcome
	SetAside  []storage.Host // the hosts that were given up on
	CrawlTook time.Duration
	// LastReport is the path of the last finished report, if this start's is not one.
	LastReport string
	// IsNews says that there is a failure, a recovery, or a new finding that AlertOn names.
	IsNews bool
}

// Run goes through the steps. The result is never nil, and [EndingOf] sorts the error.
func (p *Pipeline) Run(ctx context.Context) (*Result, error) {
	result := &Result{Outcome: notify.Outcome{Site: p.Crawl.Site()}}
	if p.AuditOnDemand {
		return result, p.crawl(ctx, result)
	}
	p.notifier(result).SendBacklog(ctx)
	started := time.Now()
	err := p.crawlAndAudit(ctx, result)
	result.Took = time.Since(started)
	if p.hasLastReport() {
		result.LastReport = p.LastReport
	}
	ending := EndingOf(err)
	if ending == Failed {
		result.Failure = err
	}
	if ending != Busy { // otherwise the process that has the site will notify
		p.notify(ctx, result, err)
	}
	return result, err
}

func (p *Pipeline) crawlAndAudit(ctx context.Context, result *Result) error {
	if err := p.listEarlierRuns(ctx, result); err != nil {
		return err
	}
	stopped := p.crawlUnlessUntold(ctx, result)
	if p.NoAudit || result.Run.ID == "" || !worthAuditing(ctx, stopped) {
		return stopped
	}
	if err := p.audit(ctx, result); err != nil {
		return err
	}
	return cmp.Or(stopped, p.FailOn.Check(result.Summary))
}

// worthAuditing is true even if the crawl failed or ran out of time, as the report shows how far it came.
func worthAuditing(ctx context.Context, stopped error) bool {
	if errors.Is(stopped, storage.ErrEnded) { // the report is that process's to write
		return false
	}
	userHasLeft := ctx.Err() != nil || errors.As(stopped, new(ConsumerError))
	return !userHasLeft
}

// listEarlierRuns also points out an unfinished run that the user may expect to be resumed.
func (p *Pipeline) listEarlierRuns(ctx context.Context, result *Result) error {
	runs, err := p.Store.Runs(ctx)
	key := result.Site.Key()
	for _, run := range runs {
		if run.Site.Key() == key {
			result.Earlier = append(result.Earlier, run)
		} else if run.State == storage.StateInterrupted && hasSameStart(run.Site, result.Site) {
			p.Log.Info("not resuming a run with another include, exclude or max-depth", "run", run.ID)
		}
	}
	return err
}

func hasSameStart(a, b storage.Site) bool {
	return slices.Equal(a.URLs, b.URLs) && a.Source == b.Source
}
