package pagefacts

import (
	"slices"

	"github.com/cespare/xxhash/v2"
)

// A Gist hashes text without the numbers that merely repeat its URL's, or are
// next to them. The empty calendars of two years then have the same gist, while
// two pages of a list of numbered items do not.
type Gist struct {
	own    []int
	digest *xxhash.Digest
}

// NewGist starts a gist for the page with the given path and query.
func NewGist(target string) *Gist {
	g := &Gist{digest: xxhash.New()}
	eachNumber([]byte(target), func([]byte) {}, func(n int, _ []byte) { g.own = append(g.own, n) })
	g.own = g.own[:min(len(g.own), 8)]
	return g
}

// Add adds text without the page's own numbers.
func (g *Gist) Add(text []byte) {
	eachNumber(text, g.AddExactly, func(n int, digits []byte) {
		if !slices.ContainsFunc(g.own, func(own int) bool { return own-1 <= n && n <= own+1 }) {
			g.AddExactly(digits)
		}
	})
}

// AddExactly adds text with all its numbers.
func (g *Gist) AddExactly(text []byte) { _, _ = g.digest.Write(text) }

// Sum is never 0.
func (g *Gist) Sum() uint64 { return g.digest.Sum64() | 1 }

func eachNumber(text []byte, between func([]byte), number func(value int, digits []byte)) {
	isDigit := func(c byte) bool { return c-'0' <= 9 }
	for {
		start := slices.IndexFunc(text, isDigit)
		if start < 0 {
			between(text)
			return
		}
		end, value := start, 0
		for ; end < len(text) && isDigit(text[end]); end++ {
			value = value*10 + int(text[end]-'0') // may wrap, and then matches nothing
		}
		between(text[:start])
		number(value, text[start:end])
		text = text[end:]
	}
}
