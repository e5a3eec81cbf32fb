package pagefacts

import (
	"slices"

	"github.com/zeebo/xxh3"
)

// A Gist hashes text without the numbers that merely repeat those in the URLs
// of its series, or are next to them. The empty calendars of two years then have the same gist, while
// two pages of a list of numbered items do not.
type Gist struct {
	own    []int
	digest *xxh3.Hasher
}

// NewGist starts a gist, given the path and query of the page and of the others in its series that it links to.
func NewGist(targets []string) *Gist {
	const maxNumbers = 64
	g := &Gist{digest: xxh3.New()}
	for i := 0; i < len(targets) && len(g.own) < maxNumbers; i++ {
		eachNumber([]byte(targets[i]), func([]byte) {}, func(n int, _ []byte) {
			if len(g.own) < maxNumbers && !slices.Contains(g.own, n) {
				g.own = append(g.own, n)
			}
		})
	}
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
