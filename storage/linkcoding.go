package storage

import (
	"encoding/binary"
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
	start, links := len(data), result.Links
	data = append(data, taggedMark)
	if pack := result.Pack; pack != nil {
		data = binary.AppendUvarint(data, uint64(len(pack.order)))
		for _, i := range pack.order {
			data = appendHead(data, &links[i])
		}
		return appendChecksum(append(data, pack.details...), start)
	}
	data = binary.AppendUvarint(data, uint64(len(links)))
	for i := range links {
		data = appendHead(data, &links[i])
	}
	for i := range links {
		link := &links[i]
		data = appendDetails(data, link.Text, link.Fragment, link.NoAlt, link.Markup)
	}
	return appendChecksum(data, start)
}

// A linkHead is a link without its details.
type linkHead struct {
	to       queue.ID
	kind     LinkKind
	nofollow bool
}

func appendHead(data []byte, link *Link) []byte {
	manner := uint64(link.Kind) << 1
	if link.Nofollow {
		manner |= 1
	}
	data = binary.AppendUvarint(data, uint64(link.To))
	return binary.AppendUvarint(data, manner)
}

func readHead(c *wire.Codec) linkHead {
	to := queue.ID(c.ReadNumber())
	manner := c.ReadNumber()
	return linkHead{to, LinkKind(manner >> 1), manner&1 != 0}
}

func appendDetails[Text string | []byte](data []byte, text, fragment Text, noAlt bool, markup facts.Markup) []byte {
	lead := uint64(len(text)) << detailFlagBits
	if len(fragment) > 0 {
		lead |= hasFragment
	}
	if noAlt || markup != (facts.Markup{}) {
		lead |= hasRareFields
	}
	data = binary.AppendUvarint(data, lead)
	data = append(data, text...)
	if lead&hasFragment != 0 {
		data = binary.AppendUvarint(data, uint64(len(fragment)))
		data = append(data, fragment...)
	}
	if lead&hasRareFields != 0 {
		c, rare := wire.NewWriter(data), Link{NoAlt: noAlt, Markup: markup}
		c.Record(rare.Fields)
		data = c.Bytes()
	}
	return data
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
