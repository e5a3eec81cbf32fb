package server

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/robots"
)

const (
	robotsLifetime   = time.Minute // so that many questions cost a site one request, and an edit soon shows
	robotsPatience   = 25 * time.Second
	maxRobotsOrigins = 1000
)

type verdict struct {
	URL     string `json:"url"`
	Agent   string `json:"agent"`
	Allowed bool   `json:"allowed"`
	Line    int    `json:"line"`
	Rule    string `json:"rule"`
}

type robotsCache struct {
	mu      sync.Mutex
	entries map[string]robotsEntry // by origin
}

type robotsEntry struct {
	asked time.Time
	get   func() (*robots.File, error)
}

func (s *Server) checkRobots(w http.ResponseWriter, r *http.Request) error {
	url, _, err := weburl.ParseTyped(r.FormValue("url"))
	if err != nil {
		return invalid("url is %v", err)
	}
	agent := robots.AgentName(cmp.Or(r.FormValue("agent"), s.config.Crawler.UserAgent, crawler.DefaultUserAgent()))
	reading, known := map[string]robots.Reading{"cautious": robots.Cautious, "google": robots.Google}[cmp.Or(r.FormValue("reading"), "cautious")]
	switch {
	case agent == "":
		return invalid("agent must be a crawler's name, such as Googlebot")
	case !known:
		return invalid("reading must be cautious or google")
	}
	file, err := s.robots.entry(weburl.Origin(url), s.fetchRobots)()
	if err != nil {
		return err
	}
	decided := file.RulesAs(agent, reading).Check(url)
	return answer(w, http.StatusOK, verdict{url, agent, decided.Allowed, decided.Line, report.Plain(file.Line(decided.Line))})
}

func (c *robotsCache) entry(origin string, fetch func(string) (*robots.File, error)) func() (*robots.File, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.DeleteFunc(c.entries, func(_ string, e robotsEntry) bool { return time.Since(e.asked) > robotsLifetime })
	if c.entries == nil {
		c.entries = map[string]robotsEntry{}
	}
	if _, known := c.entries[origin]; !known {
		if len(c.entries) >= maxRobotsOrigins {
			return func() (*robots.File, error) {
				return nil, refuse(http.StatusTooManyRequests, "the service looks up %d sites a minute at most", maxRobotsOrigins)
			}
		}
		c.entries[origin] = robotsEntry{time.Now(), sync.OnceValues(func() (*robots.File, error) { return fetch(origin) })}
	}
	return c.entries[origin].get
}

// fetchRobots shares the host's pace with the jobs. Others may wait for its result, so it does not end with one request.
func (s *Server) fetchRobots(origin string) (*robots.File, error) {
	crawl, err := s.crawler.NewCrawl(crawler.Job{URLs: []string{origin}})
	if err != nil {
		return nil, inRequest(err)
	}
	ctx, cancel := context.WithTimeout(s.jobs.ctx, robotsPatience)
	defer cancel()
	file, err := crawl.Robots(ctx)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, refuse(http.StatusGatewayTimeout, "%s/robots.txt could not be had within %s, so nothing there may be fetched", origin, robotsPatience)
	case err != nil:
		return nil, err
	case robots.AccessFor(file.Status) == robots.Unreachable:
		return nil, refuse(http.StatusBadGateway, "%s/robots.txt is unreachable, so nothing there may be fetched: %s", origin, report.Plain(file.Problem))
	default:
		return robots.Parse(file.Text), nil
	}
}
