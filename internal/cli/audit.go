package cli

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"

	"github.com/politely/politely/internal/audit"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/storage"
)

// auditFlags are the settings that every command that audits takes.
var auditFlags = []string{
	"skip-check", "audit-agent", "title-length", "description-length", "min-words", "max-clicks", "max-page-kb", "slow-after", "certificate-days",
}

// checkAudit checks the settings that need all sources to have been read.
func (s *settings) checkAudit() error {
	s.audit.Skip = splitCommas(s.audit.Skip)
	for _, id := range s.audit.Skip {
		if !slices.ContainsFunc(audit.Checks(), func(check *audit.Check) bool { return check.ID == id }) {
			return usagef("%s: there is no check %q; docs/checks.md lists them", s.source("skip-check"), id)
		}
	}
	return nil
}

// A failOn is the kind of finding that makes a command exit with 1.
type failOn string

const failNever failOn = "never"

func (f failOn) check(digest *report.Digest) error {
	severity := audit.Error
	if f == "warning" {
		severity = audit.Warning
	}
	return foundIf(f != failNever && digest.Totals.AtLeast(severity) > 0)
}

// withAudit audits the chosen run for the duration of use.
func (p *Process) withAudit(ctx context.Context, choice *runChoice, use func(*audit.Audit) error) error {
	return p.read(ctx, choice, func(run storage.Reader) error {
		a, err := audit.New(ctx, run, choice.audit)
		if err != nil {
			return err
		}
		return use(a)
	})
}

// auditCrawl writes the report of a run that has just ended.
func (s *settings) auditCrawl(ctx context.Context, ended storage.Run) (digest *report.Digest, path string, err error) {
	run, err := s.store().Open(ctx, ended.ID)
	if err != nil {
		return nil, "", err
	}
	defer func() { err = errors.Join(err, run.Close()) }()
	a, err := audit.New(ctx, run, s.audit)
	if err != nil {
		return nil, "", err
	}
	if digest, err = report.NewDigest(ctx, a); err != nil {
		return nil, "", err
	}
	if path = s.report; path == "" {
		path = s.defaultReport(ended.Site)
	}
	return digest, path, report.WriteFile(path, func(out io.Writer) error { return digest.WriteHTML(ctx, out) })
}

func (s *settings) defaultReport(site storage.Site) string {
	return filepath.Join(storage.NewFolder(s.state).SiteFolder(site), "report.html")
}

// checkWritable finds a bad path for a report before a long crawl, and not after it.
func (s *settings) checkWritable(name, path string) error {
	if path == "" {
		return nil
	}
	if err := report.CheckWritable(path); err != nil {
		return usagef("%s: %w", s.source(name), err)
	}
	return nil
}
