package report

import (
	"bufio"
	"cmp"
	"context"
	"encoding/csv"
	"io"
	"strconv"

	"github.com/politely/politely/internal/columns"
	"github.com/politely/politely/internal/indexing"
	"github.com/politely/politely/internal/linkgraph"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

// WritePages writes "export pages" as JSON Lines or CSV: a row for every URL in scope, fetched or not.
func WritePages(ctx context.Context, out io.Writer, format Format, run storage.Reader, searchEngine string) error {
	return WritePageRows(out, format, PageColumns(run), func(write func(*columns.Row) error) error {
		return EachPageRow(ctx, run, searchEngine, write)
	})
}

// WritePageRows writes the rows that writeAll gives it. Only CSV takes its columns from table.
func WritePageRows(out io.Writer, format Format, table []columns.Column, writeAll func(write func(*columns.Row) error) error) error {
	buffered := bufio.NewWriterSize(out, outputBufferSize)
	write := jsonPageWriter(buffered)
	if format == CSV {
		write = csvPageWriter(buffered, table)
	}
	err := writeAll(write)
	return cmp.Or(err, buffered.Flush())
}

// PageColumns returns the columns of a run's pages in a table.
func PageColumns(run storage.Reader) []columns.Column {
	return columns.Flat(run.Run().Config.ExtractorNames())
}

// EachPageRow calls visit with the row of every URL in scope. A row is valid until the next.
func EachPageRow(ctx context.Context, run storage.Reader, searchEngine string, visit func(*columns.Row) error) error {
	graph, err := linkgraph.New(ctx, run)
	if err != nil {
		return err
	}
	rows, err := newPageRows(ctx, run, graph, searchEngine)
	if err != nil {
		return err
	}
	var record storage.Record // outside the loop, to save an allocation for each row
	for record, err = range run.Records(ctx) {
		if err != nil {
			return err
		}
		if !record.InScope() {
			continue
		}
		row, err := rows.of(ctx, &record)
		if err != nil {
			return err
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return nil
}

// pageRows completes rows with what only the whole run can tell.
type pageRows struct {
	graph      *linkgraph.Graph
	scores     linkgraph.Scores
	engine     *indexing.SearchEngine
	extractors []string
	row        columns.Row
}

func newPageRows(ctx context.Context, run storage.Reader, graph *linkgraph.Graph, searchEngine string) (*pageRows, error) {
	scores, err := graph.Scores(ctx, run)
	engine := indexing.NewSearchEngine(run, searchEngine)
	return &pageRows{graph: graph, scores: scores, engine: engine, extractors: run.Run().Config.ExtractorNames()}, err
}

// of returns a row that is valid until the next call.
func (p *pageRows) of(ctx context.Context, record *storage.Record) (row *columns.Row, err error) {
	row = &p.row
	*row = columns.NewRow(record)
	row.KeepExtractors(p.extractors)
	row.Depth = p.graph.Depth(record.ID)
	row.Inlinks = p.graph.Inlinks(record.ID)
	row.LinkScore = int(p.scores[record.ID])
	row.Indexable, err = p.engine.Indexable(ctx, record)
	return row, err
}

func jsonPageWriter(out io.Writer) func(*columns.Row) error {
	encoder := NewPageEncoder(columns.Export)
	return func(row *columns.Row) error {
		_, err := out.Write(encoder.Encode(row))
		return err
	}
}

// csvPageWriter writes the header at once. An error in that shows when out is flushed.
func csvPageWriter(out *bufio.Writer, table []columns.Column) func(*columns.Row) error {
	writer := csv.NewWriter(out) // takes over out's buffer and adds none
	cells := make([]string, len(table))
	for i, column := range table {
		cells[i] = column.Name
	}
	_ = writer.Write(cells)
	return func(row *columns.Row) error {
		for i := range table {
			cells[i] = csvCell(table[i].Cell(row))
		}
		return writer.Write(cells)
	}
}

func csvCell(cell columns.Cell) string {
	switch cell.Type {
	case columns.Line, columns.Lines, columns.List:
		return defuse(Plain(cell.String()))
	default:
		return cell.String()
	}
}

// A PageEncoder writes pages as JSON objects. It is not safe for concurrent use.
type PageEncoder struct {
	columns []columns.Column
	keys    []string // what comes before each value
	line    []byte
	jsonQuoter
}

// NewPageEncoder returns an encoder for the columns of one output.
func NewPageEncoder(output columns.Output) *PageEncoder {
	e := &PageEncoder{columns: columns.Of(output)}
	separator := "{"
	for _, column := range e.columns {
		e.keys = append(e.keys, separator+`"`+column.Name+`":`)
		separator = ","
	}
	return e
}

// Encode returns the row as one line, which is valid until the next call.
// All text is [Plain], but for the line breaks and tabs in the main content and in extracted values.
func (e *PageEncoder) Encode(row *columns.Row) []byte {
	line := e.line[:0]
	for i, key := range e.keys {
		cell := e.columns[i].Cell(row)
		line = append(line, key...)
		line = e.appendCell(line, &cell)
	}
	line = append(line, "}\n"...)
	e.line = line
	return line
}

func (e *PageEncoder) appendCell(line []byte, cell *columns.Cell) []byte {
	switch cell.Type {
	case columns.Line:
		return e.appendString(line, cell.Text, Plain)
	case columns.Lines:
		return e.appendString(line, cell.Text, PlainLines)
	case columns.Integer:
		return strconv.AppendInt(line, cell.Whole, 10)
	case columns.Decimal:
		return strconv.AppendFloat(line, cell.Number, 'f', -1, 64)
	case columns.Boolean:
		return strconv.AppendBool(line, cell.True)
	case columns.List:
		return e.appendList(line, cell.Items, Plain)
	case columns.NamedLists:
		return e.appendNamedLists(line, cell.Named)
	default:
		return append(line, "null"...)
	}
}

func (e *PageEncoder) appendNamedLists(line []byte, results []facts.Extracted) []byte {
	line = append(line, '{')
	separator := ""
	for _, result := range results {
		if !result.Known() {
			continue
		}
		line = append(line, separator...)
		line = e.appendString(line, result.Name, Plain)
		line = append(line, ':')
		line = e.appendList(line, result.Values, PlainLines)
		separator = ","
	}
	return append(line, '}')
}
