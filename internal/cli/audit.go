package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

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
		if err := checkExists(id); err != nil {
			return usagef("%s: %w", s.source("skip-check"), err)
		}
	}
	return nil
}

func checkExists(id string) error {
	if !slices.ContainsFunc(audit.Checks(), func(check *audit.Check) bool { return check.ID == id }) {
		return fmt.Errorf("there is no check %q; docs/checks.md lists them", id)
	}
	return nil
}

// A failOn is the kind of finding that makes a command exit with 1.
type failOn string

const failNever failOn = "never"

func (f failOn) check(digest *report.Digest) error {
	totals, severity := digest.Totals, audit.Error
	if strings.HasPrefix(string(f), "new-") {
		totals = digest.New
	}
	if strings.HasSuffix(string(f), "warning") {
		severity = audit.Warning
	}
	return foundIf(f != failNever && totals.AtLeast(severity) > 0)
}

// A comparer audits a run beside an earlier one.
type comparer struct {
	*settings
	from string // a run's ID; "" for the baseline
	// lacking is told why the baseline cannot be read. If it returns nil, the audit goes on without.
	lacking func(error) error
}

func (p *Process) lenientComparer(s *settings) comparer {
	return comparer{settings: s, lacking: func(err error) error {
		p.note("politely: every finding counts as new, as the baseline cannot be read: %v", err)
		return nil
	}}
}

// with keeps the earlier runs open for the duration of use.
func (c comparer) with(ctx context.Context, run storage.Reader, use func(*report.Comparison) error) (err error) {
	info := run.Run()
	comparison := &report.Comparison{}
	if comparison.Audit, err = audit.New(ctx, run, c.audit); err != nil {
		return err
	}
	if comparison.History, err = storage.History(ctx, c.store(), info.Site); err != nil {
		return err
	}
	comparison.To = run
	comparison.History = slices.DeleteFunc(comparison.History, func(other storage.Run) bool { return other.ID > info.ID })
	var opened []storage.Reader
	defer func() {
		for _, earlier := range opened {
			err = errors.Join(err, earlier.Close())
		}
	}()
	open := func(id string) (storage.Reader, error) {
		earlier, err := c.store().Open(ctx, id)
		if err == nil {
			opened = append(opened, earlier)
		}
		return earlier, err
	}
	if from := cmp.Or(c.from, info.Baseline); from != "" {
		if err := c.addEarlier(ctx, comparison, from, open); err != nil {
			if comparison.From, comparison.Between = nil, nil; ctx.Err() != nil {
				return err
			}
			if err := c.lacking(err); err != nil {
				return err
			}
		}
	}
	return use(comparison)
}

func (c comparer) addEarlier(ctx context.Context, comparison *report.Comparison, from string, open func(string) (storage.Reader, error)) (err error) {
	if comparison.From, err = open(from); err != nil {
		return err
	}
	to := comparison.To.Run()
	if comparison.From.Run().Site.Key() != to.Site.Key() {
		return usagef("runs %s and %s are of different sites, or of different scopes", from, to.ID)
	}
	for _, run := range slices.Backward(comparison.History) {
		if run.State == storage.StateComplete && from < run.ID && run.ID < to.ID {
			between, err := open(run.ID)
			if err != nil {
				return err
			}
			comparison.Between = append(comparison.Between, between)
		}
	}
	note, _ := c.store().AuditNote(ctx, from) // only saves time
	return comparison.CompareWith(ctx, comparison.From, note)
}

// withComparison audits the chosen run beside its baseline, for the duration of use.
func (p *Process) withComparison(ctx context.Context, choice *runChoice, use func(*report.Comparison) error) error {
	return p.read(ctx, choice, func(run storage.Reader) error { return p.lenientComparer(choice.settings).with(ctx, run, use) })
}

func (s *settings) defaultReport(site storage.Site) string {
	return filepath.Join(storage.NewFolder(s.state).SiteFolder(site), "report.html")
}

// checkWritable finds a bad path for a file before a long crawl, and not after it.
func (s *settings) checkWritable(name, path string) error {
	if path == "" {
		return nil
	}
	if err := report.CheckWritable(path); err != nil {
		return usagef("%s: %w", s.source(name), err)
	}
	return nil
}
