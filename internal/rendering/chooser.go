package rendering

import (
	"regexp"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

const (
	thinWords = 25 // of main text
	// A group is left alone after this many of its pages have gained nothing.
	samplesIfThin, samplesIfFull = 5, 2
	// Of the pages that look full, one in this many may be a sample.
	pagesPerSample = 25
	maxGroups      = 10_000
)

// emptyMount matches the element that frameworks build a page in, if the server has put nothing there.
var emptyMount = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<(?:app-root[^>]*|main[^>]*|div[^>]* id=["']?(?:root|app|__next|__nuxt|___gatsby)(?:["' ][^>]*)?)>\s*</`)
})

// A chooser picks the pages that need a browser. Pages that load the same scripts
// behave alike, so a few of each such group are tried, and the rest follow their example.
// A nil chooser picks every page.
type chooser struct {
	mu            sync.Mutex // guards all below, and every group
	groups        map[groupKey]*group
	full, sampled int // pages that look full, and those of them that were tried
}

type groupKey struct {
	scripts uint64
	thin    bool
}

type group struct {
	tried  int
	gained bool // one of its pages has
}

// A choice is the decision on one page.
type choice struct {
	render bool
	// certain says that the rendered page counts even if it has gained nothing.
	certain bool
	thin    bool
	group   *group
}

func newChooser() *chooser { return &chooser{groups: map[groupKey]*group{}} }

func (c *chooser) choose(request *scheduler.Request, served *scheduler.Response, source []byte) choice {
	html := served.Page.HTML
	if c == nil {
		return choice{render: true, certain: true}
	}
	if html.Scripts == 0 {
		return choice{}
	}
	if html.MayBeShell() || request.WasRendered {
		return choice{render: true, certain: true}
	}
	key := groupKey{scripts: scriptsHash(request.PageURL(), served.Links), thin: html.MainWords < thinWords || emptyMount().Match(source)}

	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.groups) >= maxGroups {
		clear(c.groups)
	}
	if c.groups[key] == nil {
		c.groups[key] = new(group)
	}
	g := c.groups[key]
	return choice{render: g.gained || c.takeSample(g, key.thin), thin: key.thin, group: g}
}

func (c *chooser) takeSample(g *group, thin bool) bool {
	if thin {
		g.tried++
		return g.tried <= samplesIfThin
	}
	c.full++
	if g.tried >= samplesIfFull || c.sampled >= samplesIfFull+c.full/pagesPerSample {
		return false
	}
	g.tried++
	c.sampled++
	return true
}

func scriptsHash(pageURL string, links []storage.Link) uint64 {
	hash := xxh3.HashString(weburl.Origin(pageURL))
	for _, link := range links {
		if link.Kind == storage.LinkScript {
			hash = xxh3.HashStringSeed(route(link.URL), hash)
		}
	}
	return hash
}

// keeps reports whether the rendered page replaces the served one. A sample that has
// gained nothing does not, so that what is stored does not depend on which pages were tried.
func (c *chooser) keeps(choice choice, served, rendered *scheduler.Response) bool {
	if choice.certain {
		return true
	}
	if !hasGained(served, rendered, choice.thin) {
		return choice.thin && rendered.Page.PartlyRendered()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	choice.group.gained = true
	return true
}

// hasGained tells content from the menus and notices that scripts add to a page that was whole.
func hasGained(served, rendered *scheduler.Response, thin bool) bool {
	before, after := served.Page.HTML, rendered.Page.HTML
	if after == nil {
		return false
	}
	redirects := slices.ContainsFunc(rendered.Links, isRefresh) && !slices.ContainsFunc(served.Links, isRefresh)
	gainsHeading := before.Heading == "" && after.Heading != ""
	answersOtherwise := valuesDiffer(before.Extracted, after.Extracted) || valuesDiffer(before.Tested, after.Tested)
	if redirects || gainsHeading || answersOtherwise || len(rendered.Page.Rendering.Differences) > 0 {
		return true
	}
	words := after.MainWords - before.MainWords
	links := newLinks(served.Links, rendered.Links)
	if thin {
		return words > 0 || links > 0
	}
	const manyLinks, shareOfWords = 3, 4
	return words >= max(thinWords, before.MainWords/shareOfWords) || links >= manyLinks
}

// valuesDiffer compares what the user's expressions find in two versions of a page.
func valuesDiffer(served, rendered []facts.Extracted) bool {
	return !slices.EqualFunc(served, rendered, func(a, b facts.Extracted) bool { return slices.Equal(a.Values, b.Values) })
}

// newLinks counts the pages that only the rendered page leads to.
func newLinks(served, rendered []storage.Link) (count int) {
	known := map[string]bool{}
	for _, link := range served {
		known[weburl.Key(link.URL)] = true
	}
	for _, link := range rendered {
		key := weburl.Key(link.URL)
		if link.Kind == storage.LinkAnchor && link.Fragment == "" && !known[key] {
			known[key] = true
			count++
		}
	}
	return count
}
