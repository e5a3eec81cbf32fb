package model

import (
	"bytes"

	"github.com/politely/politely/internal/maintext/outline"
)

// Kinds are the kinds of page, as the data set names them. The kind decides whether comments
// or teasers are content, so each has a linear model that tells it from the others.
var Kinds = [...]string{"article", "forum", "product", "collection", "listing", "service"}

// PageTerms returns the terms of the whole page: the words of its URL, title, headings and classes,
// and its short phrases. They are valid until the next call.
func (f *Features) PageTerms() []uint32 {
	f.beginSet()
	// What a page says of itself counts several times, or the many class words would drown it.
	const repeats = 4
	_, own := measure(f.page.Path, nil)
	_, own = measure(f.page.Type, own)
	for salt := range uint32(repeats) {
		for _, word := range own {
			f.addOnce(term(10+salt, word))
		}
		f.addOnce(term(20+salt, uint32(bytes.Count(f.page.Path, []byte("/")))))
	}
	for _, word := range f.titleWords {
		f.addOnce(term(1, word))
	}
	for i := range f.styles {
		if f.regions(i)&(outline.Nav|outline.Header|outline.Footer|outline.NamedMenu|outline.NamedFooter) != 0 {
			continue
		}
		if len(f.terms) >= maxPageTerms {
			break
		}
		if f.styles[i].words <= 4 {
			f.addOnce(term(2, f.styles[i].hash))
		}
		f.addOnce(term(3, outline.HashNext(uint32(f.holder(i).Tag), uint32(magnitude(f.styles[i].words)/2))))
	}
	for i := range f.page.Boxes {
		box := &f.page.Boxes[i]
		// Only the big boxes and the repeated ones shape a page.
		if box.Regions&(outline.Nav|outline.Footer|outline.NamedMenu) != 0 || len(f.terms) >= maxPageTerms {
			continue
		}
		if f.boxWords(box)*10 > f.total.words || f.boxes[i].twins >= 4 {
			for _, name := range f.page.Names(box) {
				f.addOnce(term(0, name))
			}
		}
	}
	return f.terms[:min(len(f.terms), maxPageTerms)]
}

// AddKinds adds the page's score for each kind. It must come before [Features.Terms].
func (f *Features) AddKinds(scores [len(Kinds)]Score) {
	f.kind = 0
	for kind, score := range scores {
		f.Table.add(func(int) uint8 { return odds(score) })
		if score > scores[f.kind] {
			f.kind = uint32(kind)
		}
	}
}
