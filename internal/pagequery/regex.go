package pagequery

import (
	"bytes"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// A pattern finds text in a page's source.
type pattern struct {
	*regexp.Regexp
	// Every match has one of these texts in it, in some case. Looking for them is many
	// times faster than the pattern, unless that begins with a fixed text. nil if there are none.
	clues [][]byte
}

func parsePattern(source string) (finder, error) {
	compiled, err := regexp.Compile(source)
	if err != nil {
		return nil, fmt.Errorf("%q is no regular expression in RE2 syntax: %w", source, err)
	}
	if prefix, _ := compiled.LiteralPrefix(); prefix != "" {
		return pattern{Regexp: compiled}, nil
	}
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	return pattern{compiled, cluesOf(tree)}, nil
}

func (p pattern) find(d *Document, found *values) error {
	isInPage := func(clue []byte) bool { return bytes.Contains(d.inLowerCase(), clue) }
	if p.clues != nil && !slices.ContainsFunc(p.clues, isInPage) {
		return nil
	}
	limit := maxValues + 1 // the last shows that there are too many
	if found.firstOnly {
		limit = 1
	}
	for _, match := range p.FindAllSubmatch(d.body, limit) {
		if !found.add(string(firstGroup(match))) {
			break
		}
	}
	return nil
}

// firstGroup returns the first group that took part in a match, or else the whole match.
func firstGroup(match [][]byte) []byte {
	for _, group := range match[1:] {
		if group != nil {
			return group
		}
	}
	return match[0]
}

// cluesOf returns texts in lower case, of which each match has at least one, or nil.
func cluesOf(tree *syntax.Regexp) (clues [][]byte) {
	switch tree.Op {
	case syntax.OpLiteral:
		return cluesOfLiteral(tree)
	case syntax.OpCapture, syntax.OpPlus:
		return cluesOf(tree.Sub[0])
	case syntax.OpConcat:
		for _, part := range tree.Sub {
			if others := cluesOf(part); shortest(others) > shortest(clues) {
				clues = others
			}
		}
	case syntax.OpAlternate:
		for _, choice := range tree.Sub {
			more := cluesOf(choice)
			if more == nil {
				return nil
			}
			clues = append(clues, more...)
		}
	default:
	}
	return clues
}

// cluesOfLiteral returns the longest run of characters that match only themselves and their ASCII capitals.
func cluesOfLiteral(literal *syntax.Regexp) [][]byte {
	ignoresCase := literal.Flags&syntax.FoldCase != 0
	matchesOthers := func(r rune) bool {
		hasOddForms := r >= utf8.RuneSelf || strings.ContainsRune("KkSs", r) // the Kelvin sign and the long s
		return ignoresCase && hasOddForms || r == utf8.RuneError
	}
	longest := ""
	for run := range strings.FieldsFuncSeq(string(literal.Rune), matchesOthers) {
		if len(run) > len(longest) {
			longest = run
		}
	}
	if longest == "" {
		return nil
	}
	return [][]byte{lowerASCII([]byte(longest))}
}

func shortest(clues [][]byte) int {
	if clues == nil {
		return 0
	}
	return len(slices.MinFunc(clues, func(a, b []byte) int { return len(a) - len(b) }))
}

func (d *Document) inLowerCase() []byte {
	if d.lowered == nil {
		d.lowered = lowerASCII(d.body)
	}
	return d.lowered
}

// lowerASCII returns a copy in which only A to Z are changed.
func lowerASCII(text []byte) []byte {
	lowered := bytes.Clone(text)
	for i, c := range lowered {
		if 'A' <= c && c <= 'Z' {
			lowered[i] = c - 'A' + 'a'
		}
	}
	return lowered
}
