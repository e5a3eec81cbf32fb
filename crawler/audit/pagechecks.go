package audit

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/pagequery"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

// A pageCheck judges what the crawl found for one of [crawler.Job.Checks]. It belongs to one audit.
type pageCheck struct {
	pagequery.Check

	// The pages that it applies to, by whether the run has an answer for them.
	answered, unanswered int
	firstUnanswered      string // a URL, and why
}

// pageChecksOf returns the checks that a run was crawled with. It is never nil.
func pageChecksOf(run storage.Reader) []crawler.PageCheck {
	checks := []crawler.PageCheck{}
	for _, stored := range run.Run().Config.Checks {
		checks = append(checks, crawler.PageCheck(stored))
	}
	return checks
}

func newPageChecks(declared []crawler.PageCheck) ([]*Check, error) {
	var stored []runstate.PageCheck
	for _, check := range declared {
		stored = append(stored, runstate.PageCheck(check))
	}
	parsed, err := pagequery.ParseChecks(stored)
	var checks []*Check
	for _, check := range parsed {
		checks = append(checks, (&pageCheck{Check: check}).asCheck())
	}
	return checks, err
}

func (c *pageCheck) asCheck() *Check {
	check := &Check{
		ID:         c.ID,
		Title:      cmp.Or(c.message(), c.ID),
		Rule:       "A page in which nothing matches " + c.Expression.String(),
		Why:        "It is one of your own checks.",
		Fix:        "Add what " + c.Expression.String() + " looks for.",
		EachURL:    c.judge,
		notChecked: c.whyNotChecked,
		page:       c,
	}
	if c.Forbid != "" {
		check.Rule = "A page in which something matches " + c.Expression.String()
		check.Fix = "Remove what " + c.Expression.String() + " finds."
	}
	for _, severity := range []Severity{Notice, Warning, Error} {
		if severity.String() == c.Severity {
			check.Severity = severity
		}
	}
	return check
}

// message puts the check's message on one line.
func (c *pageCheck) message() string { return strings.Join(strings.Fields(c.Message), " ") }

// looksAt is true of pages that a search engine would not show too, so that a check can forbid a noindex.
func (c *pageCheck) looksAt(record *storage.Record, n node) bool {
	isPage := record.Role == queue.RolePage && record.OK() && record.HTML != nil
	return isPage && !n.is(refreshes|trapped|unlinked) && c.AppliesTo(record.URL)
}

// resultIn returns nil if the page was crawled without the check.
func (c *pageCheck) resultIn(page *facts.HTML) *facts.Extracted {
	return facts.FindExtracted(page.Tested, c.Expression.Key())
}

// matchesIn returns the first match in an HTML page, if there is one, or else says why that is unknown.
func (c *pageCheck) matchesIn(page *storage.Page) (matches []string, whyUnknown string) {
	result := c.resultIn(page.HTML)
	switch {
	case result == nil:
		return nil, "it was crawled without this check"
	case len(result.Values) == 0 && page.PartlyRendered():
		return nil, "it did not render in full"
	default:
		return result.Values, result.Problem
	}
}

func (c *pageCheck) judge(p *Page) {
	if !c.looksAt(&p.Record, p.node) {
		return
	}
	matches, whyUnknown := c.matchesIn(&p.Page)
	var evidence string
	switch {
	case c.Forbid != "" && len(matches) > 0:
		evidence = fmt.Sprintf("%s matches %q", c.Expression, matches[0])
	case c.Require != "" && len(matches) == 0 && whyUnknown == "":
		evidence = "nothing matches " + c.Expression.String()
	default:
		return
	}
	if c.Message == "" {
		p.Report("%s", evidence)
	} else {
		p.Report("%s (%s)", c.message(), evidence)
	}
}

// countAnswers notes for each page check how much of the run it can judge.
func (x *index) countAnswers(ctx context.Context, checks []*Check) error {
	var counting []*pageCheck
	for _, check := range checks {
		if check.page != nil {
			counting = append(counting, check.page)
		}
	}
	if len(counting) == 0 {
		return nil
	}
	for record, err := range x.run.Records(ctx) {
		if err != nil {
			return err
		}
		record = judged(record)
		for _, check := range counting {
			if check.looksAt(&record, x.nodes[record.ID]) {
				check.count(&record)
			}
		}
	}
	return nil
}

func (c *pageCheck) count(record *storage.Record) {
	_, whyUnknown := c.matchesIn(&record.Page)
	if whyUnknown == "" {
		c.answered++
		return
	}
	c.unanswered++
	if c.unanswered == 1 {
		c.firstUnanswered = record.URL + ": " + whyUnknown
	}
}

func (c *pageCheck) whyNotChecked(*index) string {
	switch {
	case c.unanswered > 0:
		return fmt.Sprintf("%d of %s could not be judged, such as %s", c.unanswered, count(c.answered+c.unanswered, "page"), c.firstUnanswered)
	case c.answered > 0:
		return ""
	case c.URL != "":
		return "no HTML page that was read matches " + c.URL
	default:
		return "no HTML page was read"
	}
}

// wasNotAsked reports an earlier page that was crawled without the check. Its fault may be old, so it is not new.
func (c *pageCheck) wasNotAsked(before *storage.Page) bool {
	return before.OK() && before.HTML != nil && c.resultIn(before.HTML) == nil
}

// verdictOn says what it shows that a page no longer gives the check's finding.
func (c *pageCheck) verdictOn(now *storage.Record, n node) verdict {
	v := verdictOnContent(now)
	page := judged(*now)
	switch {
	case v != fixed || !page.OK():
		return v
	case !c.AppliesTo(page.URL):
		return moot
	case !c.looksAt(&page, n) || n.is(shell):
		return unknown
	}
	if _, whyUnknown := c.matchesIn(&page.Page); whyUnknown != "" {
		return unknown
	}
	return fixed
}
