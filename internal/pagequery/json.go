package pagequery

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// A jsonValue is JSON that keeps the order of members and the spelling of numbers, which maps and floats lose.
type jsonValue struct {
	kind     jsonKind
	name     string // if it is a member of an object
	text     string // of a string, a number or a truth value
	children []*jsonValue
	source   []byte
}

type jsonKind uint8

const (
	jsonNull jsonKind = iota
	jsonScalar
	jsonArray
	jsonObject
)

// parseJSON returns nil for what is no JSON. The value refers to source.
func parseJSON(source []byte) *jsonValue {
	if !json.Valid(source) { // this also bounds the depth
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(source))
	decoder.UseNumber()
	return readValue(decoder, source)
}

// readValue ignores errors, as the source is valid.
func readValue(decoder *json.Decoder, source []byte) *jsonValue {
	value := new(jsonValue)
	start := decoder.InputOffset()
	token, _ := decoder.Token()
	switch token {
	case nil:
		value.kind = jsonNull
	case json.Delim('['):
		value.kind = jsonArray
		for decoder.More() {
			value.children = append(value.children, readValue(decoder, source))
		}
		_, _ = decoder.Token()
	case json.Delim('{'):
		value.kind = jsonObject
		for decoder.More() {
			name, _ := decoder.Token()
			member := readValue(decoder, source)
			member.name, _ = name.(string)
			value.children = append(value.children, member)
		}
		_, _ = decoder.Token()
	default:
		value.kind = jsonScalar
		value.text = fmt.Sprint(token)
	}
	value.source = bytes.TrimLeft(source[start:decoder.InputOffset()], ",: \t\r\n")
	return value
}

// member returns nil if there is none of that name.
func (v *jsonValue) member(name string) *jsonValue {
	if v.kind != jsonObject {
		return nil
	}
	for _, child := range v.children {
		if child.name == name {
			return child
		}
	}
	return nil
}

func (v *jsonValue) compact() string {
	var text bytes.Buffer
	_ = json.Compact(&text, v.source) // it is valid
	return text.String()
}
