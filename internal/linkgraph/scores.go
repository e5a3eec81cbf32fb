package linkgraph

import (
	"context"
	"math"
	"slices"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
)

const (
	damping = 0.85
	// Links are kept in memory up to this number. The rest are read again in each round, so there are then fewer rounds.
	maxKeptLinks      = 8 << 20
	rounds, fewRounds = 30, 4
)

// Scores holds each URL's link score, by ID: its PageRank within the site, on a logarithmic
// scale from 0, for a URL that no page links to, to 100 for the best-linked page.
type Scores []uint8

// Scores works out the link scores of the run that the graph was made from.
func (g *Graph) Scores(ctx context.Context, run storage.Reader) (Scores, error) {
	if g.scores != nil {
		return g.scores, nil
	}
	size := len(g.vertices)
	r := ranking{run: run, rank: make([]float32, size), pending: g.arrivals(), hasLinks: make([]bool, size), isTarget: make([]uint64, size/64+1)}
	for round := 0; round < rounds && (round < fewRounds || r.keptLinks <= maxKeptLinks); round++ {
		for _, block := range r.kept {
			r.spread(block)
		}
		notKept := g.sources[min(len(r.kept)*pagesPerRead, len(g.sources)):]
		if err := r.spreadStored(ctx, notKept); err != nil {
			return nil, err
		}
	}
	g.scores = r.scores()
	return g.scores, nil
}

// arrivals gives each URL one visitor from outside, and shares as many again among the start pages.
func (g *Graph) arrivals() []float32 {
	arrivals := slices.Repeat([]float32{1}, len(g.vertices))
	var starts []int
	for id, url := range g.vertices {
		if url.depth == 0 && url.parent == 0 {
			starts = append(starts, id)
		}
	}
	for _, id := range starts {
		arrivals[id] += float32(len(arrivals)) / float32(len(starts))
	}
	return arrivals
}

// A ranking pushes rank along the links. It goes by ID, which is close to the order of the
// crawl, so one round takes most of it all the way down the site.
type ranking struct {
	run      storage.Reader
	rank     []float32 // that has been passed on
	pending  []float32 // that has arrived since
	hasLinks []bool

	kept      []linkBlock
	keptLinks int

	// For reading a block.
	edges    []queue.Edge
	read     linkBlock
	isTarget []uint64 // a bit for each URL that the page links to, so that many links count once
}

// A linkBlock holds the distinct targets of some pages.
type linkBlock struct {
	pages   []linkingPage
	targets []queue.ID
}

type linkingPage struct {
	id        queue.ID
	targets   uint32
	redirects bool
}

// spreadStored reads the pages' links and spreads rank along them. It keeps them while there is room.
func (r *ranking) spreadStored(ctx context.Context, pages []queue.ID) (err error) {
	for chunk := range slices.Chunk(pages, pagesPerRead) {
		r.edges, err = r.run.AppendEdges(ctx, r.edges[:0], chunk)
		if err != nil {
			return err
		}
		r.readBlock()
		r.spread(r.read)
		if r.keptLinks <= maxKeptLinks {
			r.keptLinks += len(r.read.targets)
			r.kept = append(r.kept, linkBlock{slices.Clone(r.read.pages), slices.Clone(r.read.targets)})
		}
	}
	return nil
}

func passesNoRank(edge queue.Edge) bool {
	kind := storage.LinkKind(edge.Kind)
	return edge.From == edge.To || !kind.IsClick() && !kind.IsRedirect()
}

// readBlock turns the edges, in which those of one page come together, into a block.
func (r *ranking) readBlock() {
	r.read.pages = r.read.pages[:0]
	r.read.targets = r.read.targets[:0]
	for edges := slices.DeleteFunc(r.edges, passesNoRank); len(edges) > 0; {
		edges = r.readPage(edges)
	}
}

// readPage takes the edges of the first page, and returns the rest.
func (r *ranking) readPage(edges []queue.Edge) []queue.Edge {
	page := linkingPage{id: edges[0].From, redirects: storage.LinkKind(edges[0].Kind) == storage.LinkRedirect}
	targets := r.read.targets
	first := len(targets)
	for ; len(edges) > 0 && edges[0].From == page.id; edges = edges[1:] {
		to := edges[0].To
		if bit := uint64(1) << (to % 64); r.isTarget[to/64]&bit == 0 {
			r.isTarget[to/64] |= bit
			targets = append(targets, to)
		}
	}
	for _, to := range targets[first:] {
		r.isTarget[to/64] = 0
	}
	page.targets = uint32(len(targets) - first)
	r.read = linkBlock{append(r.read.pages, page), targets}
	return edges
}

func (r *ranking) spread(block linkBlock) {
	targets := block.targets
	for _, page := range block.pages {
		arrived := r.pending[page.id]
		r.pending[page.id] = 0
		r.rank[page.id] += arrived
		r.hasLinks[page.id] = true
		share := arrived / float32(page.targets)
		if !page.redirects {
			share *= damping
		}
		for _, target := range targets[:page.targets] {
			r.pending[target] += share
		}
		targets = targets[page.targets:]
	}
}

// scores sets the top of the scale by pages with links, so that no other site's URL in a footer takes it.
func (r *ranking) scores() Scores {
	best := float32(2)
	for id := range r.rank {
		r.rank[id] += r.pending[id]
		if r.hasLinks[id] {
			best = max(best, r.rank[id])
		}
	}
	scores := make(Scores, len(r.rank))
	for id, rank := range r.rank {
		if rank > 1 {
			score := math.Round(100 * math.Log(float64(rank)) / math.Log(float64(best)))
			scores[id] = uint8(min(max(score, 1), 100))
		}
	}
	return scores
}
