package pipeline_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	simPages    = 14
	stablePages = 5 // the start page and those in its menu, which are never deleted
)

// A simPage is what the site's owner has made of one path.
type simPage struct {
	exists, moved, closed     bool
	noindex, untitled, listed bool
	version, edits            int
	links                     []int
}

func (p *simPage) serves() bool { return p.exists && !p.moved && !p.closed }

func (p *simPage) isMissing() bool { return !p.exists && !p.moved && !p.closed }

// An outage is a way for the whole site to be unlike itself.
type outage string

const (
	noOutage    outage = ""
	allMissing  outage = "404"
	maintenance outage = "maintenance"
	defaultHost outage = "default host"
	redirected  outage = "redirect"
	disallowed  outage = "disallow"
	walled      outage = "403"
	down        outage = "500"
)

// weather is what befalls the site for one start.
type weather struct {
	outage   outage
	outageAt int         // the requests that are served before it begins
	troubled map[int]int // a status for some pages
	stopAt   int         // the request at which stop is called
	stop     func()
}

// A simSite is a small site that is edited at random.
type simSite struct {
	mu          sync.Mutex // guards all below
	pages       [simPages]simPage
	validators  bool
	hasLastMods bool
	weather     weather
	requests    int
}

func pathOf(page int) string {
	if page == 0 {
		return "/"
	}
	return fmt.Sprint("/p", page)
}

func newSimSite(random *rand.Rand) *simSite {
	s := &simSite{validators: random.IntN(3) > 0}
	for i := range s.pages {
		s.pages[i] = simPage{exists: i < 10, listed: random.IntN(4) == 0, links: []int{random.IntN(10)}}
	}
	return s
}

// edit makes one change, and describes it.
func (s *simSite) edit(random *rand.Rand) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := random.IntN(simPages)
	page := &s.pages[at]
	page.edits++
	kind := random.IntN(12)
	if at < stablePages {
		kind %= 5
	}
	switch kind {
	case 0:
		page.version++
	case 1, 2:
		page.links = append(page.links, random.IntN(simPages))
		page.links = page.links[max(len(page.links)-3, 0):]
	case 3:
		page.links = page.links[min(1, len(page.links)):]
	case 4:
		page.untitled = !page.untitled
	case 5, 6:
		page.exists = !page.exists
	case 7:
		s.deleteWithLinks(at)
	case 8:
		page.noindex = !page.noindex
	case 9:
		page.listed = !page.listed
	case 10:
		page.moved = !page.moved && random.IntN(2) == 0
	default:
		page.closed = !page.closed && random.IntN(2) == 0
	}
	return fmt.Sprintf("%s is now %+v", pathOf(at), *page)
}

func (s *simSite) deleteWithLinks(gone int) {
	s.pages[gone].exists = false
	s.pages[gone].listed = false
	for i := range s.pages {
		s.pages[i].links = slices.DeleteFunc(s.pages[i].links, func(link int) bool { return link == gone })
	}
}

func (s *simSite) setWeather(w weather) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.weather = w
	s.requests = 0
}

func (s *simSite) linksOf(page int) []int {
	if page == 0 {
		return append([]int{1, 2, 3, 4}, s.pages[0].links...)
	}
	return s.pages[page].links
}

func (s *simSite) text(page int) string {
	return fmt.Sprintf("This is version %d of the page at %s.", s.pages[page].version, pathOf(page))
}

// truth is what a perfect observer would say of the site, by path.
type truth struct {
	present, reached, linkedTo, missing, untitled paths
}

type paths map[string]bool

func (s *simSite) truth() truth {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := truth{present: paths{}, reached: paths{}, linkedTo: paths{}, missing: paths{}, untitled: paths{}}
	reached := []int{0}
	for i, page := range s.pages {
		t.missing[pathOf(i)] = page.isMissing()
		t.untitled[pathOf(i)] = page.serves() && !page.noindex && page.untitled
		if page.listed {
			reached = append(reached, i)
		}
	}
	for next := 0; next < len(reached); next++ {
		at := reached[next]
		page := &s.pages[at]
		t.reached[pathOf(at)] = true
		if !page.serves() {
			continue
		}
		t.present[pathOf(at)] = !page.noindex
		for _, link := range s.linksOf(at) {
			t.linkedTo[pathOf(link)] = true
			if !slices.Contains(reached, link) {
				reached = append(reached, link)
			}
		}
	}
	return t
}

