package report

import (
	"context"
	"iter"

	"github.com/politely/politely/internal/columns"
	"github.com/politely/politely/internal/linkgraph"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
)

// A LinkRow is a row of "export links".
type LinkRow struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Fragment string `json:"fragment"`
	Kind     string `json:"kind"`
	Text     string `json:"text"`
	Nofollow bool   `json:"nofollow"`
	Status   int    `json:"status"` // of the target; 0 if unknown
}

// Links yields the links of every page in scope.
func Links(ctx context.Context, run storage.Reader) iter.Seq2[LinkRow, error] {
	return func(yield func(LinkRow, error) bool) {
		pages, statuses, err := pagesAndStatuses(ctx, run)
		if err != nil {
			yield(LinkRow{}, err)
			return
		}
		var links []storage.Link
		for _, page := range pages {
			from, err := run.URL(ctx, page)
			if err == nil {
				links, err = linkgraph.Links(ctx, run, links, page)
			}
			if err != nil {
				yield(LinkRow{}, err)
				return
			}
			for i := range links {
				link := &links[i]
				row := LinkRow{from, link.URL, link.Fragment, link.Kind.String(), link.Text, link.Nofollow, int(statuses[link.To])}
				if link.Kind == storage.LinkInvalid {
					row.To = link.Written
					row.Status = 0
				}
				if !yield(row, nil) {
					return
				}
			}
		}
	}
}

// pagesAndStatuses returns the fetched URLs in scope, and each URL's HTTP status by ID.
func pagesAndStatuses(ctx context.Context, run storage.Reader) (pages []queue.ID, statuses []uint16, err error) {
	answered, err := run.Answered(ctx)
	if err != nil {
		return nil, nil, err
	}
	statuses = make([]uint16, run.Run().Counts.URLs+1)
	for record, err := range run.RecordsOf(ctx, answered) {
		if err != nil {
			return nil, nil, err
		}
		statuses[record.ID] = uint16(record.Status)
		if record.InScope() && record.Outcome == storage.Fetched {
			pages = append(pages, record.ID)
		}
	}
	return pages, statuses, nil
}

// A HostRow is a row of "export hosts".
type HostRow struct {
	Host       string   `json:"host"`
	Requests   int      `json:"requests"`
	MinGapMS   *float64 `json:"min_gap_ms"`
	CrawlDelay float64  `json:"crawl_delay"`
	Disallowed int      `json:"disallowed"`
	Throttled  int      `json:"throttled"`
	PausedMS   float64  `json:"paused_ms"`
	SetAside   string   `json:"set_aside"`
}

// Hosts yields the record of how each host was treated.
func Hosts(ctx context.Context, run storage.Reader) iter.Seq2[HostRow, error] {
	return func(yield func(HostRow, error) bool) {
		for h, err := range run.Hosts(ctx) {
			row := HostRow{
				Host: h.Name, Requests: h.Requests, CrawlDelay: h.CrawlDelay().Seconds(), Disallowed: h.Disallowed,
				Throttled: h.Throttled, PausedMS: columns.Milliseconds(h.Paused), SetAside: h.SetAside,
			}
			if h.MinGap != nil {
				row.MinGapMS = new(columns.Milliseconds(*h.MinGap))
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

// A RunRow is a row of "runs".
type RunRow struct {
	ID         string   `json:"id"`
	State      string   `json:"state"`
	URLs       []string `json:"urls"`
	Started    string   `json:"started"`
	Updated    string   `json:"updated"`
	Fetched    int      `json:"fetched"`
	Disallowed int      `json:"disallowed"`
	Failed     int      `json:"failed"`
	Skipped    int      `json:"skipped"`
	Queued     int      `json:"queued"`
	Note       string   `json:"note"`
}

// Runs yields a row for each run.
func Runs(runs []storage.Run) iter.Seq2[RunRow, error] {
	return func(yield func(RunRow, error) bool) {
		for _, r := range runs {
			row := RunRow{
				ID:         r.ID,
				State:      string(r.State),
				URLs:       append([]string{}, r.Site.URLs...),
				Started:    columns.Timestamp(r.Started),
				Updated:    columns.Timestamp(r.Updated),
				Fetched:    r.Counts.Fetched,
				Disallowed: r.Counts.Disallowed,
				Failed:     r.Counts.Failed,
				Skipped:    r.Counts.Skipped,
				Queued:     r.Counts.Queued,
				Note:       r.Note,
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}
