// Package columns declares each column of a page's row, once. The export, the stream, the
// service and the diff all read the table in table.go.
package columns

import (
	"strconv"
	"strings"
	"time"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

// A Row is what a page's cells are read from.
type Row struct {
	*storage.Page
	URL       string
	IsAsset   bool
	InSitemap bool
	Extracted []facts.Extracted

	// These take the whole run, so only the export has them.
	Depth     queue.Depth
	Inlinks   int
	LinkScore int
	Indexable bool

	// These are for the stream and the service.
	Robots    []string // the directives that apply to the crawler
	OptOuts   []string
	Text      string
	Markdown  string
	Unchanged bool
}

// NewRow returns a row with all that the record alone can tell.
func NewRow(record *storage.Record) Row {
	row := Row{Page: &record.Page, URL: record.URL, IsAsset: record.IsAsset(), InSitemap: record.InSitemap, Depth: queue.NoDepth}
	row.Extracted = row.html().Extracted
	return row
}

// An Output is a place where columns appear.
type Output uint8

// The outputs.
const (
	Export  Output = 1 << iota // "export pages"
	Stream                     // "crawl --stream"
	Service                    // the service's list of pages
)

// A Column is one named value of every row.
type Column struct {
	Name string
	// Cell reads the value from a row.
	Cell func(*Row) Cell

	outputs Output
	pair    pairing // nil if the diff leaves the column out
}

// Of returns the columns of an output, in order.
func Of(output Output) []Column {
	var chosen []Column
	for _, column := range table {
		if column.outputs&output != 0 {
			chosen = append(chosen, column)
		}
	}
	return chosen
}

// A Type tells which field of a [Cell] holds its value.
type Type uint8

// The types.
const (
	Null       Type = iota
	Line            // Text, on one line
	Lines           // Text, with line breaks
	Integer         // Whole
	Decimal         // Number
	Boolean         // True
	List            // Items
	NamedLists      // Named, of which those that are not known are left out; not in [Flat]
)

// A Cell is one value. Its text is as it was crawled, and a writer must make it safe.
type Cell struct {
	Type   Type
	True   bool
	Whole  int64
	Number float64
	Text   string
	Items  []string
	Named  []facts.Extracted
}

// String gives the value as text: "" for null, and a list joined with " | ".
func (c Cell) String() string {
	switch c.Type {
	case Integer:
		return strconv.FormatInt(c.Whole, 10)
	case Decimal:
		return strconv.FormatFloat(c.Number, 'f', -1, 64)
	case Boolean:
		return strconv.FormatBool(c.True)
	case List:
		return joinItems(c.Items)
	default:
		return c.Text
	}
}

func joinItems(items []string) string { return strings.Join(items, " | ") }

// Milliseconds gives a duration as every export does.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// Timestamp gives a time as every export does. The zero time is "".
func Timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}
