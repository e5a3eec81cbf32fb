package crawler

import (
	"regexp"
	"slices"

	"github.com/politely/politely/internal/pagefacts"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

var looksDated = regexp.MustCompile(`(?i)year|month|date|calendar|\d{4}[-/]\d\d?\b`)

// gistOf sums up what a page of a numbered series offers besides the next
// number: its text, and its links to anything else. It is 0 for other pages.
func gistOf(url string, document *pagefacts.Document, links []storage.Link) uint64 {
	inSeries := func(link storage.Link) bool { return weburl.SameButForNumbers(link.URL, url) }
	if !slices.ContainsFunc(links, func(link storage.Link) bool { return link.URL != url && inSeries(link) }) {
		return 0
	}
	target := weburl.Target(url)
	gist := pagefacts.NewGist(target)
	gist.Add([]byte(document.Facts.Title))
	gist.Add(document.Text)
	// The days that a month links to are as empty as the month; the items of a list are not.
	addLink := gist.AddExactly
	if looksDated.MatchString(target) {
		addLink = gist.Add
	}
	for _, link := range links {
		if !inSeries(link) {
			addLink([]byte(link.URL))
		}
	}
	return gist.Sum()
}
