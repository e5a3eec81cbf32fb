package frontier_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/frontier"
	"github.com/politely/politely/storage"
)

func TestAGateNeverDecidesByExpiredRules(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.serve("http://a/robots.txt", rules("Disallow: /no"), rules("Disallow: /"), rules("Allow: /"))
		gate := frontier.NewGate(s.config, s.fetch)
		for _, night := range []struct {
			url     string
			allowed bool
		}{{"http://a/no", false}, {"http://a/page", false}, {"http://a/page", true}} {
			permit, refusal, err := gate.Await(s.Context(), "GET", night.url)
			require.NoError(s, err)
			if assert.Equal(s, night.allowed, refusal == nil); permit != nil {
				gate.Finish(permit, status(200).Answer)
			}
			time.Sleep(25 * time.Hour)
		}
	})
}

// A failingWriter fails once it has a result to store.
type failingWriter struct{ storage.Writer }

var errFull = errors.New("the disk is full")

func (w failingWriter) Commit(ctx context.Context, batch *storage.Batch) ([]string, error) {
	if len(batch.Results) > 0 {
		return nil, errFull
	}
	return w.Writer.Commit(ctx, batch)
}

func TestAnAnswerMayOutlastAFailedStore(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.serve("http://b/", status(500).after(time.Minute))
		run, err := s.store.Begin(s.Context(), s.site, false)
		require.NoError(s, err)
		f := frontier.New(failingWriter{run}, s.config)
		var workers sync.WaitGroup
		for range 2 {
			workers.Go(func() { f.Work(s.fetch) })
		}
		require.ErrorIs(s, f.Run(s.Context()), errFull)
		workers.Wait()
		assert.Len(s, s.times("http://b/"), 1)
		require.NoError(s, run.Close())
	}, "http://a/", "http://b/")
}
