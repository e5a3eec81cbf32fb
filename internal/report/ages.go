package report

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/politely/politely/storage"
)

const day = 24 * time.Hour

// ageBands are the upper bounds of the ages by which results are counted.
var ageBands = [...]struct {
	under time.Duration
	name  string
}{
	{2 * day, "under 2 days"}, {7 * day, "2 to 7 days"}, {14 * day, "1 to 2 weeks"}, {28 * day, "2 to 4 weeks"}, {1 << 62, "over 4 weeks"},
}

// Ages says how old the results are of the pages and assets that a run has carried.
type Ages struct {
	asked, carried int
	byBand         [len(ageBands)]int
	oldest         time.Time
	mostRuns       int
}

// ReadAges reads no record of a run that has asked for everything.
func ReadAges(ctx context.Context, reader storage.Reader) (ages Ages, err error) {
	run := reader.Run()
	if run.Counts.Carried == 0 {
		return ages, nil
	}
	ids, err := reader.Answered(ctx)
	if err != nil {
		return ages, err
	}
	for record, err := range reader.RecordsOf(ctx, ids) {
		if err != nil {
			return ages, err
		}
		if record.InScope() {
			ages.add(&record.Page, run.Started)
		}
	}
	return ages, nil
}

func (a *Ages) add(page *storage.Page, now time.Time) {
	if page.Carried == 0 {
		if page.Outcome == storage.Fetched || page.Outcome == storage.Failed {
			a.asked++
		}
		return
	}
	a.carried++
	a.mostRuns = max(a.mostRuns, page.Carried)
	if a.oldest.IsZero() || page.FetchedAt.Before(a.oldest) {
		a.oldest = page.FetchedAt
	}
	for i, band := range ageBands {
		if now.Sub(page.FetchedAt) < band.under {
			a.byBand[i]++
			return
		}
	}
}

// Sentences is empty if no result was carried.
func (a *Ages) Sentences() []string {
	if a.carried == 0 {
		return nil
	}
	var bands []string
	for i, count := range a.byBand {
		if count > 0 {
			bands = append(bands, ageBands[i].name+", "+thousands(count))
		}
	}
	return []string{
		fmt.Sprintf("%s asked in this run, and %s carried from earlier ones by --revisit-every.", Count(a.asked, "URL"), Count(a.carried, "result")),
		fmt.Sprintf("By age: %s. The oldest was checked on %s, %s ago.",
			strings.Join(bands, "; "), a.oldest.Format(time.DateOnly), Count(a.mostRuns, "run")),
	}
}
