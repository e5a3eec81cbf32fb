package extract_test

import (
	"context"
	"log/slog"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/dev/corpus"
	"github.com/politely/politely/internal/extract"
	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/storage"
)

func permitFor(t testing.TB, url string) *scheduler.Permit {
	t.Helper()
	client := scheduler.New(0, nil).NewClient(t.Context(), scheduler.Config{
		Config: runstate.Config{PerHost: 1},
		Log:    slog.New(slog.DiscardHandler),
		FetchRobots: func(context.Context, *scheduler.Request) scheduler.Response {
			return scheduler.Response{Page: storage.Page{Outcome: storage.Fetched, Status: 404}}
		},
	})
	t.Cleanup(client.Close)
	permit, err := client.Acquire(t.Context(), "GET", url)
	require.NoError(t, err)
	return permit
}

func htmlResponse(body string) *scheduler.Response {
	return &scheduler.Response{Page: storage.Page{Outcome: storage.Fetched, Status: 200}, Body: []byte(body)}
}

func TestAPanicFailsOnePageAndNoMore(t *testing.T) {
	pool := extract.NewPool()
	for range runtime.GOMAXPROCS(0) + 1 { // more than there are readers
		response := htmlResponse("<title>Lost</title>")
		pool.Extract(&scheduler.Request{Purpose: scheduler.ForPage}, response, extract.Options{}) // a request without a permit has no URL
		assert.Equal(t, storage.Failed, response.Page.Outcome)
		assert.Equal(t, storage.ReasonInternal, response.Page.Reason)
		assert.False(t, response.WorthRetrying())
	}

	response := htmlResponse("<title>Fine</title><a href=next>")
	pool.Extract(&scheduler.Request{Permit: permitFor(t, "http://a/"), Purpose: scheduler.ForPage}, response, extract.Options{})
	assert.Equal(t, "Fine", response.Page.HTML.Title)
	assert.Equal(t, []storage.Link{{URL: "http://a/next"}}, response.Links)
}

// BenchmarkExtract measures all from a body to its facts and links. A page is copied first, so that it is in the cache, as after a fetch.
func BenchmarkExtract(b *testing.B) {
	for _, set := range corpus.PageSets {
		b.Run(set, func(b *testing.B) {
			pages := corpus.Pages(b, set, 3)
			pool := extract.NewPool()
			request := &scheduler.Request{Permit: permitFor(b, "http://a/v1/docs/page.html"), Purpose: scheduler.ForPage}
			var body []byte
			for i := 0; b.Loop(); i++ {
				body = append(body[:0], pages[i%len(pages)]...)
				response := htmlResponse("")
				response.Body = body
				pool.Extract(request, response, extract.Options{})
			}
		})
	}
}
