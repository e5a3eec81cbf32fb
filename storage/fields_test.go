package storage_test

import (
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/linkgraph"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
)

// A filler gives every field a value of its own, so that one that is forgotten or swapped shows.
type filler struct {
	*testing.T
	next  int
	depth int // of pointers, as a page can hold a page
}

func (f *filler) fill(v reflect.Value) {
	f.next++
	small := f.next%200 + 1
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.UnixMilli(1e12 + int64(f.next)).UTC()))
	case v.CanInt():
		v.SetInt(int64(small))
	case v.CanUint():
		v.SetUint(uint64(small))
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.Kind() == reflect.String:
		v.SetString("text " + strconv.Itoa(f.next))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			f.fill(v.Field(i))
		}
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		f.fill(v.Index(0))
		f.fill(v.Index(1))
	case v.Kind() == reflect.Array:
		for i := range v.Len() {
			f.fill(v.Index(i))
		}
	case v.Kind() == reflect.Pointer:
		f.fillPointer(v)
	default:
		f.Fatalf("teach the filler about %s", v.Type())
	}
}

func (f *filler) fillPointer(v reflect.Value) {
	if f.depth == 3 {
		return
	}
	f.depth++
	v.Set(reflect.New(v.Type().Elem()))
	f.fill(v.Elem())
	f.depth--
}

func filled[T any](t *testing.T) (value T) {
	(&filler{T: t}).fill(reflect.ValueOf(&value).Elem())
	return value
}

func everyFieldIsStored(t *testing.T, store storage.Store) {
	candidate := filled[queue.Candidate](t)
	candidate.Role = queue.RolePage
	link := filled[storage.Link](t)
	link.URL = home

	run := begin(t, store)
	run.enqueue(home, candidate)
	result := fetched(run.tasks()[0], link, storage.Link{URL: home})
	result.Candidates = make([]queue.Candidate, 2)
	result.Page = filled[storage.Page](t)
	run.commit(storage.Batch{Results: []storage.Result{result}})

	record := run.find(home)
	assert.Equal(t, candidate, record.Candidate)
	assert.Equal(t, result.Page, record.Page)
	links, err := linkgraph.Links(t.Context(), run.Writer, nil, record.ID)
	require.NoError(t, err)
	assert.Equal(t, result.Links, links)
}

func everyLinkKindAndReasonIsStored(t *testing.T, store storage.Store) {
	run := begin(t, store)
	run.enqueue(home, wanted(queue.RolePage, 0))
	var links []storage.Link
	for kind := range 256 {
		links = append(links, storage.Link{URL: home, Kind: storage.LinkKind(kind), Nofollow: kind%3 == 0, NoAlt: kind%5 == 0})
	}
	result := fetched(run.tasks()[0], links...)
	result.Page = storage.Page{Outcome: storage.Skipped, Reason: 255}
	run.commit(storage.Batch{Results: []storage.Result{result}})

	record := run.find(home)
	assert.Equal(t, result.Page, record.Page)
	stored, err := linkgraph.Links(t.Context(), run.Writer, nil, record.ID)
	require.NoError(t, err)
	assert.Equal(t, links, stored)
	edges, err := run.AppendEdges(t.Context(), nil, []queue.ID{record.ID})
	require.NoError(t, err)
	require.Len(t, edges, len(links))
	for kind, edge := range edges {
		assert.Equal(t, queue.Edge{From: record.ID, To: record.ID, Kind: uint8(kind)}, edge)
	}
}

func TestAnUnknownNumberIsItsOwnName(t *testing.T) {
	assert.Equal(t, "200 201 202 203", fmt.Sprint(storage.Outcome(200), storage.Reason(201), storage.LinkKind(202), queue.Role(203)))
}

// A reader skips the tags below the one that it looks for. A field that is listed
// late would be lost whenever the one before it is unset, which no full record shows.
func TestFieldsAreListedInOrderOfTheirTags(t *testing.T) {
	line := regexp.MustCompile(`(?m)^func |wire\.\w+\(c, (\d+),`)
	for _, path := range []string{"fields.go", "../internal/queue/entry.go"} {
		source, err := os.ReadFile(path)
		require.NoError(t, err)
		require.Contains(t, string(source), "wire.Number(c, ")
		last := 0
		for _, match := range line.FindAllStringSubmatch(string(source), -1) {
			tag, _ := strconv.Atoi(match[1]) // 0 at the start of a function
			if tag != 0 {
				assert.Greater(t, tag, last, "%s: %s", path, match[0])
			}
			last = tag
		}
	}
}
