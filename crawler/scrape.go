package crawler

import (
	"bytes"
	"fmt"
	"io"
	"log/slog"
	"net/http"

	"github.com/andybalholm/cascadia"
	"github.com/gocolly/colly/v2"

	"github.com/politely/politely/internal/fetch"
	"github.com/politely/politely/internal/weburl"
)

type htmlCallback struct {
	selector string
	callback colly.HTMLCallback
}

// OnHTML calls back for each element that matches a CSS selector, as colly does,
// before [Crawl.OnPage] gets the page. Only a crawl with such a callback builds
// a DOM. Without [Job.KeepBodies] it sends no conditional requests, as a 304 has no elements.
//
// Within the callback, the element's Request.Visit fetches nothing. It adds a link
// to the page, which is then subject to scope, robots.txt and pace like any other.
func (c *Crawl) OnHTML(selector string, callback colly.HTMLCallback) {
	c.consumer.onHTML = append(c.consumer.onHTML, htmlCallback{selector, callback})
}

// check finds the selectors that colly would silently match with nothing.
func (c consumer) check() error {
	for _, h := range c.onHTML {
		if _, err := cascadia.Compile(h.selector); err != nil {
			return &ConfigError{"OnHTML", fmt.Errorf("%q is no CSS selector: %w", h.selector, err)}
		}
	}
	return nil
}

// A scraper replays a page to a collector that has no way to the network.
type scraper struct {
	collector *colly.Collector
	page      *Page
	replayed  bool // any further request is a callback's
	visits    []string
}

func newScraper(callbacks []htmlCallback, log *slog.Logger) *scraper {
	s := new(scraper)
	s.collector = fetch.NewCollector(&http.Client{Transport: s})
	s.collector.OnRequest(func(request *colly.Request) {
		if !s.replayed {
			s.replayed = true
			return
		}
		request.Abort()
		if request.Method != http.MethodGet {
			log.Warn("a crawl sends no forms", "method", request.Method, "from", s.page.URL)
		} else if url, err := weburl.Parse(request.URL.String()); err == nil {
			s.visits = append(s.visits, url)
		}
	})
	s.collector.OnError(func(_ *colly.Response, err error) {
		log.Warn("OnHTML cannot be given this page", "url", s.page.URL, "cause", err)
	})
	for _, h := range callbacks {
		s.collector.OnHTML(h.selector, h.callback)
	}
	return s
}

func (s *scraper) scrape(page *Page) (visits []string) {
	s.page = page
	s.replayed = false
	s.visits = nil
	_ = s.collector.Visit(page.URL) // OnError has logged it
	return s.visits
}

func (s *scraper) RoundTrip(request *http.Request) (*http.Response, error) {
	header := s.page.Header.Clone()
	header.Set("Content-Type", "text/html; charset=utf-8")
	return &http.Response{
		StatusCode:   s.page.Status,
		Header:       header,
		Request:      request,
		Uncompressed: true,
		Body:         io.NopCloser(bytes.NewReader(s.page.Body)),
	}, nil
}
