package storage_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
)

func aSelectionGivesWhatAScanDoes(t *testing.T, store storage.Store) {
	random := rand.New(rand.NewPCG(1, 2))
	run := begin(t, store)
	run.enqueue(home, wanted(queue.RolePage, 0))
	first := run.tasks()[0]
	var links []storage.Link
	for n := range 900 {
		links = append(links, storage.Link{URL: home + strconv.Itoa(n)})
	}
	run.commit(storage.Batch{Results: []storage.Result{fetched(first, links...)}})
	tasks := run.tasks()
	random.Shuffle(len(tasks), func(i, j int) { tasks[i], tasks[j] = tasks[j], tasks[i] })
	results := []storage.Result{fetched(first, links...)} // for the second time
	for _, task := range tasks[:400] {
		results = append(results, fetched(task))
	}
	run.commit(storage.Batch{Results: results})

	var answered, chosen []queue.ID
	var expected, got []storage.Record
	for record, err := range run.Records(t.Context()) {
		require.NoError(t, err)
		if record.Outcome == storage.Fetched {
			answered = append(answered, record.ID)
		}
		if random.IntN(3) > 0 {
			chosen = append(chosen, record.ID)
			expected = append(expected, record)
		}
	}
	ids, err := run.Answered(t.Context())
	require.NoError(t, err)
	assert.Equal(t, answered, ids)
	for record, err := range run.RecordsOf(t.Context(), chosen) {
		require.NoError(t, err)
		got = append(got, *record)
	}
	assert.Equal(t, expected, got)

	var last error
	for _, last = range run.RecordsOf(t.Context(), []queue.ID{1, 902}) {
		continue
	}
	assert.ErrorIs(t, last, storage.ErrNotFound)
}
