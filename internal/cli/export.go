package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/storage"
)

func (p *Process) exportCommand() *cobra.Command {
	var format report.Format
	command := &cobra.Command{
		Use:   "export pages|links|findings|hosts",
		Short: "Write a run's records as JSON Lines or CSV",
		Example: `  politely export pages --format csv > pages.csv
  politely export links | jq -r .to`,
		ValidArgs: []string{"pages", "links", "findings", "hosts"},
		Args:      oneOfValidArgs,
	}
	addFlag(command.Flags(), "format", choiceValue(&format, report.JSONLines, report.CSV), "how to write the rows")
	choice := chooseRun(command)
	choice.expose(command.Flags(), auditFlags...)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx := command.Context()
		if args[0] == "findings" {
			return p.withComparison(ctx, choice, func(c *report.Comparison) error {
				return report.WriteFindings(ctx, c.Audit, report.NewRowWriter[report.FindingRow](p.Stdout, format, nil))
			})
		}
		return p.read(ctx, choice, func(run storage.Reader) error {
			switch args[0] {
			case "pages":
				return report.WriteRows(p.Stdout, format, report.Pages(ctx, run, choice.audit.Agent))
			case "links":
				return report.WriteRows(p.Stdout, format, report.Links(ctx, run))
			default:
				return report.WriteRows(p.Stdout, format, report.Hosts(ctx, run))
			}
		})
	}
	return command
}

func oneOfValidArgs(command *cobra.Command, args []string) error {
	if len(args) != 1 || !slices.Contains(command.ValidArgs, args[0]) {
		return usagef("name one of: %s", strings.Join(command.ValidArgs, ", "))
	}
	return nil
}
