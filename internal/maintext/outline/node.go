// Package outline reads a page into a light tree, and splits the tree's text into blocks.
//
// The tree is not a browser's. It closes what HTML lets authors leave open, but it does not
// repair misnested formatting, and it leaves out what holds no text for a reader.
package outline

import (
	"bytes"
	"iter"

	html "github.com/politely/politely/internal/htmltoken"
)

// A Page is the outline of one page. It refers to the page's bytes, and is valid until the next Parse.
type Page struct {
	Nodes    []Node // the first is the root
	Blocks   []Block
	Boxes    []Box // the first is the root's, and each comes after its parent
	Pictures []Picture

	Base               []byte // the href of <base>
	Title, Description []byte
	Type               []byte // Open Graph's
	Path               []byte // of the canonical URL

	attributes []attribute
	text       []byte   // of the blocks
	names      []uint32 // of the boxes
	decoded    []byte   // the texts that differ from their source
	tokens     html.Tokenizer
	builder    builder
	splitter   splitter
}

// A Node is an element or a text. Nodes refer to each other by index, and 0 also stands for none.
type Node struct {
	Tag    html.Tag // 0 for a text, and [Custom] for an element that HTML does not define
	Parent int32
	Block  int32 // the block that a text is in, or [NoBlock]
	Box    int32 // of an element; 0 if it has none
	Traits Traits
	depth  uint16

	first, last, next int32
	attributes        span
	text              []byte // of an element, its start tag
}

// Custom is the tag of all unknown elements.
const Custom = html.Slot

// A span is a range of indexes.
type span struct{ start, end int32 }

type attribute struct {
	name  html.Attr
	value []byte
}

// Children yields the children of an element.
func (p *Page) Children(parent int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for child := p.Nodes[parent].first; child != 0; child = p.Nodes[child].next {
			if !yield(child) {
				return
			}
		}
	}
}

// Text returns the text of a text node, with its white space as it was written.
func (n *Node) Text() []byte { return n.text }

// Attribute returns the value of an element's attribute, or nil. It knows only the [keptAttributes].
func (p *Page) Attribute(element int32, name html.Attr) []byte {
	for _, a := range p.attributesOf(element) {
		if a.name == name {
			return a.value
		}
	}
	return nil
}

func (p *Page) attributesOf(element int32) []attribute {
	all := p.Nodes[element].attributes
	return p.attributes[all.start:all.end]
}

// HasClass reports whether an element is of the class.
func (p *Page) HasClass(element int32, class string) bool {
	for found := range bytes.FieldsSeq(p.Attribute(element, html.AttrClass)) {
		if string(found) == class {
			return true
		}
	}
	return false
}

func (p *Page) appendChild(parent, child int32) {
	p.Nodes[child].Parent = parent
	node := &p.Nodes[parent]
	if node.first == 0 {
		node.first = child
	} else {
		p.Nodes[node.last].next = child
	}
	node.last = child
}
