package cli

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/politely/politely/internal/demo"
	"github.com/politely/politely/internal/report"
)

// Slow enough to watch, and quick enough to wait for.
const demoDelay = 50 * time.Millisecond

func (p *Process) demoCommand() *cobra.Command {
	s := p.newSettings()
	command := &cobra.Command{
		Use:     "demo",
		Short:   "Crawl a small built-in site on two nights; needs no network",
		Example: "  politely demo --report demo.html",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			reportFlag := s.pipeline.Report // before a variable or the file can set it
			if err := s.complete(p.Getenv); err != nil {
				return err
			}
			// Settings that were meant for a real site must not apply here.
			plain := p.newSettings()
			plain.isDemo = true
			plain.state = s.state
			plain.logging.verbose = s.logging.verbose
			plain.logging.quiet = s.logging.quiet
			plain.crawler.Delay = new(demoDelay)
			plain.pipeline.Report = cmp.Or(reportFlag, filepath.Join(s.state, "demo.html"))
			return p.demo(command.Context(), plain)
		},
	}
	s.expose(command.Flags(), "report", "state", "verbose", "quiet")
	return command
}

func (p *Process) demo(ctx context.Context, s *settings) (err error) {
	site, err := demo.Start(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, site.Close()) }()
	s.pipeline.Job.URLs = []string{site.URL}
	narrate := func(lines ...string) {
		if !s.logging.quiet {
			_ = report.WriteLines(p.Stdout, lines...) // the summary's own write reports a closed output
		}
	}

	narrate("The first night.", "")
	if err := p.crawl(ctx, s); err != nil {
		return err
	}
	site.Change()
	narrate("", "The second night. Since the first,", demo.Changes+".", "")
	if err := p.crawl(ctx, s); err != nil {
		return err
	}
	narrate("Next:   Open the report in a browser, then try 'politely crawl URL'.")
	return nil
}
