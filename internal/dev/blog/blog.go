// Package blog is a site that is edited between runs, for the tests and the simulation of revisit-every.
package blog

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"
)

// Sections are the folders of the posts. Each has a layout of its own, and a listing with later pages that no sitemap names.
var Sections = []string{"news", "docs", "shop"}

// LegalPages is the size of the one small template, whose pages are /legal/a, /legal/b and so on.
const LegalPages = 5

// A Post is what the owner has made of one page.
type Post struct {
	Path    string
	Version int
	Deleted bool
	// Head and Body are further markup.
	Head, Body string
	modified   time.Time
}

// A Blog is a handler. Its fields may be changed while it serves no request.
type Blog struct {
	Sitemap SitemapKind
	// HasFeed gives the home page a feed of the posts that were last edited.
	HasFeed bool
	Robots  string
	// Now is the site's own clock.
	Now   time.Time
	Posts []*Post
	// Before, if not nil, sees each request first, and reports whether it has answered.
	Before func(http.ResponseWriter, *http.Request) bool
	// Decorate, if not nil, may change each page's markup.
	Decorate func(path, page string) string

	launched time.Time
	byPath   map[string]*Post
	listings map[string]time.Time // when each section last gained or lost a post

	mu    sync.Mutex // guards asked
	asked []string
}

// New returns a blog with an honest sitemap.
func New(posts int) *Blog {
	launched := time.Date(2020, time.March, 1, 9, 30, 0, 0, time.UTC)
	b := &Blog{Now: launched, launched: launched, byPath: map[string]*Post{}, listings: map[string]time.Time{}}
	for range posts {
		b.Publish()
	}
	return b
}

// Publish adds a post at the top of its section's listing.
func (b *Blog) Publish() *Post {
	section := Sections[len(b.Posts)%len(Sections)]
	post := &Post{Path: fmt.Sprintf("/%s/post-%d", section, len(b.Posts)), modified: b.Now}
	b.Posts = append(b.Posts, post)
	b.byPath[post.Path] = post
	b.listings[section] = b.Now
	return post
}

// Edit changes a post's text, and its lastmod. To change one silently, set its fields.
func (b *Blog) Edit(post *Post) {
	post.Version++
	post.modified = b.Now
}

// Delete takes a post out of the site, its listing and the sitemap.
func (b *Blog) Delete(post *Post) {
	post.Deleted = true
	b.listings[sectionOf(post.Path)] = b.Now
}

func sectionOf(path string) string {
	section, _, _ := strings.Cut(path[1:], "/")
	return section
}

// TakeLog returns the paths that were asked for since it was last called.
func (b *Blog) TakeLog() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	asked := b.asked
	b.asked = nil
	return asked
}

func (b *Blog) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	path := r.URL.Path
	b.mu.Lock()
	b.asked = append(b.asked, path)
	b.mu.Unlock()
	if b.Before != nil && b.Before(w, r) {
		return
	}
	if path == "/old" {
		http.Redirect(w, r, "/legal/a", http.StatusMovedPermanently)
		return
	}
	contentType, body := b.file("http://"+r.Host, path)
	if contentType == "" {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", contentType)
	http.ServeContent(w, r, "", time.Time{}, strings.NewReader(body))
}

// file returns no content type if there is none at the path.
func (b *Blog) file(origin, path string) (contentType, body string) {
	switch {
	case path == "/robots.txt":
		return "text/plain", b.Robots
	case path == "/style.css":
		return "text/css", "body { margin: 0 }"
	case strings.HasPrefix(path, "/images/"):
		return "image/png", "picture"
	case path == "/feed":
		return "application/atom+xml", b.feed(origin)
	case strings.HasPrefix(path, "/sitemap") && b.Sitemap != Missing:
		return "application/xml", b.sitemap(origin, path)
	}
	page := b.page(path)
	if page == "" {
		return "", ""
	}
	if b.Decorate != nil {
		page = b.Decorate(path, page)
	}
	return "text/html; charset=utf-8", page
}
