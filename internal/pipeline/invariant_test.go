package pipeline_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/dev/testdb"
	"github.com/politely/politely/internal/notify"
	"github.com/politely/politely/internal/pipeline"
	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/postgres"
)

var seeds = flag.Int("seeds", 2, "how many sites of 50 nights to simulate on each store")

const (
	roughNights = 42
	// goodNights is the number that docs/nightly.md promises to be enough.
	goodNights = 8
)

// TestNightsCanBeTrusted holds the pipeline to the promise in docs/nightly.md.
func TestNightsCanBeTrusted(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*seeds) {
		t.Run(fmt.Sprint("bbolt/", seed), func(t *testing.T) {
			t.Parallel()
			simulate(t, seed, storage.NewFolder(t.TempDir()), 1)
		})
		t.Run(fmt.Sprint("revisit/", seed), func(t *testing.T) {
			t.Parallel()
			simulate(t, 2_000_000+seed, storage.NewFolder(t.TempDir()), 3+int(seed%7))
		})
		t.Run(fmt.Sprint("postgres/", seed), func(t *testing.T) {
			t.Parallel()
			simulate(t, 1_000_000+seed, openDatabase(t), 1+3*int(seed/2%2))
		})
	}
}

func openDatabase(t *testing.T) storage.Store {
	store, err := postgres.New(testdb.New(t), postgres.Options{})
	require.NoError(t, err)
	t.Cleanup(store.Close)
	return store
}

// simulate takes the highest revisit-every, which most nights have.
func simulate(t *testing.T, seed uint64, store storage.Store, every int) {
	s := newSimulation(t, seed, store)
	s.every = every
	s.site.hasLastMods = every > 1 && s.random.IntN(2) == 0
	s.start(night{})
	for range roughNights - 1 {
		for range s.random.IntN(4) {
			s.note("edit: %s", s.site.edit(s.random))
		}
		s.start(s.roughNight())
	}
	for good := 1; good <= goodNights+2*(every-1); good++ {
		s.start(night{})
		if good == 1+every {
			s.checkEveryLivePageIsHeld()
		}
	}
	s.checkAgainstAFreshCrawl()
}

// A night is all that goes wrong in one start.
type night struct {
	weather
	maxPages     int
	lowerEvery   int // is taken off revisit-every
	fresh        bool
	failingWrite int // from this commit on, the disk is full
	failingNote  bool
	noReport     bool
	brokenPipeAt int
}

func (s *simulation) roughNight() night {
	var n night
	one := func(in int) bool { return s.random.IntN(in) == 0 }
	if one(5) {
		kinds := []outage{allMissing, maintenance, defaultHost, redirected, disallowed, walled, down}
		kind := s.random.IntN(len(kinds))
		n.outage = kinds[kind]
		if kind < 3 && one(2) {
			n.outageAt = s.random.IntN(14)
		}
	}
	if one(3) {
		n.troubled = map[int]int{s.random.IntN(simPages-1) + 1: []int{302, 403, 500}[s.random.IntN(3)]}
	}
	if one(5) {
		n.maxPages = 1 + s.random.IntN(8)
	}
	switch s.random.IntN(14) {
	case 0, 1:
		n.stopAt = 1 + s.random.IntN(14)
	case 2:
		n.failingWrite = 1 + s.random.IntN(6)
	case 3:
		n.failingNote = true
	case 4:
		n.noReport = true
	case 5:
		n.brokenPipeAt = 1 + s.random.IntN(8)
	}
	if s.every > 1 && one(10) {
		n.lowerEvery = s.random.IntN(s.every)
	}
	n.fresh = s.mayBeAbandoned && one(3)
	return n
}

// An index is what a consumer holds: the text of each page, by path.
type index map[string]string

// A simulation has each kind of consumer follow a site, and checks what they are told as they are told it.
type simulation struct {
	*testing.T
	random         *rand.Rand
	site           *simSite
	url, hook      string
	store          storage.Store
	report         string
	every          int
	hasCallbacks   bool
	mayBeAbandoned bool
	story          []string

	byDiff, byStream, byCallback index
	openFindings                 map[string]bool // as the diffs have it
	diffHasNews                  bool
	// lately holds the truth of each night since a run was last told. A run that is resumed has evidence from all of them.
	lately []truth
	// earlier holds that of the nights before, for each told run that a carried result can be from.
	earlier [][]truth
	alerted map[string]bool // the faults that have been alerted, and have not ceased since
	failing bool

	mu     sync.Mutex // guards alerts
	alerts []notify.Alert
}

func newSimulation(t *testing.T, seed uint64, store storage.Store) *simulation {
	random := rand.New(rand.NewPCG(seed, 0))
	s := &simulation{
		T: t, random: random, site: newSimSite(random), store: store, hasCallbacks: seed%2 == 0,
		report: filepath.Join(t.TempDir(), "report.html"),
		byDiff: index{}, byStream: index{}, byCallback: index{}, openFindings: map[string]bool{}, alerted: map[string]bool{},
	}
	site := httptest.NewServer(s.site)
	t.Cleanup(site.Close)
	s.url = site.URL
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var alert notify.Alert
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&alert))
		s.mu.Lock()
		defer s.mu.Unlock()
		s.alerts = append(s.alerts, alert)
	}))
	t.Cleanup(receiver.Close)
	s.hook = receiver.URL
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(strings.Join(s.story, "\n"))
		}
	})
	return s
}

