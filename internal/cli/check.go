package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/frontier"
	"github.com/politely/politely/internal/check"
	"github.com/politely/politely/internal/option"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/internal/urllist"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

// A listCheck is one run of "check".
type listCheck struct {
	*Process
	settings     *settings
	live, tested string // as typed
	format       report.Format
	counts       map[check.Verdict]int
}

func (p *Process) checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check FILE",
		Short: "Follow a list of URLs, or a redirect map, to its ends",
		Long: `Follow each listed URL to its end, and judge it against its expected target if
the list has one. Exits with 1 unless every row is ok.

FILE holds lines, CSV, TSV, xlsx or a sitemap; - is standard input. After Ctrl-C
or a crash, the same command goes on where it stopped.`,
		Example: `  politely check redirects.xlsx
  politely check paths.csv --as https://example.com --format csv > results.csv
  politely check redirects.csv --as https://example.com --on staging.example.com`,
		Args: needArgs(1, 1),
	}
	c := &listCheck{Process: p, settings: p.newSettings(), counts: map[check.Verdict]int{}}
	flags := command.Flags()
	addFlag(flags, "as", option.Text(&c.live, "URL", ""), "the live address of the site under test, and the site of the list's paths")
	addFlag(flags, "on", option.Text(&c.tested, "URL", ""), "ask this site in the live one's place")
	addFormatFlag(command, &c.format)
	c.settings.exposeGroup(flags, option.Pace)
	c.settings.exposeGroup(flags, option.Network)
	c.settings.expose(flags, slices.Concat([]string{"fresh"}, storeFlags, []string{"log-format", "verbose", "quiet"})...)
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := c.settings.complete(p.Getenv); err != nil {
			return err
		}
		defer c.settings.close()
		return c.run(command.Context(), args[0])
	}
	return command
}

func (c *listCheck) run(ctx context.Context, path string) error {
	display := newDisplay(c.Stderr, c.settings.logging)
	c.share(display.log)
	c.settings.crawler.Logger = display.log

	list, err := check.NewList()
	if err != nil {
		return err
	}
	defer list.Close()
	if err := c.fill(ctx, list, path); err != nil {
		return err
	}
	requests, err := c.newCheck(list)
	if err != nil {
		return err
	}
	stopProgress := sync.OnceFunc(display.follow(requests.Progress))
	summary, err := requests.Run(ctx, func(run storage.Reader) error {
		stopProgress()
		return c.writeResults(ctx, list, run)
	})
	stopProgress()
	if exitCode(err) == exitInterrupted {
		c.note("Unfinished, with %s left. Run the same command to go on.", report.Count(summary.Counts.Queued, "URL"))
	}
	if err != nil {
		return err
	}
	return c.summarise(&summary)
}

func (c *listCheck) fill(ctx context.Context, list *check.List, path string) (err error) {
	list.Staging.Live, err = nameOrigin(list, "--as", c.live)
	if err != nil {
		return err
	}
	list.Staging.Tested, err = nameOrigin(list, "--on", c.tested)
	if err != nil {
		return err
	}
	log := c.settings.crawler.Logger
	options := urllist.Options{Targets: true, OnColumns: func(choice string) { log.Info("reading " + choice) }}
	err = c.eachListedRow(path, options, func(row urllist.Row) error {
		if err := list.Add(row.URL, row.Expected); err != nil {
			return usageError{err}
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	if err := list.Complete(); err != nil {
		return usagef("%s: %w", path, err)
	}
	if list.Staging.IsSet() {
		log.Info("asking one site in another's place", "asked", list.Staging.Tested, "live", list.Staging.Live)
	}
	return nil
}

// nameOrigin returns "" for a flag that was not given.
func nameOrigin(list *check.List, flag, typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	url, login, err := weburl.ParseTyped(typed)
	if err != nil {
		return "", usagef("%s: %.200q is %w", flag, weburl.Redact(typed), err)
	}
	origin := weburl.Origin(url)
	if weburl.Target(url) != "/" {
		return "", usagef("%s takes a site without a path, such as %s", flag, origin)
	}
	list.Name(origin, login)
	return origin, nil
}

func (c *listCheck) newCheck(list *check.List) (*crawler.Check, error) {
	s := c.settings
	header, err := s.header()
	if err != nil {
		return nil, err
	}
	client, err := s.newCrawler()
	if err != nil {
		return nil, err
	}
	job := crawler.Job{URLs: list.Named(), Header: header, AllowPrivateStart: true, Fresh: s.pipeline.Job.Fresh, Pace: s.pipeline.Job.Pace}
	requests, err := client.NewCheck(job, list.UnderTest(), list.ID(), frontier.List{URLs: list.URLs, Locate: list.Staging.Locate})
	return requests, s.attribute(err)
}

func (c *listCheck) writeResults(ctx context.Context, list *check.List, run storage.Reader) error {
	rows := report.NewRowWriter(c.Stdout, c.format, resultText)
	for result, err := range list.Judge(ctx, run) {
		if err == nil {
			c.counts[result.Verdict]++
			err = rows.Write(result)
		}
		if err != nil {
			return rows.Close(err)
		}
	}
	return rows.Close(nil)
}

// resultText has nothing to say of a row that is ok.
func resultText(result *check.Result) []string {
	if result.Verdict == check.OK {
		return nil
	}
	line := fmt.Sprintf("%-12s  %s", result.Verdict, result.URL)
	var notes []string
	if result.Hops > 0 {
		line += " -> " + result.FinalURL
	}
	if result.Hops > 1 {
		notes = append(notes, report.Count(result.Hops, "hop"))
	}
	if result.Reason != "" {
		notes = append(notes, result.Reason)
	}
	if result.Verdict == check.WrongTarget {
		notes = append(notes, "expected "+result.Expected)
	}
	if len(notes) > 0 {
		line += "  (" + strings.Join(notes, "; ") + ")"
	}
	return []string{line}
}

func (c *listCheck) summarise(run *crawler.Summary) error {
	total := 0
	var parts []string
	for _, verdict := range check.Verdicts() {
		if n := c.counts[verdict]; n > 0 {
			total += n
			parts = append(parts, fmt.Sprintf("%d %s", n, verdict))
		}
	}
	allOK := c.counts[check.OK] == total
	if allOK && c.settings.logging.quiet {
		return nil
	}
	var closing summary
	closing.line(bold, "Checked %s: %s", report.Count(total, "row"), strings.Join(parts, ", "))
	for _, host := range run.SetAside[:min(len(run.SetAside), maxListed)] {
		closing.line(yellow, "  %s was set aside: %s", host.Name, host.SetAside)
	}
	if run.State == storage.StateInterrupted {
		closing.line(yellow, "Unfinished. The same command asks for the rest; with --fresh, for every row.")
	}
	_, err := fmt.Fprint(c.proseOutput(c.format), closing.text.String())
	return cmp.Or(err, foundIf(!allOK))
}
