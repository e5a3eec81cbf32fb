package postgres

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/dev/testdb"
	"github.com/politely/politely/internal/linkgraph"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
)

func urlOf(id queue.ID) string { return fmt.Sprint("http://a/", id) }

// storeChain stores pages of which each links to the one before it, or the first to itself.
func storeChain(t *testing.T, store *Store, pages int) (runID string) {
	run, err := store.Begin(t.Context(), storage.Site{URLs: []string{urlOf(1)}}, false)
	require.NoError(t, err)
	defer func() { require.NoError(t, run.Close()) }()
	_, err = run.Host(t.Context(), "a")
	require.NoError(t, err)
	batch := storage.Batch{State: storage.StateComplete}
	for id := queue.ID(1); int(id) <= pages; id++ {
		batch.Results = append(batch.Results, storage.Result{
			Task:       queue.Task{URL: urlOf(id), Candidate: queue.Candidate{Role: queue.RolePage}},
			Serves:     queue.RolePage,
			Page:       storage.Page{Outcome: storage.Fetched, Detail: urlOf(id)},
			Links:      []storage.Link{{URL: urlOf(max(id-1, 1)), Text: "two\nlines", Fragment: "\x01"}},
			Candidates: make([]queue.Candidate, 1),
		})
	}
	_, err = run.Commit(t.Context(), &batch)
	require.NoError(t, err)
	return run.Run().ID
}

func TestARunReadsTheSameHoweverMuchOfItIsHeld(t *testing.T) {
	const pages = 8*blockSize + 3
	store, err := New(testdb.New(t), Options{})
	require.NoError(t, err)
	t.Cleanup(store.Close)
	runID := storeChain(t, store, pages)

	for _, room := range []int64{0, 1, roomForURLs} {
		store.room.records.Store(room)
		store.room.links.Store(room)
		store.room.urls.Store(room)
		run, err := store.Open(t.Context(), runID)
		require.NoError(t, err)
		random := rand.New(rand.NewPCG(21, uint64(room)))
		for range 60 {
			id := queue.ID(1 + random.IntN(pages))
			links, err := linkgraph.Links(t.Context(), run, nil, id)
			require.NoError(t, err)
			require.Equal(t, []storage.Link{{URL: urlOf(max(id-1, 1)), To: max(id-1, 1), Text: "two\nlines", Fragment: "\x01"}}, links)
			found, err := run.Find(t.Context(), urlOf(id))
			require.NoError(t, err)
			record, err := run.Record(t.Context(), id)
			require.NoError(t, err)
			require.Equal(t, urlOf(id), record.Detail)
			require.Equal(t, record, found)
		}
		answered, err := run.Answered(t.Context())
		require.NoError(t, err)
		var last queue.ID
		for record, err := range run.RecordsOf(t.Context(), answered) {
			require.NoError(t, err)
			last++
			require.Equal(t, urlOf(last), record.Detail)
		}
		assert.EqualValues(t, pages, last)
		if room == 0 {
			assert.LessOrEqual(t, len(run.(*reader).heldIDs), recentBlocks*blockSize)
		}
		require.NoError(t, run.Close())
		assert.Equal(t, room, store.room.records.Load())
	}
}
