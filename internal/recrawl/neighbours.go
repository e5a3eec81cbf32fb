package recrawl

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/politely/politely/internal/linkgraph"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

// neighbours finds the reasons that lie in a run's links.
type neighbours struct {
	*review
	// sought holds the URL patterns of the pages that are adrift.
	sought map[uint16]bool
	// stillLinked holds the faulty URLs that a page of this run's own links to.
	stillLinked queue.IDSet
	// firstSample holds, for a new URL that is broken, the first sampled page that links to it.
	firstSample map[queue.ID]queue.ID
}

func (r *review) followLinks(ctx context.Context) error {
	n := neighbours{review: r, sought: map[uint16]bool{}, firstSample: map[queue.ID]queue.ID{}}
	if err := n.findAdrift(ctx); err != nil {
		return err
	}
	if err := n.flipRedirects(ctx); err != nil {
		return err
	}
	// What is learnt from this run's own pages comes first, as the carried ones are judged by it.
	isOwn := func(u *urlState) bool { return u.traits != 0 && !u.is(carried) }
	if err := n.eachEdge(ctx, isOwn, n.followOwn); err != nil {
		return err
	}
	return n.eachEdge(ctx, func(u *urlState) bool { return u.is(carried) }, n.followCarried)
}

func (n *neighbours) findAdrift(ctx context.Context) error {
	graph, err := linkgraph.New(ctx, n.run)
	if err != nil {
		return err
	}
	for i := range n.urls {
		id, u := queue.ID(i), &n.urls[i]
		if !u.is(isPage) || graph.Depth(id) != queue.NoDepth || !u.is(wasLinked) && !u.is(isNew) {
			continue
		}
		n.ask(id, queue.DueLostLinks)
		// A link with a token in its query is lost in every run.
		if !u.is(working) || u.is(carried) || u.is(hasQuery) {
			continue
		}
		u.traits |= adrift
		n.sought[u.pattern] = true
		if err := n.askParent(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// askParent asks for the page of the folder that a page lies in.
func (n *neighbours) askParent(ctx context.Context, id queue.ID) error {
	url, err := n.run.URL(ctx, id)
	if err != nil {
		return err
	}
	folder := weburl.Folder(strings.TrimSuffix(url, "/"))
	for _, url := range []string{folder, strings.TrimSuffix(folder, "/")} {
		parent, err := n.run.Find(ctx, url)
		if err != nil && !errors.Is(err, storage.ErrNotFound) {
			return err
		}
		n.ask(parent.ID, queue.DueNeighbour)
	}
	return nil
}

// flipRedirects has a redirect come or go with its target.
func (n *neighbours) flipRedirects(ctx context.Context) error {
	for spreads := true; spreads; {
		spreads = false
		err := n.eachEdgeOf(ctx, n.redirects, func(edge queue.Edge) {
			if from := &n.urls[edge.From]; n.urls[edge.To].is(flipped) && !from.is(flipped) {
				from.traits |= flipped
				spreads = true
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (n *neighbours) followOwn(edge queue.Edge) {
	from, to := &n.urls[edge.From], &n.urls[edge.To]
	if to.is(faulty) {
		n.stillLinked.Add(edge.To)
	}
	if from.is(sampled) && to.is(isNew|flipped) {
		n.noteNewFault(edge)
	}
	if !storage.LinkKind(edge.Kind).IsClick() || !to.is(isPage) {
		return
	}
	// A page links to the listings and the neighbours that should link back.
	if from.is(adrift) || from.is(isNew) && to.is(undated) {
		n.ask(edge.To, queue.DueNeighbour)
	}
	// An item that comes or goes shifts all the later pages of a listing.
	if from.is(changed) && to.is(paged|undated) {
		n.ask(edge.To, queue.DueAsSample)
	}
}

// noteNewFault counts it as a silent change if several sampled pages have gained the same broken link.
func (n *neighbours) noteNewFault(edge queue.Edge) {
	first, seen := n.firstSample[edge.To]
	if !seen {
		n.firstSample[edge.To] = edge.From
	}
	if !seen || first == edge.From {
		return
	}
	for _, id := range []queue.ID{first, edge.From} {
		if u := &n.urls[id]; u.is(sampled) {
			u.traits &^= sampled
			n.samples.templates[u.template].silent++
		}
	}
}

func (n *neighbours) followCarried(edge queue.Edge) {
	from, to := &n.urls[edge.From], &n.urls[edge.To]
	// The first pages with a broken link were asked. If they have all dropped it, the rest may have too.
	mayBeMended := to.is(faulty) && !n.stillLinked.Has(edge.To)
	mayHoldLostLink := from.is(undated) && to.is(isPage) && storage.LinkKind(edge.Kind).IsClick() && n.sought[to.pattern]
	if to.is(flipped) || mayBeMended || mayHoldLostLink {
		n.ask(edge.From, queue.DueNeighbour)
	}
}

func (n *neighbours) eachEdge(ctx context.Context, wanted func(*urlState) bool, visit func(queue.Edge)) error {
	var ids []queue.ID
	for id := range n.urls {
		if wanted(&n.urls[id]) {
			ids = append(ids, queue.ID(id))
		}
	}
	return n.eachEdgeOf(ctx, ids, visit)
}

func (n *neighbours) eachEdgeOf(ctx context.Context, ids []queue.ID, visit func(queue.Edge)) (err error) {
	const pagesPerRead = 64
	var edges []queue.Edge
	for chunk := range slices.Chunk(ids, pagesPerRead) {
		edges, err = n.run.AppendEdges(ctx, edges[:0], chunk)
		if err != nil {
			return err
		}
		for _, edge := range edges {
			visit(edge)
		}
	}
	return nil
}
