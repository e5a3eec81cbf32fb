package cli

import (
	"context"
	"errors"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/internal/workbench"
	"github.com/politely/politely/robots"
	"github.com/politely/politely/storage"
)

const maxRobotsFileSize = 16 << 20

// A robotsSource is a robots.txt from a file or a site.
type robotsSource struct {
	name    string
	file    *robots.File
	url     string              // as typed, in canonical form; "" for a file
	fetched *storage.RobotsFile // nil for a file
}

// runOnRobots has a command read the SOURCE that is its first argument, and call use with it and the rest.
func (p *Process) runOnRobots(command *cobra.Command, use func(source *robotsSource, args []string) error) {
	s := p.liveSettings(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := s.complete(p.Getenv); err != nil {
			return err
		}
		source, err := p.readRobots(command.Context(), s, args[0])
		if err != nil {
			return err
		}
		return use(source, args[1:])
	}
}

func (p *Process) readRobots(ctx context.Context, s *settings, source string) (*robotsSource, error) {
	if isLive(source) {
		return p.fetchRobots(ctx, s, source)
	}
	input, err := p.openSource(source)
	if err != nil {
		return nil, err
	}
	defer func() { _ = input.Close() }()
	text, err := io.ReadAll(limited(input, maxRobotsFileSize))
	if err != nil {
		return nil, usagef("%s: %w", source, err)
	}
	return &robotsSource{name: source, file: robots.Parse(text)}, nil
}

func (p *Process) fetchRobots(ctx context.Context, s *settings, source string) (*robotsSource, error) {
	c, err := p.liveCrawl(s, source)
	if err != nil {
		return nil, err
	}
	fetched, err := c.Robots(ctx)
	if err != nil {
		return nil, err
	}
	url, _, err := weburl.ParseTyped(source)
	live := &robotsSource{name: fetched.Origin + "/robots.txt", file: robots.Parse(fetched.Text), url: url, fetched: &fetched}
	if live.unreachable() == nil {
		p.note("%s", workbench.Meaning(&fetched))
	}
	return live, err
}

// unreachable returns an error if the site's rules are unknown.
func (r *robotsSource) unreachable() error {
	if r.fetched != nil && robots.AccessFor(r.fetched.Status) == robots.Unreachable {
		return errors.New(workbench.Meaning(r.fetched))
	}
	return nil
}

func (r *robotsSource) origin() string {
	if r.fetched == nil {
		return ""
	}
	return r.fetched.Origin
}

// as returns the file that a crawler with this reading ends up with.
func (r *robotsSource) as(reading robots.Reading) *robots.File {
	if r.fetched != nil && reading == robots.Google && workbench.GoogleGivesUp(r.fetched) {
		return robots.Parse(nil)
	}
	return r.file
}

func (r *robotsSource) lint() []robots.Problem {
	if r.fetched == nil {
		return append(robots.LintName(filepath.Base(r.name)), r.file.Lint()...)
	}
	path := weburl.WithoutQuery(weburl.Target(r.url))
	problems := robots.LintPath(path)
	if err := r.unreachable(); err != nil {
		problems = append(problems, robots.Problem{
			Code: "unreachable", Severity: robots.Error, Message: err.Error(),
			Fix: "make it answer 200, or 404 if there are no rules",
		})
	} else if workbench.GoogleGivesUp(r.fetched) {
		problems = append(problems, robots.Problem{
			Code: "redirects", Severity: robots.Error, Message: workbench.Meaning(r.fetched),
			Fix: "serve the file at /robots.txt itself",
		})
	}
	return append(problems, r.file.Lint()...)
}
