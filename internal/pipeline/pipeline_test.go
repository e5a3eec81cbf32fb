package pipeline_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/dev/testsite"
	"github.com/politely/politely/internal/notify"
	"github.com/politely/politely/internal/pipeline"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/storage"
)

// A rig is a site, a store and a webhook's receiver, for any number of starts.
type rig struct {
	*testing.T
	site   *testsite.Site
	store  storage.Store
	alerts chan notify.Alert
	hook   string
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t, store: storage.NewFolder(t.TempDir()), alerts: make(chan notify.Alert, 10)}
	r.site = testsite.New(t, 0, 1).Site().Page("/", "/a").Page("/a")
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		var alert notify.Alert
		assert.NoError(t, json.NewDecoder(request.Body).Decode(&alert))
		r.alerts <- alert
	}))
	t.Cleanup(receiver.Close)
	r.hook = receiver.URL
	return r
}

// newPipeline has every step turned on.
func (r *rig) newPipeline(exclude ...string) *pipeline.Pipeline {
	config := crawler.Config{Delay: new(time.Duration), Backoff: time.Millisecond, AllowPrivate: true, Store: r.store, Keep: crawler.KeepAll}
	c, err := crawler.New(config)
	require.NoError(r, err)
	settings := pipeline.Settings{
		Job:         crawler.Job{URLs: []string{r.site.URL}, Exclude: exclude},
		Audit:       audit.DefaultSettings(),
		Report:      filepath.Join(r.TempDir(), "report.html"),
		Webhook:     notify.Webhook{URL: r.hook},
		MetricsFile: filepath.Join(r.TempDir(), "politely.prom"),
	}
	crawl, err := c.NewCrawl(settings.Job)
	require.NoError(r, err)
	return &pipeline.Pipeline{
		Settings: settings,
		Crawl:    crawl,
		Store:    r.store,
		Log:      slog.New(slog.DiscardHandler),
		ExitCode: func(err error) int { return int(pipeline.EndingOf(err)) },
	}
}

func (r *rig) succeed(p *pipeline.Pipeline) *pipeline.Result {
	r.Helper()
	result, err := p.Run(r.Context())
	require.NoError(r, err)
	return result
}

// events takes the alerts that have come since the last call.
func (r *rig) events() []notify.Event {
	var events []notify.Event
	for len(r.alerts) > 0 {
		events = append(events, (<-r.alerts).Event)
	}
	return events
}

func (r *rig) isTold(runID string) bool {
	_, err := r.store.AuditNote(r.Context(), runID)
	return err == nil
}

func TestEveryStepComesBeforeTheGateFailsTheStart(t *testing.T) {
	r := newRig(t)
	r.site.Handle("/a", testsite.Status(http.StatusNotFound))
	p := r.newPipeline()
	p.FailOn = pipeline.OnNewError
	result, err := p.Run(t.Context())
	require.ErrorIs(t, err, pipeline.ErrGate)
	assert.NoError(t, result.Failure)
	assert.FileExists(t, p.Report)
	assert.FileExists(t, p.MetricsFile)
	assert.True(t, r.isTold(result.Run.ID))
	assert.Equal(t, []notify.Event{notify.NewFindings}, r.events())

	r.succeed(p)
	assert.Empty(t, r.events(), "nothing is new the second time")
}

func TestFindingsStayNewUntilAReportHasShownThem(t *testing.T) {
	r := newRig(t)
	r.succeed(r.newPipeline())
	r.events()
	r.site.Handle("/a", testsite.Status(http.StatusNotFound))

	unwritable := r.newPipeline()
	unwritable.Report = filepath.Join("pipeline_test.go", "report.html")
	result, err := unwritable.Run(t.Context())
	assert.Equal(t, pipeline.Failed, pipeline.EndingOf(err))
	assert.Equal(t, storage.StateComplete, result.Run.State)
	assert.False(t, r.isTold(result.Run.ID))
	assert.Equal(t, []notify.Event{notify.Failure}, r.events())

	assert.Equal(t, 1, r.succeed(r.newPipeline()).Summary.New[audit.Error])
}

