package blog

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// A SitemapKind is what a blog's sitemaps say of its changes. All are an index, with a file for each section.
type SitemapKind int

// Honest and DatesOnly tell of each edit.
const (
	Honest SitemapKind = iota
	DatesOnly
	Missing
	Frozen
	AlwaysToday
)

func (b *Blog) sitemap(origin, path string) string {
	var file strings.Builder
	entry := func(element, path string, modified time.Time) {
		fmt.Fprintf(&file, "<%s><loc>%s%s</loc><lastmod>%s</lastmod></%[1]s>", element, origin, path, b.lastMod(modified))
	}
	if path == "/sitemap.xml" {
		for _, name := range append([]string{"pages"}, Sections...) {
			entry("sitemap", "/sitemap-"+name+".xml", b.launched)
		}
		return "<sitemapindex>" + file.String() + "</sitemapindex>"
	}
	if section := strings.TrimSuffix(strings.TrimPrefix(path, "/sitemap-"), ".xml"); section != "pages" {
		entry("url", "/"+section+"/", b.listings[section])
		for _, post := range b.postsIn(section) {
			entry("url", post.Path, post.modified)
		}
	} else {
		for _, path := range append(legalPaths(), "/") {
			entry("url", path, b.launched)
		}
	}
	return "<urlset>" + file.String() + "</urlset>"
}

func (b *Blog) lastMod(modified time.Time) string {
	switch b.Sitemap {
	case DatesOnly:
		return modified.Format(time.DateOnly)
	case Frozen:
		return b.launched.Format(time.RFC3339)
	case AlwaysToday:
		return b.Now.Format(time.DateOnly)
	default:
		return modified.Format(time.RFC3339)
	}
}

func (b *Blog) feed(origin string) string {
	const entries = 25
	posts := slices.DeleteFunc(slices.Clone(b.Posts), func(post *Post) bool { return post.Deleted })
	slices.SortStableFunc(posts, func(a, b *Post) int { return b.modified.Compare(a.modified) })
	var file strings.Builder
	for _, post := range posts[:min(len(posts), entries)] {
		fmt.Fprintf(&file, `<entry><link href="%s%s"/><updated>%s</updated></entry>`, origin, post.Path, post.modified.Format(time.RFC3339))
	}
	return "<feed>" + file.String() + "</feed>"
}
