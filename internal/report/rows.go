// Package report renders runs and their audits in the formats that people and programs read.
// It is given open runs and audits, and opens none itself.
package report

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"reflect"
	"strconv"
	"strings"
)

// A Format is a way to write rows.
type Format string

// The formats that a list can take.
const (
	Text      Format = "text"
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
)

const outputBufferSize = 64 << 10

// A RowWriter writes structs. Their JSON tags name the fields, in CSV too.
type RowWriter[Row any] struct {
	out   *bufio.Writer
	write func(*Row) error
	row   Row // saves an allocation for each
}

// NewRowWriter calls text for the text format, and writes the lines that it returns through [Plain].
func NewRowWriter[Row any](out io.Writer, format Format, text func(*Row) []string) *RowWriter[Row] {
	w := &RowWriter[Row]{out: bufio.NewWriterSize(out, outputBufferSize)}
	switch format {
	case CSV:
		w.write = csvWriter[Row](w.out)
	case JSONLines:
		w.write = jsonWriter[Row](w.out)
	case Text:
		w.write = func(row *Row) error { return WriteLines(w.out, text(makePlain(row))...) }
	}
	return w
}

// Write makes the row's strings [Plain], and writes it.
func (w *RowWriter[Row]) Write(row Row) error {
	w.row = row
	return w.write(&w.row)
}

// makePlain changes the row's strings, and returns it.
func makePlain[Row any](row *Row) *Row {
	fields := reflect.ValueOf(row).Elem()
	for i := range fields.NumField() {
		if field := fields.Field(i); field.Kind() == reflect.String && !isPrintableASCII(field.String()) {
			field.SetString(Plain(field.String()))
		}
	}
	return row
}

// Close flushes the rows, also after an error. It returns err, or else its own.
func (w *RowWriter[Row]) Close(err error) error { return cmp.Or(err, w.out.Flush()) }

// WriteRows writes all rows in a format other than text.
func WriteRows[Row any](out io.Writer, format Format, rows iter.Seq2[Row, error]) error {
	w := NewRowWriter[Row](out, format, nil)
	for row, err := range rows {
		if err == nil {
			err = w.Write(row)
		}
		if err != nil {
			return w.Close(err)
		}
	}
	return w.Close(nil)
}

// WriteLines writes each line through [Plain].
func WriteLines(out io.Writer, lines ...string) error {
	for _, line := range lines {
		if _, err := io.WriteString(out, Plain(line)+"\n"); err != nil {
			return err
		}
	}
	return nil
}

// csvWriter writes the header at once. An error in that shows when out is flushed.
func csvWriter[Row any](out *bufio.Writer) func(*Row) error {
	writer := csv.NewWriter(out) // takes over out's buffer and adds none
	var cells []string
	for field := range reflect.TypeFor[Row]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		cells = append(cells, name)
	}
	_ = writer.Write(cells)
	return func(row *Row) error {
		fields := reflect.ValueOf(makePlain(row)).Elem()
		for i := range cells {
			cells[i] = cell(fields.Field(i))
		}
		return writer.Write(cells)
	}
}

func cell(value reflect.Value) string {
	switch value.Kind() {
	case reflect.String:
		return defuse(value.String())
	case reflect.Int:
		return strconv.FormatInt(value.Int(), 10)
	case reflect.Float64:
		return strconv.FormatFloat(value.Float(), 'f', -1, 64)
	case reflect.Pointer:
		if value.IsNil() {
			return ""
		}
		return cell(value.Elem())
	case reflect.Slice:
		items := make([]string, value.Len())
		for i := range items {
			items[i] = value.Index(i).String()
		}
		return defuse(strings.Join(items, " | "))
	default:
		return fmt.Sprint(value)
	}
}
