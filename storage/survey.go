package storage

import (
	"context"
	"errors"
	"slices"
)

// A Survey holds what only the whole link graph can tell. It takes 12 bytes for
// each URL, and is true of interrupted runs too, as far as they went.
type Survey struct {
	depths  []Depth
	parents []ID
	inlinks []uint32
}

// Depth returns the least number of clicks from a start URL. A redirect costs nothing.
func (s *Survey) Depth(id ID) Depth { return s.depths[id] }

// Parent returns the page before id on a shortest route, or 0.
func (s *Survey) Parent(id ID) ID { return s.parents[id] }

// Inlinks returns how many other pages link to id or load it.
func (s *Survey) Inlinks(id ID) int { return int(s.inlinks[id]) }

// NewSurvey reads each page's links once.
func NewSurvey(ctx context.Context, run Reader) (*Survey, error) {
	size := run.Run().Counts.URLs + 1
	w := walk{
		run:        run,
		Survey:     &Survey{slices.Repeat([]Depth{NoDepth}, size), make([]ID, size), make([]uint32, size)},
		lastSource: make([]ID, size),
		read:       make([]bool, size),
	}
	for _, url := range run.Run().Site.URLs {
		start, err := run.Find(ctx, url)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return nil, err
		}
		w.reach(&w.level, Edge{To: start.ID}, 0)
	}
	for len(w.level) > 0 {
		level := w.level
		w.level = nil // redirects refill it
		if err := w.visit(ctx, level); err != nil {
			return nil, err
		}
		if len(w.level) == 0 {
			w.level, w.nextLevel = w.nextLevel, nil
		}
	}
	unreached := make([]ID, 0, size)
	for id := range ID(size) {
		unreached = append(unreached, id)
	}
	return w.Survey, w.visit(ctx, unreached)
}

// A walk is a breadth-first search in which some edges are free.
type walk struct {
	*Survey
	run              Reader
	level, nextLevel []ID
	lastSource       []ID // so that a page's many links to one URL count once
	read             []bool
	edges            []Edge
}

func (w *walk) visit(ctx context.Context, pages []ID) (err error) {
	const pagesPerRead = 64
	pages = slices.DeleteFunc(pages, func(id ID) bool {
		seen := w.read[id]
		w.read[id] = true
		return seen || id == 0
	})
	slices.Sort(pages) // close to the order on disk
	for chunk := range slices.Chunk(pages, pagesPerRead) {
		if w.edges, err = w.run.AppendEdges(ctx, w.edges[:0], chunk); err != nil {
			return err
		}
		for _, edge := range w.edges {
			w.follow(edge)
		}
	}
	return nil
}

func (w *walk) follow(edge Edge) {
	switch {
	case edge.Kind.IsRedirect():
		w.reach(&w.level, edge, w.depths[edge.From])
		return
	case edge.Kind.IsClick():
		w.reach(&w.nextLevel, edge, w.depths[edge.From].Next())
	case !edge.Kind.IsAsset():
		return
	}
	if edge.To != edge.From && w.lastSource[edge.To] != edge.From {
		w.lastSource[edge.To] = edge.From
		w.inlinks[edge.To]++
	}
}

func (w *walk) reach(level *[]ID, edge Edge, depth Depth) {
	if depth < w.depths[edge.To] {
		w.depths[edge.To], w.parents[edge.To] = depth, edge.From
		*level = append(*level, edge.To)
	}
}
