package pagequery

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"github.com/politely/politely/storage/facts"
)

const maxExtractors = 100

// An Extractor is an expression whose values are kept under a name.
type Extractor struct {
	Name       string
	Key        uint64 // of its results
	expression *Expression
}

// Extractors have names that differ from each other.
type Extractors []Extractor

// ParseExtractors reads texts of the form NAME=KIND:EXPRESSION.
func ParseExtractors(texts []string) (Extractors, error) {
	if len(texts) > maxExtractors {
		return nil, fmt.Errorf("%d extractors are more than the limit of %d", len(texts), maxExtractors)
	}
	var extractors Extractors
	for _, text := range texts {
		extractor, err := parseExtractor(text)
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(extractors, func(other Extractor) bool { return strings.EqualFold(other.Name, extractor.Name) }) {
			return nil, fmt.Errorf("the name %s is given twice", extractor.Name)
		}
		extractors = append(extractors, extractor)
	}
	return extractors, nil
}

func parseExtractor(text string) (Extractor, error) {
	name, rest, hasName := strings.Cut(text, "=")
	if !hasName || strings.Contains(name, ":") {
		return Extractor{}, fmt.Errorf("%.100q has no name: write NAME=KIND:EXPRESSION, as in price=css:.price", text)
	}
	name = strings.TrimSpace(name)
	if err := checkName(name); err != nil {
		return Extractor{}, fmt.Errorf("the name %.100q %w", name, err)
	}
	expression, err := ParseExpression(rest)
	if err != nil {
		return Extractor{}, fmt.Errorf("%s: %w", name, err)
	}
	return Extractor{Name: name, Key: xxh3.HashString(name + "=" + expression.text), expression: expression}, nil
}

var validName = regexp.MustCompile(`^[\pL\pN_][\pL\pM\pN_ -]*$`)

// isTooLong is no part of the patterns, where counting such large classes would cost every start of the program 5 MB.
func isTooLong(name string) bool {
	const maxRunes = 64
	return utf8.RuneCountInString(name) > maxRunes
}

func checkName(name string) error {
	if !validName.MatchString(name) || isTooLong(name) {
		return errors.New("must be 1 to 64 letters, digits, spaces, '_' or '-', and begin with a letter or digit")
	}
	return nil
}

// Names returns the names in the order given.
func (e Extractors) Names() []string {
	var names []string
	for _, extractor := range e {
		names = append(names, extractor.Name)
	}
	return names
}

// Extract returns a result for each extractor, in order.
func (e Extractors) Extract(d *Document) []facts.Extracted {
	results := slices.Grow([]facts.Extracted(nil), len(e))
	for _, extractor := range e {
		result := extractor.expression.evaluate(d, &values{room: maxBytes})
		result.Name = extractor.Name
		result.Key = extractor.Key
		results = append(results, result)
	}
	return results
}
