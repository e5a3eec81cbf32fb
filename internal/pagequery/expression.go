// Package pagequery evaluates the user's expressions on a page: CSS selectors, XPath,
// regular expressions and paths into JSON-LD. It does no I/O.
package pagequery

import (
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/politely/politely/storage/facts"
)

// These limits are in docs/extraction.md.
const (
	maxExpressionBytes = 4096
	maxValues          = 1000     // of one expression on one page
	maxBytes           = 64 << 10 // of those values together
	maxExampleBytes    = 200      // of the match that a check keeps
	maxElements        = 500_000  // of a DOM, which then takes about 200 MB
	maxTime            = 5 * time.Second
)

// An Expression is a parsed KIND:EXPRESSION. It is safe for concurrent use.
type Expression struct {
	text   string
	finder finder
}

// A finder is the part of an expression that depends on its kind.
type finder interface {
	// find adds what matches to found, until that is full.
	find(d *Document, found *values) error
}

// ParseExpression reads text such as "css:.price".
func ParseExpression(text string) (*Expression, error) {
	if len(text) > maxExpressionBytes {
		return nil, fmt.Errorf("the expression is longer than %d bytes", maxExpressionBytes)
	}
	if !isText(text) {
		return nil, errors.New("the expression must be text in UTF-8")
	}
	kind, source, _ := strings.Cut(text, ":")
	kind = strings.ToLower(strings.TrimSpace(kind))
	if kind != "regex" { // there a space is part of the pattern
		source = strings.TrimSpace(source)
	}
	var parse func(source string) (finder, error)
	switch kind {
	case "css":
		parse = parseSelector
	case "xpath":
		parse = parseXPath
	case "regex":
		parse = parsePattern
	case "jsonld":
		parse = parsePropertyPath
	default:
		return nil, fmt.Errorf("%q must begin with css:, xpath:, regex: or jsonld:, as in css:.price", text)
	}
	if source == "" {
		return nil, errors.New("nothing follows " + kind + ":")
	}
	finder, err := parseInBothForms(source, parse)
	if err != nil {
		return nil, err
	}
	return &Expression{text: kind + ":" + source, finder: finder}, nil
}

// isText is true of what every store can keep in a run's settings.
func isText(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

func (e *Expression) String() string { return e.text }

// Key is the key of the results of [Expression.Test].
func (e *Expression) Key() uint64 { return xxh3.HashString(e.text) }

// Test looks for a match. If there is one, the result's only value is the start of the first.
func (e *Expression) Test(d *Document) facts.Extracted {
	found := values{room: maxExampleBytes, firstOnly: true}
	result := e.evaluate(d, &found)
	result.Key = e.Key()
	return result
}

func (e *Expression) evaluate(d *Document, found *values) facts.Extracted {
	d.deadline, d.isLate = time.Now().Add(maxTime), false
	err := e.finder.find(d, found)
	result := facts.Extracted{Values: found.list}
	switch {
	case found.firstOnly && len(found.list) > 0:
		return result
	case err != nil:
		result.Values = nil // how far it came is chance
		result.Problem = err.Error()
	case found.full:
		result.Problem = fmt.Sprintf("cut at the limit of %d values or %d KiB", maxValues, maxBytes>>10)
	case d.truncated:
		result.Problem = "only the start of the page was read"
	}
	return result
}

// values collects matches, up to the limits.
type values struct {
	list      []string
	room      int  // bytes left
	firstOnly bool // the question is only whether anything matches
	full      bool
}

// add reports whether more values are wanted.
func (v *values) add(value string) (more bool) {
	if len(v.list) == maxValues {
		v.full = true
		return false
	}
	value = strings.ToValidUTF8(value, "\uFFFD")
	if len(value) > v.room {
		value = strings.ToValidUTF8(value[:v.room], "")
		v.full = true
	}
	v.room -= len(value)
	v.list = append(v.list, strings.Clone(value)) // a part of a long text would keep all of it in memory
	return !v.full && !v.firstOnly
}
