package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/signal"
	"syscall"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/storage"
)

type streamRow struct {
	report.LiveRow
	Unchanged bool `json:"unchanged"`
}

// A streamError says that the program which reads the stream has gone.
type streamError struct{ error }

// streamTo writes each line whole and unbuffered: a page counts as done only once it has left this process.
func streamTo(out io.Writer, crawl *crawler.Crawl) {
	signal.Ignore(syscall.SIGPIPE) // or a reader that goes would end the process with its work unsaved
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	write := func(ctx context.Context, row streamRow) error {
		written := make(chan error, 1)
		go func() { written <- encoder.Encode(&row) }() // a full pipe must not hold off Ctrl-C or max-time
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-written:
			if err != nil {
				return streamError{fmt.Errorf("cannot write the stream: %w; the same command goes on from here", err)}
			}
			return nil
		}
	}
	crawl.OnPage(func(ctx context.Context, page *crawler.Page) error {
		row := streamRow{LiveRow: report.NewLiveRow(&page.Record, "", page.Text), Unchanged: page.Unchanged}
		row.Robots = append([]string{}, page.Robots...)
		return write(ctx, row)
	})
	crawl.OnSkip(func(ctx context.Context, skip crawler.Skip) error {
		page := storage.Page{Outcome: skip.Outcome, Reason: skip.Reason, Detail: skip.Detail, Status: skip.Status, RobotsLine: skip.RobotsLine}
		return write(ctx, streamRow{LiveRow: report.NewLiveRow(&storage.Record{URL: skip.URL, Page: page}, "", "")})
	})
}
