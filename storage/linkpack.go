package storage

import (
	"context"
	"slices"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/wire"
	"github.com/politely/politely/storage/facts"
)

// A LinkPacker is a [Reader] whose links can go into another run of its store without being read in full.
type LinkPacker interface {
	// PackLinks returns a page's links without repeats or details, and a pack with the rest for
	// [Result.Pack]. If the pack is nil, the links are whole. Either way they have To but no URL.
	PackLinks(ctx context.Context, from queue.ID) ([]Link, *LinkPack, error)
}

// A LinkPack goes with a list of a page's distinct links, and holds their repeats, texts and
// other details. Most links repeat a target, and only the store needs the details.
type LinkPack struct {
	order   []uint32 // for each of the page's links, the index of the one that stands for it
	details string   // as they are stored
	isBuilt bool     // by a LinkPackBuilder, so the details are as a run's file has them
}

// A LinkPackBuilder makes the packs of one new page after another. The zero value is ready.
type LinkPackBuilder struct {
	order   []uint32
	details []byte
}

// Add takes a page's next link: the index of the one that stands for it, and its own details.
func (b *LinkPackBuilder) Add(index int, text, fragment []byte, noAlt bool, markup facts.Markup) {
	b.order = append(b.order, uint32(index))
	b.details = appendDetails(b.details, text, fragment, noAlt, markup)
}

// Reset begins a page.
func (b *LinkPackBuilder) Reset() {
	b.order = b.order[:0]
	b.details = b.details[:0]
}

// Pack returns what has been added since Reset.
func (b *LinkPackBuilder) Pack() *LinkPack {
	return &LinkPack{order: slices.Clone(b.order), details: string(b.details), isBuilt: true}
}

// ForOtherStore returns the result's links and pack as a store with an encoding
// of its own can take them: whole, unless that store has made the pack.
func (r *Result) ForOtherStore() ([]Link, *LinkPack) {
	if r.Pack == nil || !r.Pack.isBuilt {
		return r.Links, r.Pack
	}
	links := make([]Link, len(r.Pack.order))
	details := wire.NewReader([]byte(r.Pack.details))
	for i, index := range r.Pack.order {
		links[i] = r.Links[index]
		readDetails(&details, &links[i])
	}
	return links, nil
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
	nextHead := func(int) (queue.ID, LinkKind, bool) {
		head := readHead(&c)
		return head.to, head.kind, head.nofollow
	}
	links, pack := s.Pack(c.ReadLength(), nextHead, "")
	pack.details = c.ReadRest() // they follow the heads
	return links, pack, damageIn(&c)
}

// Pack gives what [LinkPacker.PackLinks] returns. head describes each link, in order,
// and details holds the rest of them in any form.
func (s *LinkSorter) Pack(count int, head func(i int) (to queue.ID, kind LinkKind, nofollow bool), details string) ([]Link, *LinkPack) {
	pack := &LinkPack{order: make([]uint32, count), details: details}
	s.distinct = s.distinct[:0]
	for i := range pack.order {
		to, kind, nofollow := head(i)
		pack.order[i] = s.indexOf(linkHead{to, kind, nofollow})
	}
	links := make([]Link, len(s.distinct))
	for i, head := range s.distinct {
		links[i].To, links[i].Kind, links[i].Nofollow = head.to, head.kind, head.nofollow
	}
	return links, pack
}
