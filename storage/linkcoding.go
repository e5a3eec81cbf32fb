package storage

import (
	"slices"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/wire"
	"github.com/politely/politely/storage/facts"
)

// A page's links are stored as their count, each link's head, and only then each link's details.
// A head has the target, the kind and the nofollow flag, which is all that a crawl and the link graph need.
//
// Details begin with a number: the length of the text, and these flags in its lowest bits.
// They go on with the text, the fragment, and a record of the fields that few links have.
const (
	hasFragment = 1 << iota
	hasRareFields
	detailFlagBits = iota
)

// appendLinks encodes the links of a result.
func appendLinks(data []byte, result *Result) []byte {
	c := beginRecord(data)
	links := result.Links
	if pack := result.Pack; pack != nil {
		c.WriteNumber(uint64(len(pack.order)))
		for _, i := range pack.order {
			writeHead(&c, &links[i])
		}
		c.WriteBytes(pack.details)
		return appendChecksum(c.Bytes(), len(data))
	}
	c.WriteNumber(uint64(len(links)))
	for i := range links {
		writeHead(&c, &links[i])
	}
	for i := range links {
		writeDetails(&c, &links[i])
	}
	return appendChecksum(c.Bytes(), len(data))
}

// A linkHead is a link without its details.
type linkHead struct {
	to       queue.ID
	kind     LinkKind
	nofollow bool
}

func writeHead(c *wire.Codec, link *Link) {
	manner := uint64(link.Kind) << 1
	if link.Nofollow {
		manner |= 1
	}
	c.WriteNumber(uint64(link.To))
	c.WriteNumber(manner)
}

func readHead(c *wire.Codec) linkHead {
	to := queue.ID(c.ReadNumber())
	manner := c.ReadNumber()
	return linkHead{to, LinkKind(manner >> 1), manner&1 != 0}
}

func writeDetails(c *wire.Codec, link *Link) {
	lead := uint64(len(link.Text)) << detailFlagBits
	if link.Fragment != "" {
		lead |= hasFragment
	}
	if link.NoAlt || link.Markup != (facts.Markup{}) {
		lead |= hasRareFields
	}
	c.WriteNumber(lead)
	c.WriteBytes(link.Text)
	if lead&hasFragment != 0 {
		c.WriteNumber(uint64(len(link.Fragment)))
		c.WriteBytes(link.Fragment)
	}
	if lead&hasRareFields != 0 {
		rare := Link{NoAlt: link.NoAlt, Markup: link.Markup}
		c.Record(rare.Fields)
	}
}

func readDetails(c *wire.Codec, link *Link) {
	lead := c.ReadNumber()
	link.Text = c.ReadBytes(lead >> detailFlagBits)
	if lead&hasFragment != 0 {
		link.Fragment = c.ReadText()
	}
	if lead&hasRareFields != 0 {
		c.Record(link.Fields)
	}
}

func decodeLinks(links []Link, value []byte) ([]Link, error) {
	c, isFormat1, err := openRecord(value)
	if err != nil {
		return links, err
	}
	first, count := len(links), c.ReadLength()
	links = append(links, make([]Link, count)...)
	added := links[first:]
	if isFormat1 {
		readFormat1Links(&c, added)
		return links, damageIn(&c)
	}
	for i := range added {
		head := readHead(&c)
		added[i].To, added[i].Kind, added[i].Nofollow = head.to, head.kind, head.nofollow
	}
	for i := range added {
		readDetails(&c, &added[i])
	}
	return links, damageIn(&c)
}

func decodeEdges(edges []queue.Edge, from queue.ID, value []byte) ([]queue.Edge, error) {
	c, isFormat1, err := openRecord(value)
	if err != nil {
		return edges, err
	}
	count := c.ReadLength()
	edges = slices.Grow(edges, count)
	for range count {
		edge := queue.Edge{From: from}
		if isFormat1 {
			edge.To, edge.Kind = unpackFormat1Edge(c.ReadNumber())
		} else {
			head := readHead(&c)
			edge.To, edge.Kind = head.to, uint8(head.kind)
		}
		edges = append(edges, edge)
	}
	return edges, damageIn(&c)
}
