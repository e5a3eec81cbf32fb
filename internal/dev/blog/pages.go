package blog

import (
	"fmt"
	"slices"
	"strings"
)

const postsPerListing = 50

// page returns "" if there is none at the path.
func (b *Blog) page(path string) string {
	section := sectionOf(path)
	post := b.byPath[path]
	switch {
	case path == "/":
		return b.home()
	case slices.Contains(legalPaths(), path):
		return layOut("legal", path, "", "<p>The small print.")
	case post != nil && !post.Deleted:
		return post.markup()
	case path == "/"+section+"/" && slices.Contains(Sections, section):
		return b.listing(path, 1)
	}
	var number int
	if _, err := fmt.Sscanf(path, "/"+section+"/page/%d", &number); err != nil {
		return ""
	}
	return b.listing(path, number)
}

func legalPaths() (paths []string) {
	for i := range LegalPages {
		paths = append(paths, fmt.Sprintf("/legal/%c", 'a'+i))
	}
	return paths
}

func layOut(layout, path, head, main string) string {
	const page = `<!doctype html><html lang=en><head><title>The page at %[2]s</title><meta name=viewport content="width=device-width">` +
		`<link rel=stylesheet href=/style.css>%[3]s</head><body class=%[1]s><nav>%[5]s</nav>` +
		`<main><h1>About %[2]s</h1>%[4]s</main><footer></footer></body></html>`
	nav := link("/")
	for _, section := range Sections {
		nav += link("/" + section + "/")
	}
	return fmt.Sprintf(page, layout, path, head, main, nav)
}

func link(path string) string { return fmt.Sprintf(`<a href="%s">%[1]s</a> `, path) }

func (b *Blog) home() string {
	head := ""
	if b.HasFeed {
		head = `<link rel=alternate type="application/atom+xml" href=/feed>`
	}
	main := "<p>Welcome. " + link("/old")
	for _, path := range legalPaths() {
		main += link(path)
	}
	return layOut("home", "/", head, main)
}

func (p *Post) markup() string {
	// Words that no other post has, or the section would look like a crawl trap.
	words := strings.Map(func(r rune) rune { return 'a' + r%26 }, p.Path)
	main := fmt.Sprintf("<p>This is version %d of the story of %s and of %[2]s's friends.%s", p.Version, words, p.Body)
	if strings.HasSuffix(p.Path, "0") {
		main += fmt.Sprintf(`<img alt=picture src="/images%s.png">`, p.Path)
	}
	return layOut(sectionOf(p.Path), p.Path, p.Head, main)
}

func (b *Blog) postsIn(section string) (posts []*Post) {
	for _, post := range slices.Backward(b.Posts) {
		if !post.Deleted && sectionOf(post.Path) == section {
			posts = append(posts, post)
		}
	}
	return posts
}

func (b *Blog) listing(path string, number int) string {
	section := sectionOf(path)
	posts := b.postsIn(section)
	first := (number - 1) * postsPerListing
	if first < 0 || first >= len(posts) {
		return ""
	}
	var main strings.Builder
	for _, post := range posts[first:min(first+postsPerListing, len(posts))] {
		fmt.Fprintf(&main, "<h2>%s</h2><p>A story that is worth reading, which you find at %s.</p>", link(post.Path), post.Path)
	}
	if first+postsPerListing < len(posts) {
		main.WriteString(link(fmt.Sprintf("/%s/page/%d", section, number+1)))
	}
	return layOut("listing", path, "", main.String())
}
