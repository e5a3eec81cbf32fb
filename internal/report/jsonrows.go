package report

import (
	"bytes"
	"encoding/json"
	"io"
	"reflect"
	"strconv"
	"strings"
)

// jsonWriter returns a function that writes a row as a line of JSON, with its strings made [Plain].
func jsonWriter[Row any](out io.Writer) func(*Row) error {
	keys, isFlat := flatKeys(reflect.TypeFor[Row]())
	if !isFlat {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		return func(row *Row) error { return encoder.Encode(makePlain(row)) }
	}
	// The rows that come by the million are flat, and this takes a third of the encoder's time.
	var quoter jsonQuoter
	var line []byte
	return func(row *Row) error {
		line = line[:0]
		fields := reflect.ValueOf(row).Elem()
		for i, key := range keys {
			line = append(line, key...)
			line = quoter.appendFlat(line, fields.Field(i))
		}
		line = append(line, "}\n"...)
		_, err := out.Write(line)
		return err
	}
}

// flatKeys returns what comes before each value, if every field is a string, an int, a bool or a list of strings, and has a simple tag.
func flatKeys(row reflect.Type) (keys []string, isFlat bool) {
	separator := "{"
	for field := range row.Fields() {
		name := field.Tag.Get("json")
		if name == "" || name == "-" || strings.Contains(name, ",") {
			return nil, false
		}
		switch field.Type {
		case reflect.TypeFor[string](), reflect.TypeFor[int](), reflect.TypeFor[bool](), reflect.TypeFor[[]string]():
			keys = append(keys, separator+`"`+name+`":`)
			separator = ","
		default:
			return nil, false
		}
	}
	return keys, true
}

// A jsonQuoter appends strings as encoding/json writes them. The zero value is ready.
type jsonQuoter struct {
	quoted  bytes.Buffer
	encoder *json.Encoder // writes to quoted
}

func (q *jsonQuoter) appendFlat(line []byte, value reflect.Value) []byte {
	switch kind := value.Kind(); {
	case kind == reflect.String:
		return q.appendString(line, value.String(), Plain)
	case kind == reflect.Int:
		return strconv.AppendInt(line, value.Int(), 10)
	case kind == reflect.Bool:
		return strconv.AppendBool(line, value.Bool())
	case value.IsNil():
		return append(line, "null"...)
	default:
		items, _ := reflect.TypeAssert[[]string](value)
		return q.appendList(line, items, Plain)
	}
}

func (q *jsonQuoter) appendList(line []byte, items []string, makePlain func(string) string) []byte {
	line = append(line, '[')
	for i, item := range items {
		if i > 0 {
			line = append(line, ',')
		}
		line = q.appendString(line, item, makePlain)
	}
	return append(line, ']')
}

func (q *jsonQuoter) appendString(line []byte, text string, makePlain func(string) string) []byte {
	if needsOnlyQuotes(text) { // as most do
		line = append(line, '"')
		line = append(line, text...)
		return append(line, '"')
	}
	if q.encoder == nil {
		q.encoder = json.NewEncoder(&q.quoted)
		q.encoder.SetEscapeHTML(false)
	}
	q.quoted.Reset()
	_ = q.encoder.Encode(makePlain(text)) // neither a string nor a buffer can fail
	return append(line, bytes.TrimSuffix(q.quoted.Bytes(), []byte("\n"))...)
}

func needsOnlyQuotes(text string) bool {
	return text == "" || isPrintableASCII(text) && strings.IndexByte(text, '"') < 0 && strings.IndexByte(text, '\\') < 0
}
