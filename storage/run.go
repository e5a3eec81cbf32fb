package storage

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/internal/weburl"
)

// A Site is what is crawled. It keys the lock and decides which run is resumed.
type Site struct {
	URLs     []string `json:"urls"` // canonical
	Include  []string `json:"include,omitempty"`
	Exclude  []string `json:"exclude,omitempty"`
	MaxDepth *int     `json:"max_depth,omitempty"`
	// Name tells apart crawls of the same URLs that must not share runs.
	Name string `json:"name,omitempty"`
	// List is set if the run checks a list of URLs and is no crawl. It identifies the list, and URLs are its origins.
	List string `json:"list,omitempty"`
	// Source is what is read in place of the live site that URLs name: another origin, or the absolute path of a folder.
	Source string `json:"source,omitempty"`
}

// Mapping translates between the site's URLs and those of its source.
func (s Site) Mapping() weburl.Mapping {
	switch {
	case s.Source == "" || len(s.URLs) == 0:
		return weburl.Mapping{}
	case strings.HasPrefix(s.Source, "http://") || strings.HasPrefix(s.Source, "https://"):
		return weburl.NewMapping(s.Source, s.URLs[0])
	default:
		return weburl.NewMapping(weburl.FolderOrigin, s.URLs[0])
	}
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
	if s.List != "" {
		_, _ = fmt.Fprint(hash, ";list:", s.List)
	}
	if s.Source != "" {
		_, _ = fmt.Fprint(hash, "\x00", s.Source)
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
	// StateHeld is that of a run that stopped because the whole site had changed at once. It tells no change.
	StateHeld State = "held"
	// StateUnreadable is never stored. It describes a run that cannot be opened.
	StateUnreadable State = "unreadable"
)

// Finished reports whether a run in this state will never change again.
func (s State) Finished() bool {
	return s == StateComplete || s == StatePartial || s == StateFailed || s == StateHeld
}

// unfinished is not the opposite of Finished: an unreadable run is neither.
func (s State) unfinished() bool { return s == StateRunning || s == StateInterrupted }

// A Run is one crawl of a site, however often it was resumed.
type Run struct {
	ID      string    `json:"id"`
	Site    Site      `json:"site"`
	State   State     `json:"state"`
	Note    string    `json:"note,omitempty"`
	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
	Counts  Counts    `json:"counts"`

	// Progress has Baseline, the ID of the run to compare with, and what a resume needs.
	runstate.Progress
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

	// Totals has URLs, PagesRequested, PagesOK, Carried, PagesCarried, Unchecked and SitemapsCut.
	runstate.Totals
}

// add counts an entry in (n = 1) or out (n = -1).
func (c *Counts) add(e *queue.Entry, n int) {
	c.URLs += n
	outcome, reason := outcomeOf(e)
	switch {
	case e.Role == queue.RoleSitemap:
		if reason == ReasonMaxPages && !e.Queued() {
			c.SitemapsCut += n
		}
	case !e.InScope():
		if e.External && e.Role == queue.RoleNone {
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
		if reason < reasonCount { // a later release may know more
			c.SkippedFor[reason] += n
		}
	}
	if hasAnswer := outcome == Fetched || outcome == Failed; hasAnswer && !e.Queued() {
		c.addAnswer(e, n)
	}
}

func (c *Counts) addAnswer(e *queue.Entry, n int) {
	if e.Carried {
		c.Carried += n
	}
	if e.Role != queue.RolePage {
		return
	}
	if e.Carried {
		c.PagesCarried += n
	} else {
		c.PagesRequested += n
	}
	if Outcome(e.Outcome) == Fetched && e.Status/100 == 2 {
		c.PagesOK += n
	}
}

func (r *Run) setState(state State, cause runstate.StopCause, note string) {
	r.State = state
	r.Cause = cause
	r.Note = note
}
