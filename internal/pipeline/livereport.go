package pipeline

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/compare"
	"github.com/politely/politely/internal/diff"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/storage"
)

const (
	firstReportAfter = 5 * time.Second
	reportInterval   = 15 * time.Second // at least
	reportTimeShare  = 0.05
	reportSpeedSpan  = 150 * time.Second
)

// reportDuringCrawl keeps the report up to date until stop is called. Such a report
// is compared with no earlier run and stores no note, so it tells no change.
func (p *Pipeline) reportDuringCrawl(ctx context.Context, earlier []storage.Run) (stop func()) {
	if p.NoAudit || p.AuditOnDemand || !report.IsReplaceable(p.Report) {
		return func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { p.refreshReport(ctx, earlier) })
	return func() {
		cancel()
		running.Wait()
	}
}

func (p *Pipeline) refreshReport(ctx context.Context, earlier []storage.Run) {
	schedule := reportSchedule{started: time.Now()}
	var speedometer Speedometer
	isOpen := false
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for announced := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		now := time.Now()
		counts := p.Crawl.Progress().Counts
		if !isOpen {
			isOpen = speedometer.Begin(counts, now)
		}
		speed := speedometer.Read(counts, now, reportSpeedSpan)
		if !schedule.isDue(now, counts) {
			continue
		}
		err := p.writeLiveReport(ctx, earlier, speed.TimePerURL)
		schedule.record(now, time.Since(now), counts)
		if err != nil { // the last report will say if the cause lasts
			p.Log.Debug("could not refresh the report", "cause", err)
		} else if !announced {
			announced = true
			p.Log.Info("the report so far is ready, and is refreshed as the crawl goes on", "report", p.Report)
		}
	}
}

func (p *Pipeline) writeLiveReport(ctx context.Context, earlier []storage.Run, timePerURL time.Duration) error {
	run, err := p.Crawl.Snapshot(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = run.Close() }() // nothing was written
	if run.Run().State != storage.StateRunning {
		return storage.ErrEnded
	}
	counts := run.Run().Counts
	progress := &report.Progress{At: time.Now(), Done: urlsDone(counts), Queued: counts.Queued}
	if p.Job.MaxPages > 0 {
		progress.Queued = min(progress.Queued, max(p.Job.MaxPages-counts.PagesRequested, 0))
	}
	progress.Left = time.Duration(progress.Queued) * timePerURL

	a, err := audit.New(ctx, run, p.Audit)
	if err != nil {
		return err
	}
	summary, err := report.NewSummary(ctx, &compare.Comparison{Audit: a, Runs: diff.Runs{To: run}})
	if err != nil {
		return err
	}
	summary.Progress = progress
	return p.replaceReport(run.Run(), earlier, func(out io.Writer) error { return summary.WriteHTML(ctx, out) })
}

// A reportSchedule keeps the time spent on reports within its share of the crawl's.
type reportSchedule struct {
	started time.Time
	spent   time.Duration

	last     time.Time // zero before the first report
	lastTook time.Duration
	lastDone int
}

// isDue expects a report's cost to grow in step with the URLs done.
func (s *reportSchedule) isDue(now time.Time, counts storage.Counts) bool {
	const smallCrawl = 500 // URLs; in a fast crawl, the first report comes early, while it is cheap
	elapsed := now.Sub(s.started)
	if s.last.IsZero() {
		done := urlsDone(counts)
		// A crawl that ends this soon has its full report by then.
		endsSoon := elapsed.Seconds()*float64(done+counts.Queued) < firstReportAfter.Seconds()*float64(done)
		return elapsed >= firstReportAfter || done >= smallCrawl && !endsSoon
	}
	const fewURLs = 100 // below this, the cost is mostly that of any report
	growth := float64(max(urlsDone(counts), fewURLs)) / float64(max(s.lastDone, fewURLs))
	expected := s.lastTook.Seconds() * growth
	return now.Sub(s.last) >= reportInterval && s.spent.Seconds()+expected <= reportTimeShare*elapsed.Seconds()
}

func (s *reportSchedule) record(at time.Time, took time.Duration, counts storage.Counts) {
	s.spent += took
	s.last = at
	s.lastTook = took
	s.lastDone = urlsDone(counts)
}
