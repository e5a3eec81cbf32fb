// Package crawler crawls a site politely and durably: it obeys robots.txt,
// keeps each host's pace, and can be stopped at any moment without losing work.
package crawler

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/politely/politely/frontier"
	"github.com/politely/politely/storage"
)

// A Crawler crawls one site. Its methods are safe for concurrent use; the
// store's lock lets only one Run of a site proceed at a time.
type Crawler struct {
	config    Config
	site      storage.Site
	secrets   secrets
	transport *transport
	frontier  atomic.Pointer[frontier.Frontier]
}

// New checks the configuration. An error is a [*ConfigError].
func New(config Config) (*Crawler, error) {
	config.applyDefaults()
	if err := config.check(); err != nil {
		return nil, err
	}
	starts, err := config.starts()
	if err != nil {
		return nil, err
	}
	return &Crawler{
		config: config, site: config.site(starts),
		secrets: newSecrets(config.Header, starts), transport: newTransport(&config, starts),
	}, nil
}

// A Summary describes a run after work on it has ended.
type Summary struct {
	storage.Run
	// SetAside lists the hosts that were given up on.
	SetAside []storage.Host
}

// Run resumes the site's interrupted run, or starts a new one, and returns when
// it ends. No goroutine outlives it.
//
// If ctx is cancelled, Run saves its work and returns the context's error; the
// next Run goes on from there. If the site could not be crawled, it returns a
// [*SiteError]. With both it still returns a summary. Any other error is the store's.
func (c *Crawler) Run(ctx context.Context) (summary Summary, err error) {
	if c.config.Store != nil {
		return c.runIn(ctx, c.config.Store)
	}
	err = withScratchStore(func(store storage.Store) (err error) {
		summary, err = c.runIn(ctx, store)
		return err
	})
	return summary, err
}

func (c *Crawler) runIn(ctx context.Context, store storage.Store) (summary Summary, err error) {
	run, err := store.Begin(context.WithoutCancel(ctx), c.site, c.config.Fresh)
	if err != nil {
		return Summary{}, err
	}
	defer func() { err = errors.Join(err, run.Close()) }()
	if info := run.Run(); info.Starts > 1 {
		c.config.Logger.Info("resuming", "run", info.ID, "fetched", info.Counts.Fetched, "queued", info.Counts.Queued)
	} else {
		c.config.Logger.Info("starting", "run", info.ID)
	}

	policy := c.config.policy()
	if id := run.Run().Baseline; id != "" {
		if baseline, err := store.Open(context.WithoutCancel(ctx), id); err != nil {
			c.config.Logger.Warn("crawling in full, without the last run", "cause", err)
		} else {
			defer func() { _ = baseline.Close() }() // it was only read
			policy.Baseline = baseline
		}
	}
	f := frontier.New(run, policy)
	stopped := c.crawl(ctx, f)
	if stopped != nil && !errors.Is(stopped, ctx.Err()) {
		return Summary{}, stopped
	}
	return c.conclude(context.WithoutCancel(ctx), run, stopped, f.CutByMaxPages())
}

func (c *Crawler) crawl(ctx context.Context, f *frontier.Frontier) error {
	c.frontier.Store(f)
	client := &http.Client{Transport: c.transport, Jar: new(cookies)}
	defer c.transport.network.CloseIdleConnections()

	var workers sync.WaitGroup
	defer workers.Wait()
	requests, cancel := context.WithCancel(ctx)
	defer cancel() // if the store fails, nothing in flight can be saved
	extractors := newExtractors()
	for range c.config.Workers {
		w := c.newWorker(client, extractors)
		workers.Go(func() {
			f.Work(func(permit *frontier.Permit) frontier.Answer { return w.fetch(requests, permit) })
		})
	}
	return f.Run(ctx)
}

// Site returns what is crawled, in the form that keys its runs in the store.
func (c *Crawler) Site() storage.Site { return c.site }

// Progress returns a snapshot of the current or latest Run.
func (c *Crawler) Progress() frontier.Progress {
	if f := c.frontier.Load(); f != nil {
		return f.Progress()
	}
	return frontier.Progress{}
}