func (s *simSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	if s.requests == s.weather.stopAt {
		s.weather.stop()
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	switch {
	case r.URL.Path == "/robots.txt":
		s.serveRobots(w)
	case s.weather.outage != noOutage && s.requests > s.weather.outageAt:
		s.serveOutage(w, r)
	case r.URL.Path == "/sitemap.xml":
		s.serveSitemap(w, r)
	default:
		s.servePage(w, r)
	}
}

func (s *simSite) serveRobots(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/plain")
	rules := "User-agent: *\nDisallow: /private\n"
	for i, page := range s.pages {
		if page.closed {
			rules += "Disallow: " + pathOf(i) + "$\n"
		}
	}
	if s.weather.outage == disallowed {
		rules += "Disallow: /\n"
	}
	_, _ = fmt.Fprint(w, rules)
}

func (s *simSite) serveOutage(w http.ResponseWriter, r *http.Request) {
	switch kind := s.weather.outage; {
	case kind == maintenance || kind == redirected && r.URL.Path == "/sorry":
		_, _ = fmt.Fprintf(w, "<title>Back soon</title><h1>Back soon</h1><p>Your request is number %d.", s.requests)
	case kind == redirected:
		http.Redirect(w, r, "/sorry?from="+r.URL.Path, http.StatusFound)
	case kind == defaultHost && r.URL.Path == "/":
		_, _ = fmt.Fprint(w, "<title>It works</title><h1>It works</h1>")
	case kind == walled:
		w.WriteHeader(http.StatusForbidden)
	case kind == down:
		w.WriteHeader(http.StatusInternalServerError)
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

func (s *simSite) serveSitemap(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/xml")
	var entries strings.Builder
	for i, page := range s.pages {
		if !page.listed && i > 0 {
			continue
		}
		fmt.Fprintf(&entries, "<url><loc>http://%s%s</loc>", r.Host, pathOf(i))
		if s.hasLastMods {
			fmt.Fprintf(&entries, "<lastmod>%s</lastmod>", time.Unix(1e9+int64(page.edits), 0).Format(time.RFC3339))
		}
		entries.WriteString("</url>")
	}
	s.serveBody(w, r, "<urlset>"+entries.String()+"</urlset>")
}

func (s *simSite) servePage(w http.ResponseWriter, r *http.Request) {
	var at int
	_, _ = fmt.Sscanf(r.URL.Path, "/p%d", &at) // the start page has no number
	page := &s.pages[at]
	switch status := s.weather.troubled[at]; {
	case status == http.StatusFound:
		http.Redirect(w, r, "/", status)
	case status != 0:
		w.WriteHeader(status)
	case page.moved:
		http.Redirect(w, r, "/", http.StatusMovedPermanently)
	case !page.exists:
		w.WriteHeader(http.StatusNotFound)
	default:
		s.serveBody(w, r, s.markup(at))
	}
}

func (s *simSite) markup(at int) string {
	var markup strings.Builder
	if !s.pages[at].untitled {
		fmt.Fprintf(&markup, "<title>Page %s</title>", pathOf(at))
	}
	if s.pages[at].noindex {
		markup.WriteString(`<meta name="robots" content="noindex">`)
	}
	fmt.Fprintf(&markup, "<main><p>%s</p></main><nav>", s.text(at))
	for _, link := range s.linksOf(at) {
		fmt.Fprintf(&markup, `<a href="%s">on</a> `, pathOf(link))
	}
	return markup.String()
}

func (s *simSite) serveBody(w http.ResponseWriter, r *http.Request, body string) {
	if s.validators {
		tag := fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(body)))
		w.Header().Set("ETag", tag)
		if r.Header.Get("If-None-Match") == tag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
	}
	_, _ = fmt.Fprint(w, body)
}
