package cli

import (
	"context"
	"fmt"
	"io"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/columns"
	"github.com/politely/politely/internal/pipeline"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/storage"
)

// streamTo writes each line whole and unbuffered: a page counts as done only once it has left this process.
func streamTo(out io.Writer, crawl *crawler.Crawl) {
	signal.Ignore(syscall.SIGPIPE) // or a reader that goes would end the process with its work unsaved
	encoder := report.NewPageEncoder(columns.Stream)
	write := func(ctx context.Context, row columns.Row) error {
		line := slices.Clone(encoder.Encode(&row))
		written := make(chan error, 1)
		go func() { // a full pipe must not hold off Ctrl-C or max-time
			_, err := out.Write(line)
			written <- err
		}()
		select {
		case <-ctx.Done():
			return ctx.Err()
		case err := <-written:
			if err != nil {
				return brokenStream(err)
			}
			return nil
		}
	}
	crawl.ConfirmDelivery(func(ctx context.Context, isStopping bool) error {
		if readerHasGone(ctx, out, isStopping) {
			return brokenStream(syscall.EPIPE)
		}
		return nil
	})
	crawl.OnPage(func(ctx context.Context, page *crawler.Page) error {
		row := columns.NewRow(&page.Record)
		row.Text = page.Text
		row.Markdown = page.Markdown
		row.OptOuts = page.OptOuts
		row.Unchanged = page.Unchanged
		row.Robots = page.Robots
		return write(ctx, row)
	})
	crawl.OnSkip(func(ctx context.Context, skip crawler.Skip) error {
		page := storage.Page{
			Outcome:    skip.Outcome,
			Reason:     skip.Reason,
			Detail:     skip.Detail,
			Status:     skip.Status,
			RobotsLine: skip.RobotsLine,
		}
		return write(ctx, columns.Row{URL: skip.URL, Page: &page, InSitemap: skip.InSitemap})
	})
}

func brokenStream(cause error) error {
	return pipeline.ConsumerError{Err: fmt.Errorf("cannot write the stream: %w; the same command sends every page again", cause)}
}

// readerHasGone watches a pipe until it has been emptied. A reader that leaves before the stream's end may have lost any line.
func readerHasGone(ctx context.Context, out io.Writer, isStopping bool) bool {
	const step = 10 * time.Millisecond
	const lastLook = 100 * time.Millisecond // for a reader that fails on what it has just read
	// The wait has an end, as a program may read only once we have exited.
	patience := 10 * time.Second
	if isStopping {
		patience = lastLook
	}
	before := -1
	var lastRead time.Time
	for ctx.Err() == nil {
		unread, isBroken, isPipe := pipeState(out)
		if isBroken || !isPipe {
			return isBroken
		}
		if unread != before {
			before, lastRead = unread, time.Now()
		}
		idle := time.Since(lastRead)
		if idle > patience || unread == 0 && idle > lastLook {
			return false
		}
		time.Sleep(step)
	}
	return false
}
