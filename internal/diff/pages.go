package diff

import (
	"context"
	"fmt"
	"strconv"

	"github.com/politely/politely/internal/columns"
	"github.com/politely/politely/internal/indexing"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/trap"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

// Pages calls visit for each page that was added, changed or is gone.
func (r Runs) Pages(ctx context.Context, visit func(Difference) error) error {
	if !Tells(r.To.Run()) {
		return nil
	}
	c := pageComparison{Runs: r, ctx: ctx, visit: visit, agents: map[string]string{}}
	c.hasTraps = r.To.Run().Counts.SkippedFor[storage.ReasonTrap] > 0
	onlyBaseline := r.From != nil && r.To.Run().Baseline == r.From.Run().ID && len(r.Interim) == 0
	answered, err := r.To.Answered(ctx) // a URL with no result is evidence of nothing
	if err != nil {
		return err
	}
	for after, err := range r.To.RecordsOf(ctx, answered) {
		if err != nil {
			return err
		}
		sameAsBefore := (after.NotModified || after.Carried > 0) && onlyBaseline // neither says anything of another run
		if !isPage(after) || sameAsBefore {
			continue
		}
		if err := c.compareWithTold(after); err != nil {
			return err
		}
	}
	if r.across {
		return c.compareUnmet()
	}
	if len(r.Between) == 0 {
		return nil
	}
	return c.compareForgotten()
}

type pageComparison struct {
	Runs
	ctx      context.Context
	visit    func(Difference) error
	hasTraps bool
	agents   map[string]string // the crawler's name, by origin
}

func isPage(r *storage.Record) bool { return r.Role == queue.RolePage }

// compareWithTold gives at most one difference: from the earlier run or, failing that, from an interim one.
func (c *pageComparison) compareWithTold(after *storage.Record) error {
	before, err := find(c.ctx, c.From, after.URL)
	if err != nil {
		return err
	}
	if difference := c.compare(&before, after); difference != nil {
		return c.visit(*difference)
	}
	for _, run := range c.Interim {
		before, err := find(c.ctx, run, after.URL)
		if err != nil {
			return err
		}
		if !isPage(&before) || before.Reason == storage.ReasonNotReached {
			continue
		}
		// A run that told no changes may still have delivered a page.
		if difference := c.compare(&before, after); difference != nil && (difference.Kind == Gone || MayHaveTold(run.Run())) {
			return c.visit(*difference)
		}
	}
	return nil
}

// compareForgotten finds the pages that went in a run in between, and that the last run so never asked for.
func (c *pageComparison) compareForgotten() error {
	for before, err := range c.From.Records(c.ctx) {
		if err != nil {
			return err
		}
		if !isPage(&before) {
			continue
		}
		now, err := find(c.ctx, c.To, before.URL)
		if err != nil {
			return err
		}
		if isPage(&now) {
			continue
		}
		last, err := c.lastSeenBetween(before.URL)
		if err != nil {
			return err
		}
		difference := c.compare(&before, &last)
		if difference == nil || difference.Kind != Gone {
			continue
		}
		if err := c.visit(*difference); err != nil {
			return err
		}
	}
	return nil
}

// lastSeenBetween returns a page's newest record in the runs in between, or a zero record.
func (c *pageComparison) lastSeenBetween(url string) (storage.Record, error) {
	for _, run := range c.Between {
		record, err := find(c.ctx, run, url)
		if err != nil || isPage(&record) {
			return record, err
		}
	}
	return storage.Record{}, nil
}

func (c *pageComparison) isPresent(r *storage.Record) bool {
	known := r.Known()
	if !isPage(r) || !known.OK() {
		return false
	}
	return len(known.Directives) == 0 || !known.Says(c.agent(r.URL), "noindex")
}

func (c *pageComparison) agent(url string) string {
	origin := weburl.Origin(url)
	if _, known := c.agents[origin]; !known {
		file, _ := indexing.RobotsFile(c.ctx, c.To, origin) // without it, only directives for all crawlers count
		c.agents[origin] = file.Agent
	}
	return c.agents[origin]
}

// compare returns nil if there is no difference.
func (c *pageComparison) compare(before, after *storage.Record) *Difference {
	was, is := c.isPresent(before), c.isPresent(after)
	known := after.Known()
	isSettled := known.Conclusive() || known.Reason == storage.ReasonUnlinked
	switch {
	case was != is && c.isChance(before, after):
		return nil
	case was && !is && (known.PartlyRendered() || columns.OnlyOneRendered(before.Known(), known)):
		return nil // the noindex may be owed to how we read the page
	case !was && is:
		return &Difference{Kind: Added, URL: after.URL, Fields: map[string]Field{}}
	case was && !is && isSettled:
		return &Difference{Kind: Gone, URL: after.URL, Fields: map[string]Field{}, Reason: whyGone(known), Target: known.RedirectTo}
	case was && is && c.isBarrenStill(before, after):
		return nil
	case was && is:
		if fields := changedFields(&before.Page, new(c.move.page(after.Page))); len(fields) > 0 {
			return &Difference{Kind: Changed, URL: after.URL, Fields: fields}
		}
	}
	return nil
}

// isChance reports whether a page came or went only in that a trap gave other URLs, or was cut at another point.
func (c *pageComparison) isChance(before, after *storage.Record) bool {
	if c.isPresent(before) {
		return c.hasTraps && after.Known().Reason == storage.ReasonUnlinked && trap.Repeats(before)
	}
	return before.Reason == storage.ReasonTrap || c.hasTraps && trap.Repeats(after)
}

// isBarrenStill reports a page in a trap on which nothing but a clock or a counter can have changed.
func (c *pageComparison) isBarrenStill(before, after *storage.Record) bool {
	inTrap := c.hasTraps && after.Via != 0
	if !inTrap || before.HTML == nil || after.HTML == nil {
		return false
	}
	return after.HTML.Barren && after.HTML.Fingerprint == before.HTML.Fingerprint
}

func whyGone(page *storage.Page) string {
	switch {
	case page.Reason == storage.ReasonUnlinked:
		return page.Reason.String()
	case page.Outcome == storage.Disallowed:
		return fmt.Sprintf("robots.txt rule on line %d", page.RobotsLine)
	case page.OK():
		return "noindex"
	case page.RedirectTo != "":
		return fmt.Sprintf("%d redirect to %s", page.Status, page.RedirectTo)
	default:
		return "HTTP " + strconv.Itoa(page.Status)
	}
}

// Same reports whether a page answers as it did, but for what no reader would notice.
func Same(before, after *storage.Page) bool {
	if !before.OK() || !isWholeHTML(before) || !isWholeHTML(after) {
		return false // their texts cannot be compared
	}
	return !Differ(before, after) && !columns.OnlyOneRendered(before, after)
}

// Differ reports whether any of the compared fields of a page has changed.
func Differ(before, after *storage.Page) bool {
	return len(changedFields(before, after)) > 0
}

func isWholeHTML(page *storage.Page) bool { return page.HTML != nil && !page.Truncated }

func changedFields(before, after *storage.Page) map[string]Field {
	fields := map[string]Field{}
	columns.Compare(before, after, func(name, before, after string) { fields[name] = Field{before, after} })
	return fields
}
