package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/internal/workbench"
)

func (p *Process) robotsTestCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "test SOURCE [URL...]",
		Short: "Tell whether URLs are allowed, and by which line",
		Long: `Tell whether URLs or paths are allowed, and by which line. Without any, they are
read from standard input, as lines or a table. Exits with 1 if one is blocked.

` + sourceHelp,
		Example: `  politely robots test robots.txt /admin/ '/search?q=tea'
  politely robots test https://example.com/some/page
  politely robots test https://example.com --agent GPTBot < urls.txt`,
		Args: needArgs(1, unlimited),
	}
	var format report.Format
	view := chooseViewpoint(command)
	addFormatFlag(command, &format)
	p.runOnRobots(command, func(source *robotsSource, urls []string) error {
		tester := view.tester(source)
		unreachable := source.unreachable()
		blocked := false
		rows := report.NewRowWriter(p.Stdout, format, view.verdictText())
		err := p.eachTestURL(source, urls, func(url string) error {
			verdict := tester.Explain(url)
			if unreachable != nil {
				verdict = workbench.Verdict{URL: url, Note: "robots.txt unreachable"}
			}
			blocked = blocked || !verdict.Allowed
			return rows.Write(verdict)
		})
		return cmp.Or(rows.Close(err), unreachable, foundIf(blocked))
	})
	return command
}

// eachTestURL takes the arguments, or else standard input, or else the URL of a live source itself.
func (p *Process) eachTestURL(source *robotsSource, args []string, use func(url string) error) error {
	encoder := workbench.NewEncoder(source.origin())
	count := 0
	encode := func(typed string) error {
		count++
		url, err := encoder.Encode(typed)
		if err != nil {
			return usageError{err}
		}
		return use(url)
	}
	for _, typed := range args {
		if err := encode(typed); err != nil {
			return err
		}
	}
	atTerminal := terminalOf(p.Stdin) != nil
	stdinIsFree := source.name != "-"
	ownURLWillDo := atTerminal && source.url != "" // so do not wait for the user to type
	if count == 0 && stdinIsFree && !ownURLWillDo {
		if atTerminal {
			p.note("Type URLs or paths, one a line, and end with Ctrl-D.")
		}
		if err := p.eachListedURL("-", encode); err != nil {
			return err
		}
	}
	switch {
	case count > 0:
		return nil
	case source.url != "":
		return encode(source.url)
	default:
		return usagef("no URLs to test: give them as arguments or on standard input")
	}
}

// verdictText names the group whenever it differs from the one before.
func (v *viewpoint) verdictText() func(*workbench.Verdict) []string {
	group := -1
	return func(verdict *workbench.Verdict) (lines []string) {
		rulesUnknown := !verdict.Allowed && verdict.Line == 0
		if verdict.GroupLine != group && !rulesUnknown {
			lines = append(lines, v.groupText(verdict))
		}
		group = verdict.GroupLine
		lines = append(lines, ruling(verdict.Allowed, verdict.URL, verdict.Line, verdict.Rule))
		if verdict.Note != "" {
			lines = append(lines, "         note: "+verdict.Note)
		}
		return lines
	}
}

func (v *viewpoint) groupText(verdict *workbench.Verdict) string {
	if verdict.GroupLine == 0 {
		return "No group applies to " + v.agent + "."
	}
	return fmt.Sprintf("%s obeys the group on line %d: %s", v.agent, verdict.GroupLine, verdict.Group)
}

func ruling(allowed bool, url string, line int, rule string) string {
	word := "blocked"
	if allowed {
		word = "allowed"
	}
	if line == 0 {
		return word + "  " + url + "  (no rule)"
	}
	return fmt.Sprintf("%s  %s  (line %d: %s)", word, url, line, rule)
}
