package cli

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/politely/politely/internal/demo"
)

// Slow enough to watch, and quick enough to wait for.
const demoDelay = 80 * time.Millisecond

func (p *Process) demoCommand() *cobra.Command {
	s := newSettings()
	command := &cobra.Command{
		Use:   "demo",
		Short: "Crawl a small built-in site; needs no network",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) (err error) {
			if err := s.complete(p.Getenv); err != nil {
				return err
			}
			site, err := demo.Start(command.Context())
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, site.Close()) }()
			// Settings that were meant for a real site must not apply here.
			s.crawl, s.headers, s.maxTime = newSettings().crawl, nil, 0
			s.crawl.URLs, s.crawl.Delay = []string{site.URL}, new(demoDelay)
			if err := p.crawl(command.Context(), s); err != nil {
				return err
			}
			if !s.quiet {
				p.warnf("\nSee what it found with 'politely export pages', then try 'politely crawl URL'.\n")
			}
			return nil
		},
	}
	s.expose(command.Flags(), "state", "verbose", "quiet")
	return command
}
