package storage

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"
)

// A Record is all that a run knows about one URL, but for its links.
type Record struct {
	ID  ID
	URL string
	Claim
	Page
}

// IsAsset reports whether a URL in scope is only a part of pages, and no page.
func (r *Record) IsAsset() bool { return r.Role == RoleAsset || r.Reason == ReasonAssetsOff }

// A Page holds observed facts and never findings, so that audit rules can change without a new crawl.
type Page struct {
	Outcome    Outcome
	Reason     Reason
	Detail     string // the reason in full
	RobotsLine int    // of the blocking rule

	Status       int
	ContentType  string // the media type, in lower case
	RedirectTo   string
	FetchedAt    time.Time
	FirstByte    time.Duration // from sending the request
	Size         int64         // of the decoded body or, if that was not read, as declared
	Truncated    bool          // only the start of the body, or of its links, was read
	NotModified  bool          // carried over from an earlier run after a 304
	ETag         string
	LastModified string

	Canonical  string // the first; all are among the links
	Directives []Directive
	// Content-Signal and Content-Usage lines: of the response, and of robots.txt for this crawler.
	HeaderSignals, RobotsSignals []string

	// LastGood is what an earlier run found, if this one's result is not [Page.Conclusive].
	LastGood *Page

	Extractor int      // the version of the code that read the response
	HTML      *HTML    // if the body was read as HTML
	Sitemap   *Sitemap // if the body was read as a sitemap
}

// OK reports whether the page was fetched with a 2xx status.
func (p *Page) OK() bool { return p.Outcome == Fetched && p.Status/100 == 2 }

// Conclusive reports whether the result proves that the page is there, or gone.
// A failure, a refusal or a temporary redirect proves neither.
func (p *Page) Conclusive() bool {
	moved := p.RedirectTo != "" && (p.Status == 301 || p.Status == 308)
	return p.Outcome == Disallowed || p.OK() || p.Outcome == Fetched && (p.Status == 404 || p.Status == 410 || moved)
}

// Known returns LastGood if there is one, and else the page itself.
func (p *Page) Known() *Page {
	if p.LastGood != nil {
		return p.LastGood
	}
	return p
}

// MayBeHTML reports whether the content type is HTML, XHTML or unknown.
func (p *Page) MayBeHTML() bool {
	return p.ContentType == "text/html" || p.ContentType == "application/xhtml+xml" || p.ContentType == ""
}

// Cause says in a few words why a page is not OK.
func (p *Page) Cause() string {
	switch {
	case p.Detail != "":
		return p.Reason.String() + ": " + p.Detail
	case p.Status != 0:
		return "HTTP " + strconv.Itoa(p.Status)
	default:
		return p.Reason.String()
	}
}

// HTML holds the facts found in a page's markup.
type HTML struct {
	Title        string
	Titles       int
	Description  string
	Heading      string // the first h1 that has text
	Lang         string
	HasViewport  bool
	Words        int
	TextHash     uint64 // of the visible text
	Gist         uint64 // of a deep page in a numbered series, for finding crawl traps; otherwise 0
	Scripts      int
	BadCanonical string // a canonical link that is no web URL, as written
	JSONLDError  string // why the first broken JSON-LD block does not parse
	Anchors      Anchors
	Text         string // the main text, if the run's [Terms] keep it
}

// TextAndTitleHash is equal for pages that a visitor could not tell apart.
func (h *HTML) TextAndTitleHash() uint64 {
	const odd = 0x9E3779B97F4A7C15 // so that a title that is the whole text does not cancel it
	return h.TextHash*odd + xxh3.HashString(h.Title)
}

// Sitemap holds the facts found in a sitemap file. Its entries are its links.
type Sitemap struct {
	Format  string
	Entries int
	Problem string // why it could not be read to the end
}

// A Directive is one word of a robots meta tag or an X-Robots-Tag header, in lower case.
type Directive struct {
	Agent    string // "" for all
	Value    string
	InHeader bool
}

// Says reports whether the page gives agent the directive "noindex" or "nofollow".
func (p *Page) Says(agent, directive string) bool {
	return slices.ContainsFunc(p.Directives, func(d Directive) bool {
		return (d.Value == directive || d.Value == "none") && (d.Agent == "" || strings.EqualFold(d.Agent, agent))
	})
}

// Restrictions returns, in order, what the page forbids agent to do. "none" counts as noindex and nofollow.
func (p *Page) Restrictions(agent string) (words []string) {
	for _, d := range p.Directives {
		switch {
		case d.Agent != "" && !strings.EqualFold(d.Agent, agent) || d.Value == "index" || d.Value == "follow" || d.Value == "all":
		case d.Value == "none":
			words = append(words, "noindex", "nofollow")
		default:
			words = append(words, d.Value)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// A Link is a reference from a page or a sitemap to a URL.
type Link struct {
	URL      string
	To       ID // set by the store
	Kind     LinkKind
	Nofollow bool
	NoAlt    bool // an img with no alt attribute
	// Text is the anchor or alt text; the language of an hreflang link; the lastmod of a sitemap entry.
	Text     string
	Fragment string // as written, without the "#"
}

// An Edge is a link reduced to numbers.
type Edge struct {
	From, To ID
	Kind     LinkKind
}

// A LinkKind is the way in which a link refers to its target.
type LinkKind uint8

// The numbers are stored: add new values at the end.
const (
	LinkAnchor LinkKind = iota
	LinkFrame
	LinkRedirect
	LinkRefresh // by a meta tag or a Refresh header
	LinkCanonical
	LinkHreflang // in a sitemap, it belongs to the entry before it
	LinkRelated  // rel=next, rel=help and the like
	LinkImage
	LinkScript
	LinkStyleSheet
	LinkMedia // icons, fonts, audio, video and embedded objects
	LinkForm
	LinkListed  // a page in a sitemap
	LinkSitemap // a sitemap in an index
	LinkVisited // found by a program's callback
)

func (k LinkKind) String() string {
	return [...]string{
		"anchor", "frame", "redirect", "refresh", "canonical", "hreflang", "related",
		"image", "script", "stylesheet", "media", "form", "listed", "sitemap", "visited",
	}[k]
}

// IsClick reports whether following the link costs a click.
func (k LinkKind) IsClick() bool { return k == LinkAnchor || k == LinkFrame || k == LinkVisited }

// IsRedirect reports whether a browser follows the link by itself.
func (k LinkKind) IsRedirect() bool { return k == LinkRedirect || k == LinkRefresh }

// IsAsset reports whether a browser loads the target as a part of the page.
func (k LinkKind) IsAsset() bool { return LinkImage <= k && k <= LinkMedia }
