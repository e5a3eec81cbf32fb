package pipeline

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/politely/politely/internal/recrawl"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/storage"
)

// replaceReport writes the report of a run. While that is not a finished run's,
// the last finished report is kept at LastReport.
func (p *Pipeline) replaceReport(run storage.Run, earlier []storage.Run, write func(io.Writer) error) error {
	isFinished := recrawl.RanToItsEnd(&run)
	if !isFinished && slices.ContainsFunc(earlier, hadFinishedReport) {
		if err := p.keepLastReport(); err != nil {
			return err
		}
	}
	if err := report.WriteFile(p.Report, write); err != nil {
		return err
	}
	if isFinished && p.hasLastReport() {
		return os.Remove(p.LastReport)
	}
	return nil
}

func hadFinishedReport(run storage.Run) bool {
	return recrawl.RanToItsEnd(&run) && run.Findings != nil
}

// hasLastReport says that the report is of an unfinished run, and that the last finished one is at LastReport.
func (p *Pipeline) hasLastReport() bool {
	_, err := os.Stat(p.LastReport)
	return err == nil
}

func (p *Pipeline) keepLastReport() error {
	if p.LastReport == "" || p.hasLastReport() || !report.IsReplaceable(p.Report) {
		return nil
	}
	finished, err := os.Open(p.Report)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { _ = finished.Close() }() // it was only read
	return report.WriteFile(p.LastReport, func(out io.Writer) error {
		_, err := io.Copy(out, finished)
		return err
	})
}
