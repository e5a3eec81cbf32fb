// Package crawler crawls sites politely and durably: it obeys robots.txt, keeps
// each host's pace, and can be stopped at any moment without losing work.
//
// [New] makes a [Crawler], and [Crawler.NewCrawl] a [Crawl] of one site, whose
// pages arrive through [Crawl.Pages] or [Crawl.OnPage]. For a program that
// chooses its own requests, there are [PoliteClient] and [PoliteCollector].
package crawler

import (
	"github.com/politely/politely/internal/extract"
	"github.com/politely/politely/internal/fetch"
	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/robots"
	"github.com/politely/politely/storage"
)

// A Crawler makes crawls, which share each host's pace and rules however many
// run at once. It is safe for concurrent use, and needs no closing.
type Crawler struct {
	config    Config
	scheduler *scheduler.Scheduler
	parsers   *extract.Pool
}

// New checks the configuration. An error is a [*ConfigError].
func New(config Config) (*Crawler, error) {
	config.applyDefaults()
	if err := config.check(); err != nil {
		return nil, err
	}
	return &Crawler{config: config, scheduler: scheduler.New(config.MaxRate, config.Store), parsers: extract.NewPool()}, nil
}

// NewCrawl checks a job, and makes no request yet. An error is a [*ConfigError].
func (c *Crawler) NewCrawl(job Job) (*Crawl, error) {
	if err := job.check(); err != nil {
		return nil, err
	}
	if job.Render.IsOn() && c.config.Renderer == nil {
		return nil, &ConfigError{"Render", errNoRenderer}
	}
	starts, err := job.starts()
	if err != nil {
		return nil, err
	}
	starts, source, err := job.locate(starts)
	if err != nil {
		return nil, err
	}
	if job.Folder != "" { // each build is read anew and whole, and is never an outage
		job.Fresh, job.Full, job.AcceptChanges = true, true, true
	}
	crawl := &Crawl{crawler: c, job: job, site: job.site(starts, source), secrets: fetch.Secrets{}}
	mapping := crawl.site.Mapping()
	for _, start := range starts {
		crawl.secrets.Grant(mapping.Served(start.url), job.Header, start.credentials)
	}
	crawl.transport = c.newTransport(crawl.runConfig(), crawl.site)
	return crawl, nil
}

func (c *Crawler) newTransport(config runstate.Config, site storage.Site) *fetch.Transport {
	network := fetch.Network{
		Timeout:      config.Timeout,
		PerHost:      max(config.PerHost, config.AutoPerHost),
		AllowPrivate: config.AllowPrivate,
		RootCAs:      c.config.RootCAs,
		Custom:       c.config.Transport,
		Mapping:      site.Mapping(),
		Folder:       folderOf(site),
	}
	if config.AllowPrivateStart {
		network.Trusted = servedURLs(site)
	}
	return fetch.NewTransport(network)
}

func (c *Crawler) clientConfig(config runstate.Config, transport *fetch.Transport) scheduler.Config {
	return scheduler.Config{
		Config:  config,
		Agent:   robots.AgentName(config.UserAgent),
		Backoff: scheduler.Backoff(c.config.Backoff),
		LookUp:  transport.LookUp,
		Log:     c.config.Logger,
	}
}
