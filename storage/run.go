package storage

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"
)

// A Site is what is crawled. It keys the lock and decides which run is resumed.
type Site struct {
	URLs     []string `json:"urls"` // canonical
	Include  []string `json:"include,omitempty"`
	Exclude  []string `json:"exclude,omitempty"`
	MaxDepth *int     `json:"max_depth,omitempty"`
	// Name tells apart crawls of the same URLs that must not share runs.
	Name string `json:"name,omitempty"`
}

// Key identifies the site, whatever the order of its URLs and patterns.
func (s Site) Key() string {
	hash := sha256.New()
	for _, list := range [][]string{s.URLs, s.Include, s.Exclude} {
		for _, item := range slices.Compact(slices.Sorted(slices.Values(list))) {
			_, _ = fmt.Fprintf(hash, "%d:%s", len(item), item)
		}
		_, _ = fmt.Fprint(hash, ";")
	}
	if s.MaxDepth != nil {
		_, _ = fmt.Fprint(hash, *s.MaxDepth)
	}
	if s.Name != "" {
		_, _ = fmt.Fprint(hash, ";", s.Name)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:6])
}

// A State is how far a run has come.
type State string

// Only an interrupted run is resumed.
const (
	StateRunning     State = "running"
	StateInterrupted State = "interrupted"
	StateComplete    State = "complete"
	StatePartial     State = "partial"
	StateFailed      State = "failed"
	// StateUnreadable is never stored. It describes a run that cannot be opened.
	StateUnreadable State = "unreadable"
)

// NoteAbandoned is the note of a run that failed only in that a fresh one replaced it.
const NoteAbandoned = "abandoned for a fresh run"

// Finished reports whether a run in this state will never change again.
func (s State) Finished() bool { return s == StateComplete || s == StatePartial || s == StateFailed }

// A Run is one crawl of a site, however often it was resumed.
type Run struct {
	ID      string    `json:"id"`
	Site    Site      `json:"site"`
	State   State     `json:"state"`
	Note    string    `json:"note,omitempty"`
	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
	// Baseline is the ID of the site's last complete run before this one, if there was any.
	Baseline string `json:"baseline,omitempty"`
	// Starts counts the times that work on the run began: 1, and one for each resume.
	Starts int    `json:"starts"`
	Terms  Terms  `json:"terms"`
	Counts Counts `json:"counts"`
	// Cursor is that of the latest result.
	Cursor Cursor `json:"cursor"`
	// NotBefore is the latest NotBefore of any host.
	NotBefore time.Time `json:"not_before,omitzero"`
	// Crashed says that the last process on this site died without recording its last requests.
	Crashed bool `json:"-"`
	// Joined says that another process started the work, and set the terms.
	Joined bool `json:"-"`
	// Tally is set by [Store.Runs] for a run that has been audited.
	Tally *Tally `json:"-"`
}

// Terms say how a run is crawled. Each start sets them anew.
type Terms struct {
	UserAgent string        `json:"user_agent"`
	Delay     time.Duration `json:"delay"` // least gap between requests to one host
	// OwnDelay is the least gap between this run's own requests to a host. Unlike Delay, it holds up no other run.
	OwnDelay time.Duration `json:"own_delay,omitempty"`
	PerHost  int           `json:"per_host"`           // requests in flight to one host
	MaxRate  float64       `json:"max_rate,omitempty"` // requests per second overall; 0 for no limit
	MaxWait  time.Duration `json:"max_wait"`           // a host that asks for a longer wait is set aside
	Timeout  time.Duration `json:"timeout"`            // for one whole request
	MaxPages int           `json:"max_pages,omitempty"`

	CheckAssets   bool `json:"check_assets,omitempty"`
	CheckExternal bool `json:"check_external,omitempty"`
	Full          bool `json:"full,omitempty"` // no request is conditional

	// For workers: the names of the user's headers, and which private addresses may be reached.
	HeaderNames       []string `json:"header_names,omitempty"`
	AllowPrivate      bool     `json:"allow_private,omitempty"`
	AllowPrivateStart bool     `json:"allow_private_start,omitempty"`
	// Solo keeps other processes out, as they lack this one's callbacks.
	Solo bool `json:"solo,omitempty"`

	// Delivered says that a program has accepted each stored page, and KeepText that each has its text.
	Delivered bool `json:"delivered,omitempty"`
	KeepText  bool `json:"keep_text,omitempty"`
}

// Covers reports whether a page that was crawled on these terms need not be fetched again for the others.
func (t Terms) Covers(other Terms) bool {
	return (t.Delivered || !other.Delivered) && (t.KeepText || !other.KeepText)
}

// Counts sums up a run. Queued and the four outcomes count pages and assets in scope, each once.
type Counts struct {
	Queued     int `json:"queued"`
	Fetched    int `json:"fetched"`
	Disallowed int `json:"disallowed"`
	Failed     int `json:"failed"`
	Skipped    int `json:"skipped"`

	// SkippedFor splits Skipped by [Reason].
	SkippedFor [reasonCount]int `json:"skipped_for"`

	PagesRequested int `json:"pages_requested"` // fetched or failed, assets aside
	PagesOK        int `json:"pages_ok"`        // of those, the ones that answered 2xx
	// Unchecked counts the URLs outside the scope that were left alone.
	Unchecked int `json:"unchecked"`
	// SitemapsCut counts the sitemaps that max-pages left unread.
	SitemapsCut int `json:"sitemaps_cut,omitempty"`
	// URLs counts every record, and so is the highest ID.
	URLs int `json:"urls"`
}

// add counts an entry in (n = 1) or out (n = -1).
func (c *Counts) add(e *Entry, n int) {
	c.URLs += n
	outcome, reason := e.standing()
	switch {
	case e.Role == RoleSitemap:
		if reason == ReasonMaxPages && !e.Queued() {
			c.SitemapsCut += n
		}
	case !e.InScope():
		if e.External && e.Role == RoleNone {
			c.Unchecked += n
		}
	case e.Queued():
		c.Queued += n
	case outcome == Fetched:
		c.Fetched += n
	case outcome == Disallowed:
		c.Disallowed += n
	case outcome == Failed:
		c.Failed += n
	default:
		c.Skipped += n
		c.SkippedFor[reason] += n
	}
	if e.Role == RolePage && !e.Queued() && (outcome == Fetched || outcome == Failed) {
		c.PagesRequested += n
		if outcome == Fetched && e.Status/100 == 2 {
			c.PagesOK += n
		}
	}
}
