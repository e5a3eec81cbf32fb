package pipeline

import (
	"context"
	"errors"
	"time"

	"github.com/politely/politely/internal/recrawl"
	"github.com/politely/politely/storage"
)

// crawlUnlessUntold first finishes a run whose start ended between its last page and its report.
func (p *Pipeline) crawlUnlessUntold(ctx context.Context, result *Result) error {
	if p.NoAudit {
		return p.crawl(ctx, result)
	}
	p.Crawl.AwaitReport()
	if len(result.Earlier) == 0 || p.Job.Fresh || p.Resume != "" {
		return p.crawl(ctx, result)
	}
	last := result.Earlier[len(result.Earlier)-1]
	if !recrawl.RanToItsEnd(&last) || !last.AwaitsReport() {
		return p.crawl(ctx, result)
	}
	p.Log.Info("finishing the last run, which has no report yet", "run", last.ID)
	result.Run = last
	return nil
}

// crawl sets the result's run, unless none could be opened.
func (p *Pipeline) crawl(ctx context.Context, result *Result) error {
	if p.Resume != "" {
		run, err := p.runToResume(ctx)
		if err != nil || run.State.Finished() {
			result.Run = run
			return err
		}
	}
	if p.MaxTime > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, p.MaxTime, ErrMaxTime)
		defer cancel()
	}
	if p.Watch != nil {
		stop := p.Watch()
		defer stop()
	}
	stopReporting := p.reportDuringCrawl(ctx, result.Earlier)
	defer stopReporting()
	started := time.Now()
	summary, err := p.Crawl.Run(ctx)
	result.Run = summary.Run
	result.SetAside = summary.SetAside
	result.CrawlTook = time.Since(started)
	if errors.Is(err, context.DeadlineExceeded) && errors.Is(context.Cause(ctx), ErrMaxTime) {
		return ErrMaxTime
	}
	return err
}

// runToResume looks at the run, which may have been finished just before a crash.
func (p *Pipeline) runToResume(ctx context.Context) (storage.Run, error) {
	var run storage.Run
	err := ReadRun(context.WithoutCancel(ctx), p.Store, p.Resume, func(reader storage.Reader) error {
		run = reader.Run()
		if run.State == storage.StateFailed || run.State == storage.StateHeld {
			return errors.New(run.Note)
		}
		if !run.State.Finished() && run.Site.Key() != p.Crawl.Site().Key() {
			return ErrScopeChanged
		}
		return nil
	})
	return run, err
}

// ReadRun keeps a stored run open for the duration of use.
func ReadRun(ctx context.Context, store storage.Store, runID string, use func(storage.Reader) error) error {
	run, err := store.Open(ctx, runID)
	if err != nil {
		return err
	}
	return errors.Join(use(run), run.Close())
}
