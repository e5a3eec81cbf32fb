package server

import (
	"context"
	"errors"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/storage"
)

func (q *jobs) work(ctx context.Context, crawl *crawler.Crawl, runID string) (storage.Run, error) {
	if runID != "" {
		if run, err := q.resumable(ctx, crawl, runID); err != nil || run.State.Finished() {
			return run, err
		}
	}
	if limit := q.config.Bounds.MaxTime; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, errOutOfTime)
		defer cancel()
	}
	summary, err := crawl.Run(ctx)
	if err != nil && errors.Is(err, ctx.Err()) {
		err = context.Cause(ctx)
	}
	return summary.Run, err
}

// resumable looks at a job's run, which may have been finished just before a crash.
func (q *jobs) resumable(ctx context.Context, crawl *crawler.Crawl, runID string) (storage.Run, error) {
	reader, err := q.config.Crawler.Store.Open(context.WithoutCancel(ctx), runID)
	if err != nil {
		return storage.Run{}, err
	}
	run := reader.Run()
	if !run.State.Finished() && run.Site.Key() != crawl.Site().Key() {
		err = errors.New("the service's exclude or max-depth changed while this job was interrupted; ask for it again")
	} else if run.State == storage.StateFailed {
		err = errors.New(run.Note)
	}
	return run, errors.Join(err, reader.Close())
}

func (q *jobs) conclude(j *job, run *storage.Run, err error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if run.ID != "" {
		j.Counts, j.Partial = countsOf(&run.Counts), run.State != storage.StateComplete
	}
	switch {
	case j.State == cancelled:
		q.end(j, cancelled, nil)
	case err == nil:
		q.end(j, done, nil)
	case errors.Is(err, errOutOfTime):
		q.end(j, interrupted, err)
	case q.ctx.Err() != nil:
		j.State = interrupted
		q.save(j)
	default:
		q.end(j, failed, err)
	}
	delete(q.running, j.site)
	close(j.stopped)
	q.dispatch()
}
