package outline

import (
	"bytes"

	html "github.com/politely/politely/internal/htmltoken"
)

// React streams a page in segments. It first sends a placeholder, <template id="B:0">, and after that
// a fallback such as "Loading…". The content follows in <div hidden id="S:0">, and a script puts it in
// place. A placeholder "P:0" has no fallback.

// segmentKey splits an ID such as "S:1f" into its letter and the key that placeholder and segment share.
func segmentKey(id []byte) (letter byte, key string) {
	if len(id) < len("S:0") || id[1] != ':' {
		return 0, ""
	}
	return id[0], string(id[2:])
}

func (p *Page) isSegment(element int32) bool {
	return bytes.HasPrefix(p.Attribute(element, html.AttrID), []byte("S:"))
}

// placeSegments does the script's work.
func (p *Page) placeSegments() {
	var placeholders map[string]int32
	for i := range p.Nodes {
		node, index := &p.Nodes[i], int32(i)
		if node.Tag != html.Template && (node.Tag == 0 || placeholders == nil) {
			continue
		}
		letter, key := segmentKey(p.Attribute(index, html.AttrID))
		if node.Tag == html.Template && (letter == 'B' || letter == 'P') {
			if placeholders == nil {
				placeholders = map[string]int32{}
			}
			placeholders[key] = index
		} else if placeholder, ok := placeholders[key]; ok && letter == 'S' {
			delete(placeholders, key)
			p.fill(placeholder, index)
		}
	}
}

// fill moves a segment's content into its placeholder, which comes before it and so is not within it.
func (p *Page) fill(placeholder, segment int32) {
	if letter, _ := segmentKey(p.Attribute(placeholder, html.AttrID)); letter == 'B' {
		p.omitFallback(placeholder, segment)
	}
	from, to := &p.Nodes[segment], &p.Nodes[placeholder]
	for child := range p.Children(segment) {
		p.Nodes[child].Parent = placeholder
	}
	to.Tag, to.Traits, to.attributes = html.Span, Inline|endsFallback, span{}
	to.first, to.last = from.first, from.last
	from.first, from.last = 0, 0
}

// fallbackEnd is the comment that follows a fallback.
const fallbackEnd = "<!--/$-->"

func (p *Page) omitFallback(placeholder, segment int32) {
	for i := p.Nodes[placeholder].next; i != 0 && i < segment; i = p.Nodes[i].next {
		node := &p.Nodes[i]
		if node.Traits&endsFallback != 0 {
			return
		}
		node.Traits |= Omitted
	}
}
