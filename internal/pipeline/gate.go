package pipeline

import (
	"fmt"

	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/recrawl"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/storage"
)

// A Gate is the kind of finding that fails a command.
type Gate string

// The gates, as users name them. The zero value is like Never.
const (
	Never        Gate = "never"
	OnError      Gate = "error"
	OnWarning    Gate = "warning"
	OnNewError   Gate = "new-error"
	OnNewWarning Gate = "new-warning"
)

// Check returns [ErrGate] if the audit has such a finding, or a worse one. Without one,
// a run that did not come to its end still does not pass, as the rest of the site is unknown.
func (g Gate) Check(summary *report.Summary) error {
	run := &summary.Run
	switch {
	case g.count(summary) > 0:
		return ErrGate
	case g == "" || g == Never || recrawl.RanToItsEnd(run):
		return nil
	case run.State == storage.StateHeld || run.State == storage.StateFailed:
		return fmt.Errorf("run %s cannot pass fail-on, as it is %s: %s", run.ID, run.State, run.Note)
	default:
		return ErrUnfinished
	}
}

func (g Gate) count(summary *report.Summary) int {
	switch g {
	case OnError:
		return summary.Totals.AtLeast(audit.Error)
	case OnWarning:
		return summary.Totals.AtLeast(audit.Warning)
	case OnNewError:
		return summary.New.AtLeast(audit.Error)
	case OnNewWarning:
		return summary.New.AtLeast(audit.Warning)
	default:
		return 0
	}
}
