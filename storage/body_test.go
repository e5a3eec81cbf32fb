package storage_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/bodypack"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

func idOf(content string) facts.BodyID { return facts.BodyIDOf([]byte(content)) }

// keep stores a page that refers to the content. It brings the body only if it has fetched it.
func (f fixture) keep(content string, isFetched bool) {
	f.enqueue(fmt.Sprint(home, f.Writer.Run().Counts.URLs), wanted(queue.RolePage, 0))
	result := fetched(f.tasks()[0])
	kept := &facts.Kept{Body: idOf(content)}
	if isFetched {
		result.Page.Kept = kept
		body := bodypack.Pack(idOf(content), []byte(content))
		result.Bodies = []storage.Body{body, body}
	} else {
		result.Page.LastGood = &storage.Page{Response: facts.Response{Kept: kept}}
	}
	f.commit(storage.Batch{Results: []storage.Result{result}})
}

// heldOf returns those of the contents that a run's site has.
func heldOf(t *testing.T, store storage.Store, runID string, contents ...string) (held []string) {
	t.Helper()
	run, err := store.Open(t.Context(), runID)
	require.NoError(t, err)
	defer func() { require.NoError(t, run.Close()) }()
	for _, content := range contents {
		bodies, err := run.Bodies(t.Context(), []facts.BodyID{idOf(content)})
		if err != nil {
			require.ErrorIs(t, err, storage.ErrDamaged)
			require.ErrorContains(t, err, idOf(content).String()+" is missing")
			continue
		}
		unpacked, err := bodies[0].Unpack(nil)
		require.NoError(t, err)
		held = append(held, string(unpacked))
	}
	return held
}

func aBodyOutlivesTheRunThatFetchedIt(t *testing.T, store storage.Store) {
	first := begin(t, store)
	first.keep("stays", true)
	first.keep("goes", true)
	first.end(storage.StateComplete)
	other := beginSite(t, store, storage.Site{URLs: []string{home}, Name: "other"})
	other.keep("goes", true)
	other.end(storage.StateComplete)

	second := begin(t, store)
	second.keep("stays", false)
	second.keep("new", true)
	assert.Equal(t, []string{"stays", "goes"}, heldOf(t, store, first.Writer.Run().ID, "stays", "goes"), "beside the crawl")
	second.end(storage.StateComplete)

	require.NoError(t, store.Delete(t.Context(), first.Writer.Run().ID))
	assert.Equal(t, []string{"stays", "new"}, heldOf(t, store, second.Writer.Run().ID, "stays", "goes", "new"))
	assert.Equal(t, []string{"goes"}, heldOf(t, store, other.Writer.Run().ID, "stays", "goes", "new"))
}

func aCrawlKeepsTheBodiesOfARunDeletedBesideIt(t *testing.T, store storage.Store) {
	first := begin(t, store)
	first.keep("stays", true)
	first.keep("goes", true)
	first.end(storage.StateComplete)

	second := begin(t, store)
	_, err := second.Bodies(t.Context(), []facts.BodyID{idOf("stays")})
	require.NoError(t, err)
	require.NoError(t, store.Delete(t.Context(), first.Writer.Run().ID))
	second.keep("stays", false)
	second.end(storage.StateComplete)
	assert.Equal(t, []string{"stays"}, heldOf(t, store, second.Writer.Run().ID, "stays", "goes"))
}

func randomNightsKeepExactlyTheBodiesInUse(t *testing.T, store storage.Store) {
	random := rand.New(rand.NewPCG(1, 2))
	all := []string{"a", "b", "c", "d", "e", "f", "g", "h"}
	var runs []string
	used := map[string][]string{}
	for range 8 {
		run := begin(t, store)
		id := run.Writer.Run().ID
		for range 3 {
			content := all[random.IntN(len(all))]
			_, lacking := run.Bodies(t.Context(), []facts.BodyID{idOf(content)})
			run.keep(content, lacking != nil || random.IntN(2) == 0)
			used[id] = append(used[id], content)
		}
		run.end(storage.StateComplete)
		if len(runs) > 1 {
			at := random.IntN(len(runs))
			require.NoError(t, store.Delete(t.Context(), runs[at]))
			runs = slices.Delete(runs, at, at+1)
		}
		runs = append(runs, id)

		var want []string
		for _, kept := range runs {
			want = append(want, used[kept]...)
		}
		slices.Sort(want)
		require.Equal(t, slices.Compact(want), heldOf(t, store, id, all...))
	}
}

func TestARunThatCannotBeReadKeepsItsBodiesUntilItsFileIsRemoved(t *testing.T) {
	state := t.TempDir()
	store := storage.NewFolder(state)
	var ids []string
	for _, content := range []string{"first", "second", "third"} {
		run := begin(t, store)
		run.keep(content, true)
		run.end(storage.StateComplete)
		ids = append(ids, run.Writer.Run().ID)
	}
	damaged := filepath.Join(storage.SiteFolder(state, site), ids[1]+".db")
	require.NoError(t, os.Chmod(damaged, 0o600))
	require.NoError(t, os.Truncate(damaged, 0))

	require.ErrorContains(t, store.Delete(t.Context(), ids[0]), damaged)
	assert.Equal(t, []string{"second"}, heldOf(t, store, ids[2], "second"))

	require.NoError(t, os.Remove(damaged))
	begin(t, store).end(storage.StateComplete)
	assert.Equal(t, []string{"third"}, heldOf(t, store, ids[2], "first", "second", "third"))
}
