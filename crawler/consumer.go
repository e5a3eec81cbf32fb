package crawler

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/politely/politely/frontier"
	"github.com/politely/politely/internal/diff"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/recrawl"
	"github.com/politely/politely/storage"
)

// A consumer is a crawl's callbacks.
type consumer struct {
	readList func(storage.Reader) error // of a Check

	onPage   []func(context.Context, *Page) error
	onSkip   []func(context.Context, Skip) error
	onChange []func(context.Context, Change) error
	onHTML   []htmlCallback
	reports  bool
	confirm  func(ctx context.Context, isStopping bool) error
}

// ErrPagesLost is for a callback to wrap if it has lost pages that it had accepted, as when
// they were still in a pipe that has broken. The next Run then delivers every page, and none as unchanged.
var ErrPagesLost = errors.New("accepted pages were lost")

// AwaitReport is for politely's own command line, which tells a run's changes in a report. Until
// that has left its audit note, the run is no baseline. Other programs have no use for it.
func (c *Crawl) AwaitReport() { c.consumer.reports = true }

// ConfirmDelivery is for politely's own command line, whose accepted pages may still be in a pipe. confirm is called before
// a start's last commit, and may wrap [ErrPagesLost]. Other programs have no use for it.
func (c *Crawl) ConfirmDelivery(confirm func(ctx context.Context, isStopping bool) error) {
	c.consumer.confirm = confirm
}

// OnPage has each page given to accept. A page counts as done only once accept
// has returned nil, so after an error or a crash the next Run delivers it again,
// perhaps with a few that were accepted just before. While accept is slow, so is the crawl.
// The pages that [Job.RevisitEvery] leaves unasked come last, as unchanged.
func (c *Crawl) OnPage(accept func(context.Context, *Page) error) {
	c.consumer.onPage = append(c.consumer.onPage, accept)
}

// OnSkip is like [Crawl.OnPage], for the pages that have no answer. Those that
// only scope or nofollow kept out come last, as any later link could let them in.
func (c *Crawl) OnSkip(accept func(context.Context, Skip) error) {
	c.consumer.onSkip = append(c.consumer.onSkip, accept)
}

// OnChange has the changes since it was last called given to accept, after
// the last page. The run is finished only once all have been accepted.
func (c *Crawl) OnChange(accept func(context.Context, Change) error) {
	c.consumer.onChange = append(c.consumer.onChange, accept)
}

// Pages is [Crawl.Run] as a loop. A page is accepted when the loop asks for the
// next, so the one at which it breaks off is delivered again by the next run.
// An error is Run's, and ends the loop.
func (c *Crawl) Pages(ctx context.Context) iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		to, left := c.consumer, false
		to.onPage = append(slices.Clip(to.onPage), func(_ context.Context, page *Page) error {
			left = !yield(page, nil)
			if left {
				return errors.New("the loop has ended")
			}
			return nil
		})
		if _, err := c.run(ctx, to); err != nil && !left {
			yield(nil, err)
		}
	}
}

func (c consumer) wantsResults() bool { return len(c.onPage)+len(c.onSkip)+len(c.onHTML) > 0 }

func notify[News *Page | Skip | Change](ctx context.Context, callbacks []func(context.Context, News) error, news News) error {
	for _, accept := range callbacks {
		if err := accept(ctx, news); err != nil {
			return err
		}
	}
	return nil
}

func (c consumer) deliverer(ctx context.Context, policy *frontier.Config) func(*frontier.Delivery) error {
	scraper := newScraper(c.onHTML, policy.Log)
	return func(d *frontier.Delivery) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		if d.Outcome != storage.Fetched {
			return notify(ctx, c.onSkip, newSkip(&d.Record))
		}
		page := newPage(d, policy)
		if len(c.onHTML) > 0 && page.Body != nil {
			d.Visits = scraper.scrape(page)
		}
		return notify(ctx, c.onPage, page)
	}
}

// deliverLast delivers what is known only when nothing is left to fetch.
func (c consumer) deliverLast(ctx context.Context, store storage.Store, run storage.Reader, policy *frontier.Config) error {
	if len(c.onPage) > 0 {
		if err := frontier.DeliverCarried(ctx, run, policy.Keeper, c.deliverer(ctx, policy)); err != nil {
			return err
		}
	}
	if err := c.deliverUnqueued(ctx, run); err != nil {
		return err
	}
	return c.deliverChanges(ctx, store, run)
}

// deliverUnqueued gives the pages that only scope or nofollow kept out.
func (c consumer) deliverUnqueued(ctx context.Context, run storage.Reader) error {
	if len(c.onSkip) == 0 || run.Run().Counts.Skipped == 0 {
		return nil
	}
	for record, err := range run.Records(ctx) {
		if err != nil {
			return err
		}
		if record.Role == queue.RoleNone && record.InScope() && !record.IsAsset() {
			if err := notify(ctx, c.onSkip, newSkip(&record)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c consumer) deliverChanges(ctx context.Context, store storage.Store, run storage.Reader) error {
	if len(c.onChange) == 0 {
		return nil
	}
	history, err := recrawl.History(ctx, store, run.Run().Site)
	if err != nil {
		return err
	}
	from := recrawl.LastAnnounced(history, run.Run().Baseline)
	runs, err := recrawl.OpenRuns(ctx, store, history, from, run)
	if err != nil {
		return err
	}
	err = runs.Pages(ctx, func(difference diff.Difference) error { return notify(ctx, c.onChange, newChange(&difference)) })
	if closing := runs.CloseEarlier(); err == nil {
		return closing
	}
	return err
}
