package storage

import (
	"context"

	"github.com/politely/politely/internal/queue"
)

// A LinkPacker is a [Reader] whose links can go into another run of its store without being read in full.
type LinkPacker interface {
	// PackLinks returns a page's links without repeats or details, and a pack with the rest for
	// [Result.Pack]. If the pack is nil, the links are whole. Either way they have To but no URL.
	PackLinks(ctx context.Context, from queue.ID) ([]Link, *LinkPack, error)
}

// A LinkPack holds what [LinkPacker.PackLinks] has left out of a page's links.
type LinkPack struct {
	order   []uint32 // for each of the page's links, the index of the one that stands for it
	details string   // as they are stored
}

// Parts is for stores. It returns, for each of the page's links, the index of the one that stands for it, and the details.
func (p *LinkPack) Parts() (order []uint32, details string) { return p.order, p.details }

// A LinkSorter is for stores. It finds the repeats among one page's links after another's.
type LinkSorter struct {
	distinct []linkHead
	// places has, by target, where in distinct it last went. A stale or shared slot only costs a repeat.
	places [1 << 12]uint32
}

func (s *LinkSorter) indexOf(head linkHead) uint32 {
	place := &s.places[int(head.to)%len(s.places)]
	if int(*place) >= len(s.distinct) || s.distinct[*place] != head {
		*place = uint32(len(s.distinct))
		s.distinct = append(s.distinct, head)
	}
	return *place
}

func (f *runFile) PackLinks(ctx context.Context, from queue.ID) (links []Link, pack *LinkPack, err error) {
	if f.sorter == nil {
		f.sorter = new(LinkSorter)
	}
	err = f.view(ctx, func(b *buckets) error {
		value, hasResult, err := b.linksOf(from)
		if hasResult {
			links, pack, err = f.sorter.pack(value)
		}
		return err
	})
	return links, pack, err
}

func (s *LinkSorter) pack(value []byte) ([]Link, *LinkPack, error) {
	c, isFormat1, err := openRecord(value)
	if err != nil || isFormat1 {
		links, err := decodeLinks(nil, value)
		return links, nil, err
	}
	pack := &LinkPack{order: make([]uint32, c.ReadLength())}
	s.distinct = s.distinct[:0]
	for i := range pack.order {
		pack.order[i] = s.indexOf(readHead(&c))
	}
	pack.details = c.ReadRest()
	return s.distinctLinks(), pack, damageIn(&c)
}

// Pack gives what [LinkPacker.PackLinks] returns. head describes each link, and details holds the rest of them in any form.
func (s *LinkSorter) Pack(count int, head func(i int) (to queue.ID, kind LinkKind, nofollow bool), details string) ([]Link, *LinkPack) {
	pack := &LinkPack{order: make([]uint32, count), details: details}
	s.distinct = s.distinct[:0]
	for i := range pack.order {
		to, kind, nofollow := head(i)
		pack.order[i] = s.indexOf(linkHead{to, kind, nofollow})
	}
	return s.distinctLinks(), pack
}

func (s *LinkSorter) distinctLinks() []Link {
	links := make([]Link, len(s.distinct))
	for i, head := range s.distinct {
		links[i].To, links[i].Kind, links[i].Nofollow = head.to, head.kind, head.nofollow
	}
	return links
}
