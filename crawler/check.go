package crawler

import (
	"context"
	"errors"

	"github.com/politely/politely/frontier"
	"github.com/politely/politely/internal/recrawl"
	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/storage"
)

// A Check follows each URL of a list to its end, and crawls nothing. It serves politely's own command line.
type Check struct{ crawl *Crawl }

// NewCheck is like [Crawler.NewCrawl]. The job's URLs are the origins that the
// user has named, and its Header goes only to those in headerOrigins.
// Only a check with the same listID resumes this one.
func (c *Crawler) NewCheck(job Job, headerOrigins []string, listID string, list frontier.List) (*Check, error) {
	if c.config.Store == nil {
		return nil, &ConfigError{"Store", errors.New("a check needs one")}
	}
	crawl, err := c.NewCrawl(job)
	if err != nil {
		return nil, err
	}
	starts, err := job.starts()
	if err != nil {
		return nil, err
	}
	clear(crawl.secrets)
	for _, origin := range headerOrigins {
		crawl.secrets.Grant(origin, job.Header, nil)
	}
	for _, start := range starts {
		crawl.secrets.Grant(start.url, nil, start.credentials)
	}
	crawl.site.List = listID
	crawl.list = &list
	return &Check{crawl}, nil
}

// Progress is like [Crawl.Progress].
func (c *Check) Progress() frontier.Progress { return c.crawl.Progress() }

// Run resumes the list's interrupted run or starts a new one, and calls read once
// nothing is left to ask. The run is then deleted, as the next must ask anew,
// unless a host that had answered was set aside and a resume may get further.
func (c *Check) Run(ctx context.Context, read func(storage.Reader) error) (Summary, error) {
	store := c.crawl.crawler.config.Store
	summary, err := c.crawl.write(ctx, store, consumer{readList: read})
	if err == nil && summary.State.Finished() {
		if err := c.deleteFinished(ctx, store); err != nil {
			c.crawl.crawler.config.Logger.Warn("could not delete the run", "cause", err)
		}
	}
	return summary, err
}

func (c *Check) deleteFinished(ctx context.Context, store storage.Store) error {
	runs, err := recrawl.History(ctx, store, c.crawl.site)
	for _, run := range runs {
		if run.State.Finished() {
			err = errors.Join(err, store.Delete(ctx, run.ID))
		}
	}
	return err
}

// concludeCheck finishes the run only after it has been read, so that a stop during the reading loses nothing.
func (w *work) concludeCheck(ctx context.Context, stopped error) (Summary, error) {
	hosts, err := reviewHosts(ctx, w.run)
	if err != nil {
		return Summary{}, err
	}
	if stopped == nil {
		stopped = w.consumer.readList(w.run)
	}
	last := storage.Batch{State: storage.StateComplete}
	if stopped != nil {
		last.State = storage.StateInterrupted
	} else if w.mayGetFurther(hosts.setAside) {
		last = storage.Batch{State: storage.StateInterrupted, Cause: runstate.CauseSiteLost, Note: "a host was set aside"}
	}
	// The reading may have outlasted the context's grace.
	closing, done := withGrace(ctx)
	defer done()
	if _, err := w.run.Commit(closing, &last); err != nil {
		return Summary{}, err
	}
	return Summary{Run: w.run.Run(), SetAside: hosts.setAside}, stopped
}

// mayGetFurther is false after a start that got no new answer, or a lasting ban would keep the other hosts' answers for ever.
func (w *work) mayGetFurther(setAside []storage.Host) bool {
	counts := w.run.Run().Counts
	if counts.Fetched <= w.fetchedBefore || counts.SkippedFor[storage.ReasonHostSetAside] == 0 {
		return false
	}
	for _, host := range setAside {
		if host.Worked != "" {
			return true
		}
	}
	return false
}
