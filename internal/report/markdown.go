package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"
)

// So that a report fits in a comment on a pull request.
const (
	maxFindingsInMarkdown = 10
	maxCausesInMarkdown   = 40
	maxExamplesInMarkdown = 3
)

// WriteMarkdown writes a short report.
func (s *Summary) WriteMarkdown(out io.Writer) error {
	w := bufio.NewWriter(out) // keeps the first error for Flush
	line := func(format string, args ...any) { _, _ = fmt.Fprintf(w, format+"\n", args...) }
	line("# Audit of %s\n", Code(SiteName(s.Run.Site)))
	if partial := s.Partial(); partial != "" {
		line("> **%s**\n", escapeMarkdown(partial))
	}
	line("%s in %s.", s.Headline(), Count(s.Run.Counts.PagesRequested+s.Run.Counts.PagesCarried, "page"))
	for _, note := range s.Unchecked() {
		line("%s", note)
	}
	if s.Diff != nil {
		line("\n## What changed\n")
		_ = s.Diff.WriteMarkdown(w, "###", maxFindingsInMarkdown)
	}
	shown := s.Causes[:min(len(s.Causes), maxCausesInMarkdown)]
	for i, cause := range shown {
		line("\n## %d. %s (%s)\n\n%s\n", i+1, escapeMarkdown(cause.Check.Title), cause.Severity, Code(cause.Label))
		line("%s **Fix:** %s (`%s`, cause `%s`)\n", cause.Check.Why, escapeMarkdown(cause.Check.Fix), cause.Check.ID, cause.ID)
		examples := cause.Examples[:min(len(cause.Examples), maxExamplesInMarkdown)]
		for _, f := range examples {
			line("- %s: %s%s", Code(f.URL), Code(f.Detail), markdownSource(newFindingRow(&f)))
		}
		if hidden := cause.Findings - len(examples); hidden > 0 {
			line("- and %s more; `politely export findings` has them all", thousands(hidden))
		}
	}
	if hidden := len(s.Causes) - len(shown); hidden > 0 {
		line("\nAnd %s; `politely export causes` has them all.", Count(hidden, "more cause"))
	}
	line("\n## Checks\n\n%s.\n", s.CheckCounts())
	for _, gap := range s.Gaps() {
		line("- Not checked: %s, because %s", strings.Join(gap.Checks, ", "), Code(gap.Reason))
	}
	return w.Flush()
}

func markdownSource(f FindingRow) (text string) {
	switch {
	case f.File != "":
		text = "; see " + Code(f.Place())
	case len(f.Sources) > 0:
		text = "; see " + Code(f.Sources[0])
	}
	if len(f.Sources) > 0 && f.SourceTexts[0] != "" {
		text += " (" + Code(f.SourceTexts[0]) + ")"
	}
	if f.SourceCount > 1 {
		text += " and " + Count(f.SourceCount-1, "more page")
	}
	return text
}

// Code puts crawled text in a Markdown code span, within which no markup, link or @mention has any effect.
func Code(text string) string {
	return "`" + strings.ReplaceAll(clip(Plain(cmp.Or(text, " ")), 300), "`", "'") + "`"
}

func escapeMarkdown(text string) string {
	var escaped strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\`*_[]<>|~&@#", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}
