// Package report writes stored runs in the formats that people and programs read.
package report

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"reflect"
	"strconv"
	"strings"
)

// A Format is a way to write rows.
type Format string

// The formats that every list can take.
const (
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
)

const outputBufferSize = 64 << 10

// WriteRows writes structs, whose JSON tags name the fields in both formats.
func WriteRows[Row any](out io.Writer, format Format, rows iter.Seq2[Row, error]) error {
	buffered := bufio.NewWriterSize(out, outputBufferSize)
	encoder := json.NewEncoder(buffered)
	encoder.SetEscapeHTML(false)
	write := func(row *Row) error { return encoder.Encode(row) }
	if format == CSV {
		write = csvWriter[Row](buffered)
	}
	for row, err := range rows {
		if err == nil {
			err = write(&row)
		}
		if err != nil {
			return cmp.Or(err, buffered.Flush())
		}
	}
	return buffered.Flush()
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
		fields := reflect.ValueOf(row).Elem()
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
		return defuse(strings.Join(items, " "))
	default:
		return fmt.Sprint(value)
	}
}
