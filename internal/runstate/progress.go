// Package runstate holds what a store keeps only so that a crawl can go on
// where it stopped. The public records of package storage embed these types.
package runstate

import (
	"time"

	"github.com/politely/politely/internal/queue"
)

// Progress is the crawler's own part of a run's record.
type Progress struct {
	// Starts counts the times that work on the run began: 1, and one for each resume.
	Starts int    `json:"starts"`
	Config Config `json:"terms"`
	// Baseline is the ID of the run that holds what was known and told of the site before this one, if there is any.
	Baseline string `json:"baseline,omitempty"`
	// Interim lists, newest first, the runs since the baseline from which somebody may have had results.
	Interim []string `json:"interim,omitempty"`
	// Carries says that the run takes over from its baseline what it does not see itself. Release 0.1.0 did so only in complete runs.
	Carries bool `json:"carries,omitempty"`
	// Hold describes the held runs that came just before this one.
	Hold Hold `json:"hold,omitzero"`
	// Cause says why the run stopped short, if it did.
	Cause StopCause `json:"cause,omitempty"`
	// Cursor is that of the latest result.
	Cursor queue.Cursor `json:"cursor"`
	// NotBefore is the latest NotBefore of any host.
	NotBefore time.Time `json:"not_before,omitzero"`
	// Crashed says that the last process on this site died without recording its last requests.
	Crashed bool `json:"-"`
	// Joined says that another process started the work, and set the config.
	Joined bool `json:"-"`
	// Findings is set, in a list of runs, for each that has been audited.
	Findings *FindingCounts `json:"-"`
}

// AwaitsReport is true, in a list of runs, of one whose changes are not told until its audit is done.
func (p *Progress) AwaitsReport() bool { return p.Config.Reported && p.Findings == nil }

// A Hold is a series of runs that were held for one cause.
type Hold struct {
	Cause StopCause `json:"cause"`
	Since time.Time `json:"since"`
	Runs  int       `json:"runs"`
}

// HasLasted reports whether one more run that sees the same at the given time should accept it.
func (h Hold) HasLasted(now time.Time) bool {
	const runs, period = 3, 72 * time.Hour
	return h.Runs+1 >= runs && now.Sub(h.Since) >= period
}

// Totals are the counts that steer a crawl.
type Totals struct {
	PagesRequested int `json:"pages_requested"` // fetched or failed, assets aside
	PagesOK        int `json:"pages_ok"`        // of those and the carried, the ones that answered 2xx
	// Carried counts the URLs that have the baseline's result and were not asked, and PagesCarried the pages among them.
	Carried      int `json:"carried,omitempty"`
	PagesCarried int `json:"pages_carried,omitempty"`
	// Unchecked counts the URLs outside the scope that were left alone.
	Unchecked int `json:"unchecked"`
	// SitemapsCut counts the sitemaps that max-pages left unread.
	SitemapsCut int `json:"sitemaps_cut,omitempty"`
	// URLs counts every record, and so is the highest ID.
	URLs int `json:"urls"`
}