func TestResumingAFinishedRunGoesOnFromTheAudit(t *testing.T) {
	r := newRig(t)
	first := r.newPipeline()
	first.AuditOnDemand = true
	runID := r.succeed(first).Run.ID
	requests := len(r.site.Requests())

	second := r.newPipeline()
	second.Resume = runID
	assert.Equal(t, runID, r.succeed(second).Run.ID)
	assert.Len(t, r.site.Requests(), requests)
	assert.FileExists(t, second.Report)
}

func TestMaxTimeStillGivesAReportButNoAlert(t *testing.T) {
	r := newRig(t)
	r.site.Handle("/a", testsite.Slow(time.Hour, testsite.Links()))
	p := r.newPipeline()
	p.MaxTime = 100 * time.Millisecond
	result, err := p.Run(t.Context())
	require.ErrorIs(t, err, pipeline.ErrMaxTime)
	assert.Equal(t, pipeline.Interrupted, pipeline.EndingOf(err))
	assert.FileExists(t, p.Report)
	assert.Empty(t, r.events())

	narrower := r.newPipeline("/a")
	narrower.Resume = result.Run.ID
	narrower.NoAudit = true
	_, err = narrower.Run(t.Context())
	assert.ErrorIs(t, err, pipeline.ErrScopeChanged)
}

func TestNoAuditFollowsWhenTheUserHasLeft(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	interrupted := r.newPipeline()
	interrupted.Crawl.OnPage(func(context.Context, *crawler.Page) error {
		cancel()
		return ctx.Err()
	})
	_, err := interrupted.Run(ctx)
	assert.Equal(t, pipeline.Interrupted, pipeline.EndingOf(err))
	assert.NoFileExists(t, interrupted.Report)

	unread := r.newPipeline()
	unread.Crawl.OnPage(func(context.Context, *crawler.Page) error { return pipeline.ConsumerError{Err: errors.New("gone")} })
	_, err = unread.Run(t.Context())
	assert.Equal(t, pipeline.Failed, pipeline.EndingOf(err))
	assert.NoFileExists(t, unread.Report)
}

func TestABusySiteIsLeftToTheProcessThatHasIt(t *testing.T) {
	r := newRig(t)
	p := r.newPipeline()
	other, err := r.store.Begin(t.Context(), p.Crawl.Site(), false)
	require.NoError(t, err)
	defer func() { assert.NoError(t, other.Close()) }()

	_, err = p.Run(t.Context())
	assert.Equal(t, pipeline.Busy, pipeline.EndingOf(err))
	assert.NoFileExists(t, p.MetricsFile)
	assert.Empty(t, r.events())
}

type listCounter struct {
	storage.Store
	lists int
}

func (c *listCounter) Runs(ctx context.Context) ([]storage.Run, error) {
	c.lists++
	return c.Store.Runs(ctx)
}

// A service may keep thousands of runs.
func TestAStartThatIsAuditedOnDemandListsNoRuns(t *testing.T) {
	r := newRig(t)
	counter := &listCounter{Store: r.store}
	r.store = counter
	p := r.newPipeline()
	p.AuditOnDemand = true
	r.succeed(p)
	r.succeed(p)
	assert.Zero(t, counter.lists)
	assert.NoFileExists(t, p.Report)
	assert.Empty(t, r.events())
}

func TestWhatFailsEachGate(t *testing.T) {
	errorAndNotice := report.Totals{audit.Error: 1, audit.Notice: 1}
	warning := report.Totals{audit.Warning: 1}
	summaries := map[string]*report.Summary{
		"new notice":  {Totals: report.Totals{audit.Notice: 1}, New: report.Totals{audit.Notice: 1}},
		"old warning": {Totals: warning},
		"new warning": {Totals: warning, New: warning},
		"old error":   {Totals: errorAndNotice},
		"new error":   {Totals: errorAndNotice, New: errorAndNotice},
	}
	for gate, want := range map[pipeline.Gate][]string{
		pipeline.Never:        nil,
		pipeline.OnError:      {"old error", "new error"},
		pipeline.OnWarning:    {"old error", "new error", "old warning", "new warning"},
		pipeline.OnNewError:   {"new error"},
		pipeline.OnNewWarning: {"new error", "new warning"},
	} {
		var failing []string
		for name, summary := range summaries {
			summary.Run.State = storage.StateComplete
			if gate.Check(summary) != nil {
				failing = append(failing, name)
			}
		}
		assert.ElementsMatch(t, want, failing, gate)
	}
}
