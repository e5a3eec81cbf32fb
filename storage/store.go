// Package storage defines what a crawl records, the interface of a store that
// keeps those records, and [Folder], the store made of bbolt files.
//
// A store keeps records atomically and decides nothing. A task leaves the queue
// in the transaction that stores its page and links, so there is never any
// in-flight state to repair.
package storage

import (
	"context"
	"errors"
	"iter"
)

var (
	// ErrBusy reports that another process is writing the site or the run.
	ErrBusy = errors.New("in use by another process")
	// ErrNotFound reports that there is no such run, URL or record.
	ErrNotFound = errors.New("not found")
	// ErrDamaged reports stored data that is not as it was written.
	ErrDamaged = errors.New("damaged")
	// ErrNewerFormat reports data written by a later release.
	ErrNewerFormat = errors.New("written by a newer release of politely")
)

// A Store holds runs.
type Store interface {
	// Runs lists every run, oldest first.
	Runs(ctx context.Context) ([]Run, error)
	// Open opens a run. A store that cannot read one while it is written returns [ErrBusy].
	Open(ctx context.Context, runID string) (Reader, error)
	// Begin resumes the site's interrupted run, or starts a new one. If fresh is
	// set, an interrupted run is abandoned. If the site is being written,
	// it returns [ErrBusy], unless it is a [SharedStore].
	Begin(ctx context.Context, site Site, fresh bool) (Writer, error)
	// SetAuditNote remembers what an audit of a run found.
	SetAuditNote(ctx context.Context, runID string, note AuditNote) error
	// AuditNote returns what SetAuditNote was last given.
	AuditNote(ctx context.Context, runID string) (AuditNote, error)
	// Delete removes a run.
	Delete(ctx context.Context, runID string) error
}

// A Cursor is a place in the order of a run's results. 0 is the start.
type Cursor uint32

// A Reader reads one run. Its methods must not be called concurrently. What
// they return stays valid after Close.
type Reader interface {
	// Run describes the run as of the last commit.
	Run() Run
	// Records yields every URL that the run knows, in order of ID.
	Records(ctx context.Context) iter.Seq2[Record, error]
	// Settled returns the records that have results, in the order in which they
	// got them: the first limit after a cursor, and the cursor to go on from. A URL
	// that is fetched again comes again. It alone may be called at any time, from any goroutine.
	Settled(ctx context.Context, after Cursor, limit int) ([]Record, Cursor, error)
	// Record returns the URL with the given ID.
	Record(ctx context.Context, id ID) (Record, error)
	// Find returns the record of a canonical URL.
	Find(ctx context.Context, url string) (Record, error)
	// FindSitemap is Find for sitemap files, which have records of their own.
	FindSitemap(ctx context.Context, url string) (Record, error)
	// URL is a cheaper Record, for a URL alone.
	URL(ctx context.Context, id ID) (string, error)
	// AppendLinks appends the links of a page, or the entries of a sitemap, in
	// document order. They have To but no URL; see [Links].
	AppendLinks(ctx context.Context, links []Link, from ID) ([]Link, error)
	// AppendEdges appends the links of several pages without their text and URLs, which is far cheaper.
	AppendEdges(ctx context.Context, edges []Edge, from []ID) ([]Edge, error)
	// Hosts yields every host that the run worked on, in order of name.
	Hosts(ctx context.Context) iter.Seq2[Host, error]
	// RobotsFile returns an origin's robots.txt. A Writer falls back on the site's last run.
	RobotsFile(ctx context.Context, origin string) (RobotsFile, error)
	// RobotsFiles yields every origin's robots.txt, in order of origin.
	RobotsFiles(ctx context.Context) iter.Seq2[RobotsFile, error]
	// Close releases the run.
	Close() error
}

// Links returns the links of a page, with their URLs. It reuses the memory of room, which may be nil.
func Links(ctx context.Context, run Reader, room []Link, from ID) ([]Link, error) {
	links, err := run.AppendLinks(ctx, room[:0], from)
	for i := 0; i < len(links) && err == nil; i++ {
		links[i].URL, err = run.URL(ctx, links[i].To)
	}
	return links, err
}

// A Writer is a run in progress.
type Writer interface {
	Reader
	// WaitingHosts returns up to limit hosts that have queued tasks and are not among those held.
	WaitingHosts(ctx context.Context, limit int, held func(host string) bool) ([]string, error)
	// Tasks returns the first tasks in a host's queue, by depth and then by ID, and leaves them there.
	Tasks(ctx context.Context, host string, limit int) ([]Task, error)
	// Host returns a host's record, with any wait that other runs left unexpired.
	// It must be called before anything of that host is committed.
	Host(ctx context.Context, name string) (Host, error)
	// Team returns nil if no other process can write the run.
	Team() Team
	// Commit writes a batch durably, all or nothing, and returns the hosts for which it left a task queued.
	Commit(ctx context.Context, batch *Batch) (grown []string, err error)
}

// A Batch is the unit of writing.
type Batch struct {
	Seeds   []Seed
	Results []Result
	Hosts   []Host
	Robots  []RobotsFile

	// Terms, if set, become the run's.
	Terms *Terms
	// State, if set, becomes the run's state, and Note says why.
	State State
	Note  string
}

// A Seed is a claim on a URL that comes from no page.
type Seed struct {
	URL string
	Offer
	// Again queues the URL even if it has a result.
	Again bool
}

// An Offer is a claim, with the host whose queue the URL would join.
type Offer struct {
	Claim
	Host string
}

// A Result is what became of a task.
type Result struct {
	Task Task
	// Serves is the highest role that this result satisfies. A URL that is
	// wanted in a higher one, now or later, is queued again.
	Serves Role
	Page   Page
	Links  []Link
	Offers []Offer // one for each link
}
