package crawler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/politely/politely/frontier"
	"github.com/politely/politely/internal/fetch"
	"github.com/politely/politely/internal/recrawl"
	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/storage"
)

// A Crawl is a job that is ready to run, any number of times. Register its
// callbacks first; after that its methods are safe for concurrent use.
type Crawl struct {
	crawler   *Crawler
	job       Job
	site      storage.Site
	list      *frontier.List // nil unless it serves a Check
	secrets   fetch.Secrets
	transport *fetch.Transport
	consumer  consumer
	hooks     hooks
	live      liveRun
	progress  atomic.Pointer[func() frontier.Progress]
}

// A Summary describes a run after work on it has ended.
type Summary struct {
	storage.Run
	// SetAside lists the hosts that were given up on.
	SetAside []storage.Host
}

// Run resumes the site's interrupted run, or starts a new one, and returns when
// it ends. It calls the callbacks itself, one at a time. No goroutine outlives it.
//
// If ctx is cancelled or a callback fails, Run saves its work and returns that
// error; the next Run goes on from there. If the site could not be crawled, or the run is held, it
// returns a [*SiteError]. With these it still returns a summary. Any other error
// is the store's, such as [storage.ErrBusy] while the site has another Run.
func (c *Crawl) Run(ctx context.Context) (Summary, error) { return c.run(ctx, c.consumer) }

func (c *Crawl) run(ctx context.Context, to consumer) (Summary, error) {
	config := &c.crawler.config
	if err := to.check(); err != nil {
		return Summary{}, err
	}
	if config.Store == nil {
		return c.runInTemporaryStore(ctx, to)
	}
	summary, err := c.runIn(ctx, config.Store, to)
	if summary.State.Finished() && ctx.Err() == nil && config.Keep != KeepAll {
		if err := recrawl.Prune(ctx, config.Store, c.site, config.Keep); err != nil {
			config.Logger.Warn("could not delete an old run", "cause", err)
		}
	}
	return summary, err
}

func (c *Crawl) runInTemporaryStore(ctx context.Context, to consumer) (summary Summary, err error) {
	folder, err := os.MkdirTemp("", "politely-")
	if err != nil {
		return Summary{}, fmt.Errorf("temporary state folder: %w", err)
	}
	defer func() { err = cmp.Or(err, os.RemoveAll(folder)) }()
	return c.runIn(ctx, storage.NewFolder(folder), to)
}

func (c *Crawl) runIn(ctx context.Context, store storage.Store, to consumer) (Summary, error) {
	summary, err := c.write(ctx, store, to)
	if err != nil {
		return summary, err
	}
	return summary, c.hooks.finish(ctx, store, summary.ID)
}

// write opens the run, works on it and closes it.
func (c *Crawl) write(ctx context.Context, store storage.Store, to consumer) (summary Summary, err error) {
	config := c.runConfig()
	config.Delivered = len(to.onPage)+len(to.onHTML) > 0
	config.Announced = len(to.onChange) > 0
	config.Reported = to.reports
	config.Solo = to.wantsResults() || config.Announced || c.job.Filter != nil || c.list != nil || c.job.Folder != ""
	run, err := c.live.open(func() (storage.Writer, error) { return c.begin(ctx, store, config) })
	if err != nil {
		return Summary{}, err
	}
	defer func() {
		if closing := c.live.close(run); closing != nil {
			err = errors.Join(err, closing)
		}
	}()
	if err := c.hooks.start(ctx, run.Run()); err != nil {
		return Summary{}, err
	}
	return c.workOn(ctx, store, run, config, to)
}

func (c *Crawl) runConfig() runstate.Config {
	config := c.job.runConfig(&c.crawler.config)
	config.HeaderNames = c.secrets.Names()
	return config
}

// Site returns what is crawled, in the form that keys its runs in the store.
func (c *Crawl) Site() storage.Site { return c.site }

// Progress returns a snapshot of the current or latest Run.
func (c *Crawl) Progress() frontier.Progress {
	if progress := c.progress.Load(); progress != nil {
		return (*progress)()
	}
	return frontier.Progress{}
}
