package cli

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/compare"
	"github.com/politely/politely/internal/option"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/storage"
)

func (p *Process) exportCommand() *cobra.Command {
	var (
		format report.Format
		path   string
	)
	command := &cobra.Command{
		Use:   "export pages|links|findings|causes|sources|checks|hosts|markdown|warc",
		Short: "Write a run's records as JSON Lines or CSV, or its pages as Markdown or WARC",
		Example: `  politely export pages --out pages.csv
  politely export links | jq -r .to
  politely export pages --extract price=css:.price   # these need a crawl with --keep-bodies
  politely export markdown --out pages
  politely export warc --out site.warc.gz`,
		ValidArgs: []string{"pages", "links", "findings", "causes", "sources", "checks", "hosts", "markdown", "warc"},
		Args:      oneOfValidArgs,
	}
	addFlag(command.Flags(), "format", option.Choice(&format, report.JSONLines, report.CSV), "how to write the rows")
	addFlag(command.Flags(), "out", option.Text(&path, "FILE", ""),
		"the file, whose extension chooses the format, or markdown's folder; otherwise standard output")
	choice := p.chooseRun(command)
	choice.expose(command.Flags(), "extract")
	choice.exposeGroup(command.Flags(), option.Audit)
	command.RunE = func(command *cobra.Command, args []string) error {
		ctx, what := command.Context(), args[0]
		if err := checkExportFlags(command, what, path); err != nil {
			return err
		}
		if what == "markdown" {
			return p.exportMarkdown(ctx, choice, path)
		}
		if err := choice.checkWritable("out", strings.TrimPrefix(path, "-")); err != nil {
			return err
		}
		switch what {
		case "warc":
			return p.exportWARC(ctx, choice, path)
		case "pages":
			return p.exportPages(ctx, choice, format, path)
		default:
			return p.writeTo(path, func(out io.Writer) error { return p.export(ctx, out, what, format, choice) })
		}
	}
	return command
}

func (p *Process) export(ctx context.Context, out io.Writer, what string, format report.Format, choice *runChoice) error {
	if what == "findings" || what == "causes" { // these say what is new
		return p.withComparison(ctx, choice, func(c *compare.Comparison) error { return exportAudit(ctx, out, what, format, c.Audit) })
	}
	return p.read(ctx, choice, func(run storage.Reader) error {
		switch what {
		case "links":
			return report.WriteRows(out, format, report.Links(ctx, run))
		case "hosts":
			return report.WriteRows(out, format, report.Hosts(ctx, run))
		}
		audited, err := audit.New(ctx, run, choice.pipeline.Audit)
		if err != nil {
			return err
		}
		return exportAudit(ctx, out, what, format, audited)
	})
}

func exportAudit(ctx context.Context, out io.Writer, what string, format report.Format, a *audit.Audit) error {
	switch what {
	case "causes":
		rows := report.NewRowWriter[report.CauseRow](out, format, nil)
		return rows.Close(report.EachCause(ctx, a, rows.Write))
	case "sources":
		rows := report.NewRowWriter[report.SourceRow](out, format, nil)
		return rows.Close(report.EachSource(ctx, a, rows.Write))
	case "checks":
		rows := report.NewRowWriter[report.CheckRow](out, format, nil)
		return rows.Close(report.EachCheck(ctx, a, rows.Write))
	default:
		rows := report.NewRowWriter[report.FindingRow](out, format, nil)
		return rows.Close(report.EachFinding(ctx, a, rows.Write))
	}
}

func oneOfValidArgs(command *cobra.Command, args []string) error {
	if len(args) != 1 || !slices.Contains(command.ValidArgs, args[0]) {
		return usagef("name one of: %s", strings.Join(command.ValidArgs, ", "))
	}
	return nil
}
