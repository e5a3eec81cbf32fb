package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/internal/workbench"
	"github.com/politely/politely/robots"
)

func (p *Process) robotsAgentsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "agents SOURCE",
		Short:   "Show what well-known crawlers may do",
		Long:    "Show what search, image, ad, archive and AI crawlers may do on a site.\n\n" + sourceHelp,
		Example: "  politely robots agents https://example.com",
		Args:    needArgs(1, 1),
	}
	var format report.Format
	addFormatFlag(command, &format)
	p.runOnRobots(command, func(source *robotsSource, _ []string) error {
		if err := source.unreachable(); err != nil {
			return err
		}
		return p.writeAgents(source.as(robots.Google), format)
	})
	return command
}

const agentColumns = "%-22s %-17s %-12s %-7s %s"

func (p *Process) writeAgents(file *robots.File, format report.Format) error {
	if format == report.Text {
		heading := fmt.Sprintf(agentColumns, "AGENT", "OPERATOR", "CLASS", "ACCESS", "GROUP")
		if err := report.WriteLines(p.Stdout, heading); err != nil {
			return err
		}
	}
	rows := report.NewRowWriter(p.Stdout, format, accessText)
	if err := writeAll(rows, workbench.Agents(file)); err != nil {
		return err
	}
	return writeSignals(p.proseOutput(format), file.Signals())
}

func accessText(a *workbench.Access) []string {
	group := "none"
	if a.Line > 0 {
		group = fmt.Sprintf("%.40s, line %d", a.Group, a.Line)
	}
	return []string{fmt.Sprintf(agentColumns, a.Agent, a.Operator, a.Class, a.Access, group)}
}

func writeSignals(out io.Writer, signals []robots.Signal) error {
	if len(signals) == 0 {
		return nil
	}
	lines := []string{"", "The site also states how its content may be used:"}
	for _, signal := range signals {
		lines = append(lines, fmt.Sprintf("  line %d: %s", signal.Line, strings.TrimSpace(signal.Text)))
	}
	return report.WriteLines(out, lines...)
}
