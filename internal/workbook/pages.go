package workbook

import (
	"context"
	"errors"

	"github.com/politely/politely/internal/columns"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/storage"
)

func (b *book) addPages(ctx context.Context) error {
	table := report.PageColumns(b.audit.Run())
	header := make([]string, len(table))
	for i, column := range table {
		header[i] = column.Name
	}
	s, err := b.newSheet("Pages", "export pages", header)
	if err != nil {
		return err
	}
	cells := make([]any, len(table))
	err = report.EachPageRow(ctx, b.audit.Run(), b.summary.Agent, func(row *columns.Row) error {
		for i, column := range table {
			cells[i] = valueOf(column.Cell(row))
		}
		return s.add(cells)
	})
	if err != nil {
		return err
	}
	return s.finish()
}

func valueOf(cell columns.Cell) any {
	switch cell.Type {
	case columns.Integer:
		return cell.Whole
	case columns.Decimal:
		return cell.Number
	case columns.Boolean:
		return cell.True
	default:
		return cell.String()
	}
}

type redirectRow struct {
	URL         string `json:"url"`
	Status      int    `json:"status"`
	RedirectTo  string `json:"redirect_to"`
	Hops        int    `json:"hops"`
	FinalURL    string `json:"final_url"`
	FinalStatus int    `json:"final_status"` // 0 if unknown
	Loop        bool   `json:"loop"`
	Inlinks     int    `json:"inlinks"`
}

func (b *book) addRedirects(ctx context.Context) error {
	return addStructSheet(b, "Redirects", "export pages", nil, func(visit func(redirectRow) error) error {
		for record, err := range b.audit.Run().Records(ctx) {
			if err != nil {
				return err
			}
			if !record.InScope() || record.RedirectTo == "" {
				continue
			}
			row, err := b.followRedirect(ctx, record)
			if err != nil {
				return err
			}
			if err := visit(row); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *book) followRedirect(ctx context.Context, record storage.Record) (row redirectRow, err error) {
	row = redirectRow{URL: record.URL, Status: record.Status, RedirectTo: record.RedirectTo, Inlinks: b.audit.LinkGraph().Inlinks(&record)}
	seen := map[queue.ID]bool{}
	for record.RedirectTo != "" && !row.Loop {
		seen[record.ID] = true
		row.Hops++
		row.FinalURL = record.RedirectTo
		record, err = b.audit.Run().Find(ctx, record.RedirectTo)
		if err != nil && !errors.Is(err, storage.ErrNotFound) {
			return row, err
		}
		row.FinalStatus = record.Status
		row.Loop = seen[record.ID]
	}
	return row, nil
}