func (s *simulation) note(format string, args ...any) {
	s.story = append(s.story, fmt.Sprintf(format, args...))
}

func (s *simulation) path(url string) string { return strings.TrimPrefix(url, s.url) }

func (s *simulation) latelyTrue(holds func(truth) bool) bool {
	return slices.ContainsFunc(s.lately, holds)
}

func (s *simulation) trueWhenLastAsked(holds func(truth) bool) bool {
	return s.latelyTrue(holds) || slices.ContainsFunc(slices.Concat(s.earlier...), holds)
}

// simSettings has only the checks whose truth the simulated site knows.
func simSettings() audit.Settings {
	settings := audit.DefaultSettings()
	for _, check := range audit.Checks() {
		if !slices.Contains([]string{"broken-link", "title-missing", "page-lost"}, check.ID) {
			settings.Skip = append(settings.Skip, check.ID)
		}
	}
	return settings
}

func (s *simulation) newCrawl(store storage.Store, job crawler.Job) *crawler.Crawl {
	c, err := crawler.New(crawler.Config{Delay: new(time.Duration), Backoff: time.Microsecond, AllowPrivate: true, Store: store, Keep: 1})
	require.NoError(s, err)
	crawl, err := c.NewCrawl(job)
	require.NoError(s, err)
	return crawl
}

func (s *simulation) newPipeline(n *night) *pipeline.Pipeline {
	store := &fullDisk{Store: s.store, night: n}
	settings := pipeline.Settings{
		Job:     crawler.Job{URLs: []string{s.url}, MaxPages: n.maxPages, Fresh: n.fresh, RevisitEvery: s.every - n.lowerEvery},
		Audit:   simSettings(),
		Report:  s.report,
		FailOn:  pipeline.OnNewWarning,
		Webhook: notify.Webhook{URL: s.hook},
	}
	if n.noReport {
		settings.Report = filepath.Join(s.report, "no", "such", "folder")
	}
	crawl := s.newCrawl(store, settings.Job)
	if s.hasCallbacks {
		s.subscribe(crawl, n.brokenPipeAt)
	}
	return &pipeline.Pipeline{Settings: settings, Crawl: crawl, Store: store, Log: slog.New(slog.DiscardHandler)}
}

// start runs the pipeline once, and then lets the consumers of the diff and the webhook have their turn.
func (s *simulation) start(n night) {
	s.note("night: %+v", n)
	s.lately = append(s.lately, s.site.truth())
	s.forgetCeasedFaults()
	ctx, stop := context.WithCancel(s.Context())
	defer stop()
	n.stop = stop
	s.site.setWeather(n.weather)

	result, err := s.newPipeline(&n).Run(ctx)
	s.note("  run %s is %s: %v", result.Run.ID, result.Run.State, err)
	ending := pipeline.EndingOf(err)
	isTold := ending == pipeline.Done || ending == pipeline.GateFailed
	hasMishap := n.outage != noOutage || n.failingWrite+n.brokenPipeAt+n.stopAt > 0 || n.failingNote || n.noReport
	require.True(s, isTold || hasMishap, "a start failed for no cause: %v", err)
	if result.Run.State == storage.StateHeld {
		require.NotEqual(s, noOutage, n.outage, "a healthy site was held")
	}
	if isTold || s.random.IntN(2) == 0 { // some scripts go on after a failure
		s.applyDiff()
	}
	s.checkAlerts()
	s.forgetCeasedFaults()
	s.mayBeAbandoned = ending == pipeline.Interrupted || n.noReport && s.mayBeAbandoned
	if isTold {
		assert.Equal(s, s.diffHasNews, ending == pipeline.GateFailed, "the gate goes by the diff")
		s.earlier = append(s.earlier, s.lately)
		s.earlier = s.earlier[max(len(s.earlier)-(s.every-1), 0):]
		s.lately = nil
	}
	if s.Failed() {
		s.FailNow() // so that the story ends here
	}
}

var errDiskFull = errors.New("no space left on device")

// A fullDisk is a store that fails as the night says. To the run, that is like a kill: what was not committed is lost.
type fullDisk struct {
	storage.Store
	night   *night
	commits int
}

func (d *fullDisk) Begin(ctx context.Context, site storage.Site, fresh bool) (storage.Writer, error) {
	writer, err := d.Store.Begin(ctx, site, fresh)
	return fullWriter{writer, d}, err
}

func (d *fullDisk) SetAuditNote(ctx context.Context, runID string, note runstate.AuditNote) error {
	if d.night.failingNote {
		return errDiskFull
	}
	return d.Store.SetAuditNote(ctx, runID, note)
}

type fullWriter struct {
	storage.Writer
	disk *fullDisk
}

func (w fullWriter) Commit(ctx context.Context, batch *storage.Batch) ([]string, error) {
	w.disk.commits++
	if from := w.disk.night.failingWrite; from > 0 && w.disk.commits >= from {
		return nil, errDiskFull
	}
	return w.Writer.Commit(ctx, batch)
}
