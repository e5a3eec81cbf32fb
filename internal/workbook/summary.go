package workbook

import (
	"errors"
	"fmt"

	"github.com/xuri/excelize/v2"

	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/report"
)

// A summaryLine is a heading if it has no value.
type summaryLine struct {
	name  string
	value any // a string or a number
}

func (b *book) summaryLines() []summaryLine {
	s := b.summary
	counts := s.Run.Counts
	lines := []summaryLine{
		{name: "Site audit"},
		{"Site", report.SiteName(s.Run.Site)},
		{"Crawled", s.Run.Started.UTC().Format("2 January 2006, 15:04 UTC")},
		{"Run", s.Run.ID},
		{"Judged as", s.Agent},
		{"Pages crawled", counts.PagesRequested + counts.PagesCarried},
		{"Pages that work", counts.PagesOK},
		{name: "Causes"},
		{"Errors", s.CauseTotals[audit.Error]},
		{"Warnings", s.CauseTotals[audit.Warning]},
		{"Notices", s.CauseTotals[audit.Notice]},
		{"Findings behind them", s.Totals.AtLeast(audit.Notice)},
		{"Checks", s.CheckCounts()},
	}
	if s.Diff != nil {
		lines = append(lines, summaryLine{"Since the last crawl", s.Diff.String()})
	}
	if len(s.Causes) > 0 {
		lines = append(lines, summaryLine{name: "Fix these first"})
	}
	for _, cause := range s.First() {
		lines = append(lines, summaryLine{cause.Severity.String(), cause.Label})
	}
	if notes := b.notes(); len(notes) > 0 {
		lines = append(lines, summaryLine{name: "What was left out"})
		lines = append(lines, notes...)
	}
	return lines
}

func (b *book) notes() (lines []summaryLine) {
	if partial := b.summary.Partial(); partial != "" {
		lines = append(lines, summaryLine{"Crawl", partial})
	}
	for _, note := range b.summary.Unchecked() {
		lines = append(lines, summaryLine{"Crawl", note})
	}
	for _, s := range b.sheets {
		rest := fmt.Sprintf(" “politely %s” has everything.", s.command)
		if s.rowsLeftOut > 0 {
			lines = append(lines, summaryLine{s.name, "Left out at Excel's limit: " + report.Count(s.rowsLeftOut, "row") + "." + rest})
		}
		if s.cellsCut > 0 {
			lines = append(lines, summaryLine{s.name, "Cut at Excel's limit: " + report.Count(s.cellsCut, "cell") + "." + rest})
		}
	}
	return lines
}

func (b *book) fillSummary() error {
	valueStyle, err := b.file.NewStyle(&excelize.Style{Alignment: &excelize.Alignment{Horizontal: "left", WrapText: true}})
	if err != nil {
		return err
	}
	stream, err := b.file.NewStreamWriter(summarySheet)
	if err != nil {
		return err
	}
	if err := errors.Join(stream.SetColWidth(1, 1, 24), stream.SetColWidth(2, 2, 100)); err != nil {
		return err
	}
	row := 0
	for _, line := range b.summaryLines() {
		if text, isText := line.value.(string); isText {
			line.value = report.Plain(text)
		}
		cells := []any{line.name, excelize.Cell{StyleID: valueStyle, Value: line.value}}
		if line.value == nil {
			cells = []any{excelize.Cell{StyleID: b.headerStyle, Value: line.name}, excelize.Cell{StyleID: b.headerStyle}}
			row += min(row, 1) // an empty row before each heading but the first
		}
		row++
		if err := stream.SetRow(fmt.Sprint("A", row), cells); err != nil {
			return err
		}
	}
	return stream.Flush()
}
