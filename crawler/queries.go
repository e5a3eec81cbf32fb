package crawler

import (
	"github.com/politely/politely/internal/pagequery"
	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/storage/facts"
)

// A PageCheck requires or forbids a match in HTML pages. The crawl stores what it finds
// and the check itself, and an audit of the run makes findings of that.
type PageCheck struct {
	ID       string // such as "price-missing"; not that of a built-in check
	Severity string // "error", "warning" or "notice"; "" for a warning
	URL      string // a pattern in robots.txt syntax; "" for every page
	// Exactly one of these is set, to an expression as in [Job.Extract], such as "css:.price".
	Require string
	Forbid  string
	Message string // for the findings; optional
}

func (j *Job) storedChecks() []runstate.PageCheck {
	var checks []runstate.PageCheck
	for _, check := range j.Checks {
		checks = append(checks, runstate.PageCheck(check))
	}
	return checks
}

func (j *Job) checkQueries() error {
	if _, err := pagequery.ParseExtractors(j.Extract); err != nil {
		return &ConfigError{"Extract", err}
	}
	if _, err := pagequery.ParseChecks(j.storedChecks()); err != nil {
		return &ConfigError{"Checks", err}
	}
	return nil
}

// valuesByName leaves out the extractors of which nothing is known.
func valuesByName(results []facts.Extracted) map[string][]string {
	if len(results) == 0 {
		return nil
	}
	values := make(map[string][]string, len(results))
	for _, result := range results {
		if result.Known() {
			values[result.Name] = append([]string{}, result.Values...)
		}
	}
	return values
}
