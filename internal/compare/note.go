package compare

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"

	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/runstate"
)

// NoteKey is equal for two audits only if they would give the same findings for the same run:
// they have the same settings, and the very same program file. It is "" if that cannot be told.
func NoteKey(settings audit.Settings) string {
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	program, err := os.Stat(path)
	if err != nil {
		return ""
	}
	identity, err := json.Marshal(settings)
	if err != nil {
		return ""
	}
	identity = fmt.Appendf(identity, "%d %d", program.Size(), program.ModTime().UnixNano())
	return fmt.Sprintf("%.16x", sha256.Sum256(identity))
}

// earlierLedger trusts the earlier run's note if a new audit of that run would find the same.
func (c Comparer) earlierLedger(ctx context.Context, comparison *Comparison) (runstate.Ledger, error) {
	note, _ := c.Store.AuditNote(ctx, comparison.From.Run().ID) // it may never have been audited
	upToDate := note.Key != "" && note.Key == NoteKey(c.Settings)
	return audit.RenewLedger(ctx, comparison.To, comparison.From, c.Settings, note.Ledger, upToDate)
}

// MarkAsTold stores the audit note of a run that has none yet.
func (c Comparer) MarkAsTold(ctx context.Context, comparison *Comparison) error {
	if last := len(comparison.History) - 1; last >= 0 && comparison.History[last].Findings != nil {
		return nil
	}
	writer := comparison.Audit.NewNoteWriter()
	err := comparison.Audit.Walk(ctx, audit.Visitor{Finding: func(f *audit.Finding) error {
		writer.Add(f)
		return nil
	}})
	if err != nil {
		return err
	}
	return writer.Save(ctx, c.Store, NoteKey(c.Settings))
}
