package crawler

import (
	"context"
	"log/slog"
	"net/http"

	"github.com/gocolly/colly/v2"

	"github.com/politely/politely/frontier"
	"github.com/politely/politely/storage"
)

// A worker makes one request at a time through a colly collector of its own.
// colly only fetches and calls back: its robots check, limits, queue and
// visited set are all weaker than the frontier's.
type worker struct {
	*Crawler
	collector *colly.Collector
	exchange  *exchange
}

func (c *Crawler) newWorker(client *http.Client, extractors chan *extractor) *worker {
	// NewCollector would let COLLY_* variables override these settings.
	w := &worker{Crawler: c, collector: &colly.Collector{}}
	w.collector.Init()
	w.collector.UserAgent = c.config.UserAgent
	w.collector.AllowURLRevisit = true
	w.collector.ParseHTTPErrorResponse = true
	w.collector.SetClient(client)
	w.collector.OnResponse(func(response *colly.Response) { w.exchange.extract(*response.Headers, extractors) })
	return w
}

func (w *worker) fetch(ctx context.Context, permit *frontier.Permit) frontier.Answer {
	w.exchange = &exchange{permit: permit}
	defer w.exchange.release()
	answer := &w.exchange.answer

	limited, cancel := context.WithTimeout(ctx, w.config.Timeout)
	defer cancel()
	w.exchange.abort = cancel
	w.collector.Context = w.exchange.attachTo(limited)
	if err := w.collector.Request(permit.Method, permit.URL, nil, nil, w.header(permit)); err != nil {
		if ctx.Err() != nil {
			return frontier.Answer{}
		}
		answer.Links = nil
		answer.Page.Outcome = storage.Failed
		answer.Page.Reason, answer.Page.Detail = w.exchange.diagnose(err, w.config.Timeout)
	}
	if log := w.config.Logger; log.Enabled(ctx, slog.LevelDebug) {
		log.Debug("request", "method", permit.Method, "url", permit.URL, "result", answer.Page.Cause())
	}
	return *answer
}

func (w *worker) header(permit *frontier.Permit) http.Header {
	header := http.Header{"Accept-Encoding": {"gzip"}}
	if permit.Purpose == frontier.ForPage {
		header["Accept"] = []string{"text/html,application/xhtml+xml,*/*;q=0.8"}
	}
	if permit.ETag != "" {
		header["If-None-Match"] = []string{permit.ETag}
	}
	if permit.LastModified != "" {
		header["If-Modified-Since"] = []string{permit.LastModified}
	}
	w.secrets.addTo(header, permit.URL)
	return header
}
