package cli

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/compare"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/storage"
)

// checkAudit checks the settings that need all sources to have been read.
func (s *settings) checkAudit() error {
	s.pipeline.Audit.Skip = splitCommas(s.pipeline.Audit.Skip)
	for _, id := range s.pipeline.Audit.Skip {
		s.mentions = append(s.mentions, checkMention{id, s.source("skip-check")})
	}
	if s.readsRun { // which may have checks of its own
		return nil
	}
	return s.checkMentions(nil)
}

func isBuiltInCheck(id string) bool {
	return slices.ContainsFunc(audit.Checks(), func(check *audit.Check) bool { return check.ID == id })
}

func (s *settings) comparer(lacking func(error) error) compare.Comparer {
	return compare.Comparer{Store: s.store(), Settings: s.pipeline.Audit, Nearest: true, Lacking: lacking}
}

// withComparison audits the chosen run beside its baseline, for the duration of use.
func (p *Process) withComparison(ctx context.Context, choice *runChoice, use func(*compare.Comparison) error) error {
	return p.read(ctx, choice, func(run storage.Reader) error {
		return choice.comparer(p.doWithoutBaseline).With(ctx, run, use)
	})
}

func (p *Process) doWithoutBaseline(cause error) error {
	p.note("politely: every finding counts as new, as the baseline cannot be read: %v", cause)
	return nil
}

func (s *settings) defaultReport(site storage.Site) string {
	return filepath.Join(storage.SiteFolder(s.state, site), "report.html")
}

// checkWritable checks the path that an option gives, if any.
func (s *settings) checkWritable(name, path string) error {
	if path == "" {
		return nil
	}
	if err := report.CheckWritable(path); err != nil {
		return usagef("%s: %w", s.source(name), err)
	}
	return nil
}
