package pagequery

import (
	"github.com/politely/politely/internal/htmltoken"
)

// estimateElements says roughly how many elements a page's DOM will have, at a twentieth of the cost of building it.
// They can far outnumber its tags, since a <font> or the like that is left open is opened again in each later block.
func estimateElements(page []byte, isXML bool) (elements int) {
	var tokens htmltoken.Tokenizer
	var open openFormatting
	tokens.Reset(page, isXML)
	for kind := tokens.Next(); kind != htmltoken.End; kind = tokens.Next() {
		tag := tokens.Tag()
		switch {
		case kind == htmltoken.EndTag && isFormatting(tag):
			open.pop(tag)
		case kind != htmltoken.StartTag:
			continue
		case isFormatting(tag):
			elements++
			open.push(tag, string(tokens.Source()))
		case tag == htmltoken.Td || tag == htmltoken.Th: // nothing is opened again across cells
			elements++
			open = openFormatting{}
		default:
			elements += 1 + open.reopened
		}
	}
	return elements
}

// openFormatting holds the start tags, as written, of the formatting elements that have not been closed.
type openFormatting struct {
	byTag    map[htmltoken.Tag][]string
	copies   map[string]int
	reopened int
}

// The HTML standard opens only this many of the same tag again.
const maxCopies = 3

func (o *openFormatting) push(tag htmltoken.Tag, written string) {
	if o.byTag == nil {
		o.byTag = map[htmltoken.Tag][]string{}
		o.copies = map[string]int{}
	}
	o.byTag[tag] = append(o.byTag[tag], written)
	o.copies[written]++
	if o.copies[written] <= maxCopies {
		o.reopened++
	}
}

func (o *openFormatting) pop(tag htmltoken.Tag) {
	stack := o.byTag[tag]
	if len(stack) == 0 {
		return
	}
	written := stack[len(stack)-1]
	o.byTag[tag] = stack[:len(stack)-1]
	if o.copies[written] <= maxCopies {
		o.reopened--
	}
	o.copies[written]--
}

// isFormatting leaves out a and nobr, of which each closes the one before.
func isFormatting(tag htmltoken.Tag) bool {
	switch tag {
	case htmltoken.B, htmltoken.Big, htmltoken.Code, htmltoken.Em, htmltoken.Font, htmltoken.I,
		htmltoken.S, htmltoken.Small, htmltoken.Strike, htmltoken.Strong, htmltoken.Tt, htmltoken.U:
		return true
	default:
		return false
	}
}
