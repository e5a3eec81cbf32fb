package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/compare"
	"github.com/politely/politely/internal/diff"
	"github.com/politely/politely/storage"
)

const maxDifferencesShown = 50 // of each kind

// A differenceVisitor is also given the severity of a finding, and 0 for any other difference.
type differenceVisitor func(diff.Difference, audit.Severity) error

// EachDifference calls visit for every difference from the earlier run. All text is [Plain].
func EachDifference(ctx context.Context, c *compare.Comparison, visit func(diff.Difference) error) error {
	return eachDifference(ctx, c, func(d diff.Difference, _ audit.Severity) error { return visit(d) })
}

func eachDifference(ctx context.Context, c *compare.Comparison, visit differenceVisitor) error {
	err := c.Audit.Walk(ctx, audit.Visitor{Finding: func(f *audit.Finding) error {
		if !f.New {
			return nil
		}
		return visit(findingDifference(diff.FindingNew, f), f.Severity)
	}})
	if err != nil {
		return err
	}
	return eachOtherDifference(ctx, c, visit)
}

// eachOtherDifference gives all but the new findings.
func eachOtherDifference(ctx context.Context, c *compare.Comparison, visit differenceVisitor) error {
	for f, err := range c.Audit.Fixed(ctx) {
		if err != nil {
			return err
		}
		if err := visit(findingDifference(diff.FindingFixed, &f), f.Severity); err != nil {
			return err
		}
	}
	visitPlain := func(d diff.Difference) error {
		for name, field := range d.Fields {
			d.Fields[name] = diff.Field{Before: Plain(field.Before), After: Plain(field.After)}
		}
		return visit(d, 0)
	}
	if err := c.Robots(ctx, c.Audit.Settings().Agent, visitPlain); err != nil {
		return err
	}
	return c.Pages(ctx, visitPlain)
}

func findingDifference(kind diff.Kind, f *audit.Finding) diff.Difference {
	return diff.Difference{
		Kind: kind, URL: Plain(f.URL), Reason: Plain(f.Detail), Fields: map[string]diff.Field{},
		Check: f.Check.ID, ID: f.ID.String(), Severity: f.Severity.String(),
	}
}

// A DiffSummary holds the differences from an earlier run, cut down to size.
type DiffSummary struct {
	Since storage.Run // has no ID if there was none
	Lists []*DiffList
}

// A DiffList holds the differences of one kind.
type DiffList struct {
	Kind  diff.Kind
	Title string
	Count int
	Shown []diff.Difference // the gravest, or else the first

	severities   []audit.Severity // of Shown
	noun, suffix string           // as in "2 pages gone"
}

// Hidden counts the differences that are not in Shown.
func (l *DiffList) Hidden() int { return l.Count - len(l.Shown) }

func emptyDiffSummary(c *compare.Comparison) *DiffSummary {
	s := &DiffSummary{Lists: []*DiffList{
		{Kind: diff.FindingNew, Title: "New findings", noun: "new finding"},
		{Kind: diff.FindingFixed, Title: "Fixed findings", noun: "finding", suffix: " fixed"},
		{Kind: diff.RobotsChanged, Title: "robots.txt changes", noun: "robots.txt change"},
		{Kind: diff.Gone, Title: "Pages gone", noun: "page", suffix: " gone"},
		{Kind: diff.Added, Title: "Pages added", noun: "page", suffix: " added"},
		{Kind: diff.Changed, Title: "Pages changed", noun: "page", suffix: " changed"},
	}}
	if c.From != nil {
		s.Since = c.From.Run()
	}
	return s
}

// NewDiffSummary gathers the first few differences of each kind.
func NewDiffSummary(ctx context.Context, c *compare.Comparison) (*DiffSummary, error) {
	s := emptyDiffSummary(c)
	return s, eachDifference(ctx, c, s.add)
}

// Of returns the list of one kind.
func (s *DiffSummary) Of(kind diff.Kind) *DiffList {
	return s.Lists[slices.IndexFunc(s.Lists, func(l *DiffList) bool { return l.Kind == kind })]
}

func (s *DiffSummary) add(d diff.Difference, severity audit.Severity) error {
	list := s.Of(d.Kind)
	list.Count++
	at := len(list.Shown)
	for at > 0 && list.severities[at-1] < severity {
		at--
	}
	if at < maxDifferencesShown {
		length := min(len(list.Shown)+1, maxDifferencesShown)
		list.Shown = slices.Insert(list.Shown, at, d)[:length]
		list.severities = slices.Insert(list.severities, at, severity)[:length]
	}
	return nil
}

// Any reports whether anything changed.
func (s *DiffSummary) Any() bool {
	return slices.ContainsFunc(s.Lists, func(l *DiffList) bool { return l.Count > 0 })
}

// String sums the differences up, as in "2 new findings, 1 page gone".
func (s *DiffSummary) String() string {
	var parts []string
	for _, list := range s.Lists {
		if list.Count > 0 {
			parts = append(parts, Count(list.Count, list.noun)+list.suffix)
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "nothing changed")
}

// Details describes a difference in a few lines, without its kind and URL.
func Details(d diff.Difference) (lines []string) {
	switch {
	case d.Check != "":
		lines = []string{fmt.Sprintf("%s %s: %s", d.Severity, d.Check, d.Reason)}
	case d.Reason != "":
		lines = []string{d.Reason}
	}
	for _, name := range slices.Sorted(maps.Keys(d.Fields)) {
		field := readableField(d, name)
		lines = append(lines, fmt.Sprintf("%s: “%s” → “%s”", name, clip(field.Before, 200), clip(field.After, 200)))
	}
	const few = 10
	for _, url := range d.Blocked[:min(len(d.Blocked), few)] {
		lines = append(lines, "blocks "+url)
	}
	for _, url := range d.Opened[:min(len(d.Opened), few)] {
		lines = append(lines, "opens "+url)
	}
	return lines
}

func readableField(d diff.Difference, name string) diff.Field {
	field := d.Fields[name]
	if name == "text" { // the hashes mean nothing to a reader
		field.Before, _, _ = strings.Cut(field.Before, " (")
		field.After, _, _ = strings.Cut(field.After, " (")
		if field.Before == field.After {
			field.After += ", reworded"
		}
	}
	return field
}

// WriteMarkdown writes the differences under headings of the given level.
func (s *DiffSummary) WriteMarkdown(out io.Writer, heading string, limit int) error {
	since := "This is the first run"
	if s.Since.ID != "" {
		since = "Since run " + s.Since.ID
	}
	lines := []string{since + ": " + s.String() + "."}
	for _, list := range s.Lists {
		if list.Count == 0 {
			continue
		}
		lines = append(lines, "", fmt.Sprintf("%s %s: %s", heading, list.Title, thousands(list.Count)), "")
		shown := list.Shown[:min(len(list.Shown), limit)]
		for _, d := range shown {
			lines = append(lines, "- "+Code(d.URL))
			for _, detail := range Details(d) {
				lines = append(lines, "  - "+Code(detail))
			}
		}
		if hidden := list.Count - len(shown); hidden > 0 {
			lines = append(lines, fmt.Sprintf("- and %s more; `politely diff` has them all", thousands(hidden)))
		}
	}
	return WriteLines(out, lines...)
}
