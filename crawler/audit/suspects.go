package audit

import (
	"context"
	"strings"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
)

// A page's suspects are the few of its links that a finding may be about.

// suspects picks them from a page's links, once those have been indexed. They share no memory with the rest.
func (x *index) suspects(links []storage.Link) (suspects []storage.Link) {
	for i := range links {
		if !x.isSuspect(&links[i]) {
			continue
		}
		link := links[i]
		link.Text = strings.Clone(link.Text)
		link.Fragment = strings.Clone(link.Fragment)
		link.Written = strings.Clone(link.Written)
		suspects = append(suspects, link)
	}
	return suspects
}

// isSuspect must be true of every link that [index.leadsTo] and [reference.isMadeBy] can match.
func (x *index) isSuspect(link *storage.Link) bool {
	if link.Written != "" || link.Kind == storage.LinkCanonical || link.Kind == storage.LinkHreflang {
		return true
	}
	target := &x.nodes[link.To]
	if target.next != 0 || target.is(atFault|opensTrap) {
		return true
	}
	return target.is(referenced) && link.Fragment != "" && x.references.lacksAnchor(withoutTextFragment(link.Fragment))
}

func (x *index) suspectsOf(ctx context.Context, page queue.ID) (suspects []storage.Link, err error) {
	if suspects, ok := x.links.pages[page]; ok {
		return suspects, nil
	}
	x.links.room, err = x.run.AppendLinks(ctx, x.links.room[:0], page)
	if err != nil {
		return nil, err
	}
	if x.links.isFull() {
		clear(x.links.pages)
		x.links.size = 0
	}
	suspects = x.suspects(x.links.room)
	x.links.put(page, suspects)
	return suspects, nil
}

// A linkCache holds the suspects of the first pages that have any, and then of those that were lately sources.
type linkCache struct {
	pages map[queue.ID][]storage.Link
	size  int
	room  []storage.Link // for reading a page's links
}

func (c *linkCache) isFull() bool {
	const maxLinks = 50_000
	return c.size > maxLinks
}

func (c *linkCache) put(page queue.ID, suspects []storage.Link) {
	if c.pages == nil {
		c.pages = map[queue.ID][]storage.Link{}
	}
	c.pages[page] = suspects
	c.size += len(suspects) + 1
}
