package model

import (
	"github.com/politely/politely/internal/maintext/outline"
)

// A View is one way to see a block as a bag of terms. Each has a linear model of its own.
type View int

// The views.
const (
	ByAncestors View = iota // the tags and names of the elements around it
	ByParents               // those of the nearest few, and where its first link leads
	ByWords
	ByHeading // the words of the heading above it, and of the blocks beside it
	ByEdges   // the words that open and close the boxes around it, such as "Reviews" and "Read more"
	Views
)

// Slots is the number of weights of a view. A term is a hash below it.
const Slots = 1 << 17

// Weights are a linear model. A block's score is the sum for its terms, times their [TermScale].
type Weights [Slots]int8

// WeightUnit is the weight that adds one [ScoreUnit] to a block with only that term.
const WeightUnit = 32

// These bound the work for one block, and for the page as a whole.
const (
	maxTerms     = 127
	maxPageTerms = 1023
)

// termScales has ScoreUnit/√n, so that a block with many terms is not scored with undue certainty.
var termScales = func() (scales [maxPageTerms + 1]int32) {
	scale := int32(ScoreUnit)
	for n := range scales {
		for scale*scale*int32(n) > ScoreUnit*ScoreUnit {
			scale--
		}
		scales[n] = scale
	}
	return scales
}()

// TermScale returns the factor for each of n terms, on a scale on which [ScoreUnit] is 1.
func TermScale(n int) int32 { return termScales[n] }

// Score returns the score of a block with these terms.
func (w *Weights) Score(terms []uint32) Score {
	var sum int32
	for _, term := range terms {
		sum += int32(w[term%Slots])
	}
	return sum * TermScale(len(terms)) / WeightUnit
}

// term makes a slot of a hash and a salt, which tells apart the places where one word can be.
func term(salt, hash uint32) uint32 { return (hash + salt*0x9E3779B9) * 0x85EBCA6B >> 15 }

// Terms returns the terms of a block in a view. They are valid until the next call.
func (f *Features) Terms(view View, block int) []uint32 {
	terms := f.terms[:0]
	switch view {
	case ByAncestors:
		terms = f.ancestorTerms(block)
	case ByParents:
		terms = f.appendParents(terms, block)
	case ByEdges:
		terms = f.appendEdges(terms, block)
	case ByWords:
		terms = f.appendWords(terms, block)
	default:
		terms = f.appendHeading(terms, block)
	}
	terms = terms[:min(len(terms), maxTerms)]
	// Each term has a second weight for the kind of page: a "comment" is content in a forum, and a "card" in a listing.
	for _, slot := range terms {
		terms = append(terms, term(1+f.kind, slot))
	}
	f.terms = terms
	return terms
}

// beginSet empties the terms, for [Features.addOnce]. The stamp spares clearing what has been seen.
func (f *Features) beginSet() {
	f.terms = f.terms[:0]
	f.stamp++
}

func (f *Features) addOnce(slot uint32) {
	mark := uint64(f.stamp)<<32 | uint64(slot)
	if seen := &f.seen[slot%uint32(len(f.seen))]; *seen != mark {
		*seen = mark
		f.terms = append(f.terms, slot)
	}
}

func (f *Features) ancestorTerms(block int) []uint32 {
	f.beginSet()
	const maxAncestors = 32
	index := f.page.Blocks[block].Box
	for n := 0; index != 0 && n < maxAncestors && len(f.terms) < maxTerms; n++ {
		box := &f.page.Boxes[index]
		// What holds nearly the whole page tells nothing about one block of it.
		if f.boxWords(box)*20 > f.total.words*19 {
			break
		}
		f.addOnce(term(1, uint32(box.Tag)))
		for _, name := range f.page.Names(box) {
			f.addOnce(term(0, name))
		}
		index = box.Parent
	}
	return f.terms
}

func (f *Features) appendParents(terms []uint32, block int) []uint32 {
	const maxTags, maxNamed, maxNames, maxAncestors = 4, 2, 16, 12
	var path, named uint32
	_, f.linkWords = measure(f.page.LinkPath(&f.page.Blocks[block]), f.linkWords[:0])
	for _, word := range f.linkWords[:min(len(f.linkWords), 3)] {
		terms = append(terms, term(2, word))
	}
	index := f.page.Blocks[block].Box
	for n := 0; index != 0 && n < maxAncestors && (n < maxTags || named < maxNamed); n++ {
		box := &f.page.Boxes[index]
		if n < maxTags {
			path = outline.HashNext(path, uint32(box.Tag))
			terms = append(terms, term(1, path))
		}
		if names := f.page.Names(box); len(names) > 0 && named < maxNamed {
			named++
			for _, name := range names[:min(len(names), maxNames)] {
				terms = append(terms, term(0, name))
			}
		}
		index = box.Parent
	}
	return terms
}

func (f *Features) openingWords(block, n int) []uint32 {
	s := &f.styles[block]
	return f.words[s.firstWord : s.firstWord+min(s.nWords, int32(n))]
}

func (f *Features) appendWords(terms []uint32, block int) []uint32 {
	s := &f.styles[block]
	terms = append(terms, term(1, s.hash), term(2, uint32(s.last)), term(3, uint32(magnitude(s.words)/2)))
	var previous uint32
	for _, word := range f.openingWords(block, maxWords) {
		terms = append(terms, term(0, word), term(4, outline.HashNext(previous*31, word)))
		previous = word
	}
	return terms
}

func (f *Features) appendHeading(terms []uint32, block int) []uint32 {
	terms = f.appendPhrase(terms, 0, int(f.places[block].heading), 8)
	terms = f.appendPhrase(terms, 2, block-1, 4)
	return f.appendPhrase(terms, 4, block+1, 4)
}

func (f *Features) appendEdges(terms []uint32, block int) []uint32 {
	first, last := block, block
	for _, index := range f.places[block].around[:nearBoxes+1] {
		box := &f.page.Boxes[index]
		if f.boxWords(box)*10 > f.total.words*7 {
			continue
		}
		if int(box.First) < first {
			first = int(box.First)
			terms = f.appendPhrase(terms, 0, first, 5)
		}
		if int(box.End)-1 > last {
			last = int(box.End) - 1
			terms = f.appendPhrase(terms, 2, last, 3)
		}
	}
	return f.appendPhrase(terms, 4, int(f.places[block].chapter), 6)
}

// appendPhrase appends terms for a block's whole text and for its first n words, if there is such a block.
func (f *Features) appendPhrase(terms []uint32, salt uint32, block, n int) []uint32 {
	if block < 0 || block >= len(f.styles) {
		return terms
	}
	terms = append(terms, term(salt+1, f.styles[block].hash))
	for _, word := range f.openingWords(block, n) {
		terms = append(terms, term(salt, word))
	}
	return terms
}
