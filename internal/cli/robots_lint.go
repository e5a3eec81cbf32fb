package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/robots"
)

type lintRow struct {
	Line     int             `json:"line"`
	Code     string          `json:"code"`
	Severity robots.Severity `json:"severity"`
	Message  string          `json:"message"`
	Fix      string          `json:"fix"`
	Text     string          `json:"text"`
}

func (p *Process) robotsLintCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "lint SOURCE",
		Short: "Find lines that do not do what they seem to",
		Long: `Find lines that do not do what they seem to. A sound file gives no output.
Exits with 1 if there is an error.

` + sourceHelp,
		Example: "  politely robots lint public/robots.txt\n  politely robots lint https://example.com",
		Args:    needArgs(1, 1),
	}
	var format report.Format
	addFormatFlag(command, &format)
	p.runOnRobots(command, func(source *robotsSource, _ []string) error {
		var problems []lintRow
		failed := false
		for _, problem := range source.lint() {
			failed = failed || problem.Severity == robots.Error
			problems = append(problems, newLintRow(problem))
		}
		rows := report.NewRowWriter(p.Stdout, format, func(row *lintRow) []string { return row.text(source.name) })
		return cmp.Or(writeAll(rows, problems), foundIf(failed))
	})
	return command
}

func newLintRow(p robots.Problem) lintRow {
	return lintRow{Line: p.Line, Code: p.Code, Severity: p.Severity, Message: p.Message, Fix: p.Fix, Text: p.Text}
}

func (r *lintRow) text(file string) []string {
	problem := fmt.Sprintf("%s: %s [%s]", r.Severity, r.Message, r.Code)
	fix := "    fix: " + r.Fix
	if r.Line == 0 {
		return []string{file + ": " + problem, fix}
	}
	return []string{fmt.Sprintf("%s:%d: %s", file, r.Line, problem), fmt.Sprintf("    | %.200s", r.Text), fix}
}
