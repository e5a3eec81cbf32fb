// Package frontier decides what is fetched next and when. It knows no HTTP.
//
// Everything that causes a request is a job here: robots.txt, a sitemap, a
// page, an asset, a redirect hop, a retry. A job becomes a [Permit] only when
// its host is due and current rules allow its URL, so nothing that holds a
// permit ever has to wait.
package frontier

import (
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/politely/politely/storage"
)

// Config is a crawl's policy. It has no defaults; the crawler package supplies those.
type Config struct {
	Goal     Goal
	Agent    string        // the name to look for in robots.txt
	Delay    time.Duration // least gap between requests to one host
	PerHost  int           // requests in flight to one host
	MaxRate  float64       // requests per second overall; 0 for no limit
	MaxWait  time.Duration // a host that asks for a longer wait is set aside
	MaxPages int           // 0 for no limit

	CheckAssets   bool
	CheckExternal bool

	// Baseline is the site's last complete run, or nil. Unless Full is set, its
	// records with this Extractor version make requests conditional.
	Baseline  storage.Reader
	Full      bool
	Extractor int

	Log *slog.Logger
}

// A Frontier schedules one run. One goroutine calls [Frontier.Run], and is the
// only one to touch the store; any number call [Frontier.Work].
type Frontier struct {
	config   Config
	store    storage.Writer
	run      storage.Run // as it was at the start
	scope    *scope
	started  time.Time
	kick     chan struct{} // asks Run for a commit
	baseline baseline

	rechecked, warnedOfBudget bool // only Run uses these

	mu        sync.Mutex // guards all below, and every host, origin, job and permit
	workReady sync.Cond
	wakeTimer *time.Timer // signals workReady when the first host falls due
	hosts     map[string]*host
	due       dueHosts
	touched   []*host // whose place in due must be worked out again
	redirects recentRedirects
	traps     traps
	ceiling   *rate.Limiter
	inFlight  int
	turns     uint64 // permits issued
	stopped   bool

	unsaved        unsaved
	hostsOnDisk    bool // the store may have tasks for hosts that are not in memory
	counts         storage.Counts
	pagesRequested int
	sitemapsCut    bool
	sitemapsNamed  int
}

// New returns a frontier that goes on from wherever the run stands.
func New(store storage.Writer, config Config) *Frontier {
	run := store.Run()
	config.MaxWait = max(config.MaxWait, config.Delay)
	f := &Frontier{
		config: config, store: store, run: run, scope: newScope(run.Site, config), started: time.Now(),
		kick: make(chan struct{}, 1), hosts: map[string]*host{}, ceiling: rate.NewLimiter(rate.Inf, 1),
		traps: newTraps(), redirects: recentRedirects{}, hostsOnDisk: true, counts: run.Counts, pagesRequested: run.Counts.PagesRequested,
	}
	if config.MaxRate > 0 {
		f.ceiling = rate.NewLimiter(rate.Limit(config.MaxRate), 1)
	}
	if f.baseline.run, f.baseline.log = config.Baseline, config.Log; config.Baseline != nil {
		f.baseline.asked = make([]bool, config.Baseline.Run().Counts.URLs+1)
	}
	f.workReady.L = &f.mu
	f.wakeTimer = stoppedTimer(func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.workReady.Signal()
	})
	f.unsaved.timer = stoppedTimer(f.commitSoon)
	return f
}

func stoppedTimer(action func()) *time.Timer {
	timer := time.AfterFunc(time.Hour, action)
	timer.Stop()
	return timer
}

// Work calls fetch with one permit after another until the frontier stops.
// fetch makes the one request that the permit allows, and must return soon
// after the context given to Run is cancelled.
func (f *Frontier) Work(fetch func(*Permit) Answer) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for !f.stopped {
		permit := f.issue(time.Now())
		if permit == nil {
			f.workReady.Wait()
			continue
		}
		f.mu.Unlock()
		f.makeConditional(permit)
		answer := fetch(permit)
		reading := f.read(permit, &answer) // the costly part, so outside the lock
		f.mu.Lock()
		f.finish(permit, &answer, reading, time.Now())
	}
}

// Progress is a snapshot of a crawl.
type Progress struct {
	storage.Counts // as of the last commit
	InFlight       int
	// Wait, if not nil, says why no request is in flight.
	Wait *Wait
}

// A Wait is the time until the next request, and its cause.
type Wait struct {
	Host  string
	Until time.Time
	Cause string
}

// Progress may be called at any time, from any goroutine.
func (f *Frontier) Progress() Progress {
	f.mu.Lock()
	defer f.mu.Unlock()
	progress := Progress{Counts: f.counts, InFlight: f.inFlight}
	if now := time.Now(); f.inFlight == 0 && len(f.due) > 0 {
		next := f.due[0]
		progress.Wait = &Wait{Host: next.record.Name, Until: next.due, Cause: next.pace.cause(now, next.due)}
		if overall := tokenAt(f.ceiling, now); overall.After(next.due) {
			progress.Wait.Until, progress.Wait.Cause = overall, "max-rate"
		}
	}
	return progress
}

// CutByMaxPages reports, once Run has returned, whether MaxPages left anything unfetched.
func (f *Frontier) CutByMaxPages() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.sitemapsCut || f.counts.SkippedFor[storage.ReasonMaxPages] > 0
}
