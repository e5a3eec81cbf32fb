package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/politely/politely/internal/indexing"
	"github.com/politely/politely/internal/option"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/internal/workbench"
	"github.com/politely/politely/storage"
)

// A robotsDiff is one run of "robots diff".
type robotsDiff struct {
	*Process
	view    *viewpoint
	choice  *runChoice
	urlFile string
	format  report.Format
}

func (p *Process) robotsDiffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Tell which URLs an edit blocks or opens",
		Long: `Tell which URLs an edit blocks or opens: those in --urls, or else those of the
last finished crawl. Exits with 1 if any is newly blocked.

OLD and NEW are each a file, - for standard input, or a site's URL.`,
		Example: `  git show main:robots.txt | politely robots diff - robots.txt --urls urls.txt
  politely robots diff https://example.com robots.txt`,
		Args: needArgs(2, 2),
	}
	d := robotsDiff{Process: p, view: chooseViewpoint(command)}
	addFlag(command.Flags(), "urls", option.Text(&d.urlFile, "FILE", ""), "URLs or paths to compare on: lines, CSV, xlsx or a sitemap; - for standard input")
	addFormatFlag(command, &d.format)
	d.choice = p.chooseRun(command)
	d.choice.wantsWholeSite = true
	command.Flags().Lookup("run").Usage = "the run to read (default: the last finished one of the site that was crawled last)"
	d.choice.expose(command.Flags(), "user-agent", "header", "timeout", "allow-private")
	command.RunE = func(command *cobra.Command, args []string) error { return d.run(command.Context(), args[0], args[1]) }
	return command
}

func (d *robotsDiff) run(ctx context.Context, oldName, newName string) error {
	if countStdin(oldName, newName, d.urlFile) > 1 {
		return usagef("only one of OLD, NEW and --urls can be standard input")
	}
	if err := d.choice.complete(d.Getenv); err != nil {
		return err
	}
	before, err := d.readSide(ctx, oldName)
	if err != nil {
		return err
	}
	after, err := d.readSide(ctx, newName)
	if err != nil {
		return err
	}
	diff := workbench.NewDiff(d.view.tester(before), d.view.tester(after))
	rows := report.NewRowWriter(d.Stdout, d.format, func(c *workbench.Reversal) []string {
		return []string{ruling(c.Allowed, c.URL, c.Line, c.Rule)}
	})
	err = d.eachURL(ctx, cmp.Or(before.origin(), after.origin()), func(url string, indexable *bool) error {
		if change, changed := diff.Compare(url, indexable); changed {
			return rows.Write(change)
		}
		return nil
	})
	if err := rows.Close(err); err != nil {
		return err
	}
	if diff.Compared == 0 { // "nothing is blocked" would be a false comfort
		return usagef("no URLs to compare on: give a list with --urls, or crawl the site first")
	}
	return d.summarise(diff)
}

func countStdin(names ...string) int {
	count := 0
	for _, name := range names {
		if name == "-" {
			count++
		}
	}
	return count
}

// readSide reads OLD or NEW, whose rules must be known.
func (d *robotsDiff) readSide(ctx context.Context, name string) (*robotsSource, error) {
	source, err := d.readRobots(ctx, d.choice.settings, name)
	if err != nil {
		return nil, err
	}
	return source, source.unreachable()
}

// eachURL leaves out a crawl's URLs on other sites than that of a live source.
func (d *robotsDiff) eachURL(ctx context.Context, origin string, use func(url string, indexable *bool) error) error {
	if d.urlFile != "" {
		encoder := workbench.NewEncoder("")
		return d.eachListedURL(d.urlFile, func(typed string) error {
			url, err := encoder.Encode(typed)
			if err != nil {
				return usageError{err}
			}
			return use(url, nil)
		})
	}
	return d.read(ctx, d.choice, func(run storage.Reader) error {
		d.note("Comparing on run %s of %s", run.Run().ID, report.SiteName(run.Run().Site))
		for record, err := range run.Records(ctx) {
			if err != nil {
				return err
			}
			onOtherSite := origin != "" && weburl.Origin(record.URL) != origin
			if !record.InScope() || onOtherSite {
				continue
			}
			if err := use(record.URL, new(indexing.WantsIndexing(&record, d.view.agent))); err != nil {
				return err
			}
		}
		return nil
	})
}

func (d *robotsDiff) summarise(diff *workbench.Diff) error {
	blocking, opening := diff.Causes()
	var lines []string
	for _, cause := range append(blocking, opening...) {
		lines = append(lines, describeCause(cause, d.view.agent))
	}
	if len(lines) == 0 {
		compared := report.Count(diff.Compared, "URL")
		lines = []string{fmt.Sprintf("This change makes no difference for %s to the %s compared.", d.view.agent, compared)}
	}
	return cmp.Or(report.WriteLines(d.proseOutput(d.format), lines...), foundIf(len(blocking) > 0))
}

func describeCause(cause workbench.Cause, agent string) string {
	verb := "blocks"
	if cause.Opens {
		verb = "opens"
	}
	by := "by line"
	if cause.Removed {
		by = "blocked until now by line"
	}
	what := report.Count(cause.URLs, "URL")
	if cause.Indexable > 0 {
		what = report.Count(cause.Indexable, "indexable page")
		if others := cause.URLs - cause.Indexable; others > 0 {
			what += " and " + report.Count(others, "other URL")
		}
	}
	return fmt.Sprintf("This change %s %s for %s, %s %d: %s", verb, what, agent, by, cause.Line, cause.Rule)
}
