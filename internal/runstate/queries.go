package runstate

import (
	"slices"
	"strings"
)

// A PageCheck is a check of the user's own. The crawler's type of that name describes the fields.
type PageCheck struct {
	ID       string `json:"id"`
	Severity string `json:"severity,omitempty"`
	URL      string `json:"url,omitempty"`
	Require  string `json:"require,omitempty"`
	Forbid   string `json:"forbid,omitempty"`
	Message  string `json:"message,omitempty"`
}

// ExtractorNames returns the names of the run's extractors, in order.
func (c Config) ExtractorNames() []string {
	var names []string
	for _, extractor := range c.Extract {
		name, _, _ := strings.Cut(extractor, "=")
		names = append(names, strings.TrimSpace(name))
	}
	return names
}

// HasQueriesOf reports whether this config evaluates every expression that the other does, on the same pages.
func (c Config) HasQueriesOf(other Config) bool {
	lacksExtractor := func(extractor string) bool { return !slices.Contains(c.Extract, extractor) }
	lacksCheck := func(wanted PageCheck) bool { return !slices.ContainsFunc(c.Checks, wanted.asksLike) }
	return !slices.ContainsFunc(other.Extract, lacksExtractor) && !slices.ContainsFunc(other.Checks, lacksCheck)
}

func (p PageCheck) asksLike(other PageCheck) bool {
	return p.URL == other.URL && p.Require+p.Forbid == other.Require+other.Forbid
}
