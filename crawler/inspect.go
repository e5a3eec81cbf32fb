package crawler

import (
	"context"

	"github.com/politely/politely/frontier"
	"github.com/politely/politely/internal/pagequery"
	"github.com/politely/politely/storage"
)

// Robots fetches the robots.txt of the first start URL's origin, and nothing
// else. An unreachable file is a result and not an error. Nothing is stored.
func (c *Crawl) Robots(ctx context.Context) (storage.RobotsFile, error) {
	defer c.transport.CloseIdleConnections()
	policy := c.inspectionPolicy()
	policy.FetchRobots = policy.Fetch
	client := c.crawler.scheduler.NewClient(ctx, policy.Config)
	defer client.Close()
	read, err := client.Robots(ctx, servedURLs(c.site)[0])
	if err != nil {
		return storage.RobotsFile{}, err
	}
	return read.File, nil
}

// Sitemaps fetches the start URLs' sitemaps, following indexes, and calls found
// for each file, fetched or not, with its entries. A start URL that is not a
// home page is taken for a sitemap. No page is requested and nothing is stored.
func (c *Crawl) Sitemaps(ctx context.Context, found func(sitemap storage.Record, entries []storage.Link) error) error {
	defer c.transport.CloseIdleConnections()
	return frontier.WalkSitemaps(ctx, c.site, c.crawler.scheduler, c.inspectionPolicy(), found)
}

func (c *Crawl) inspectionPolicy() frontier.Config {
	config := c.runConfig()
	return c.policy(config, c.transport, c.newResponseReader(config, pagequery.Set{}))
}
