package pagequery

import (
	"fmt"
	"regexp"
)

// A pattern finds text in a page's source.
type pattern struct{ *regexp.Regexp }

func parsePattern(source string) (finder, error) {
	compiled, err := regexp.Compile(source)
	if err != nil {
		return nil, fmt.Errorf("%q is no regular expression in RE2 syntax: %w", source, err)
	}
	return pattern{compiled}, nil
}

func (p pattern) find(d *Document, found *values) error {
	limit := maxValues + 1 // the last shows that there are too many
	if found.firstOnly {
		limit = 1
	}
	for _, match := range p.FindAllSubmatch(d.body, limit) {
		if !found.add(string(firstGroup(match))) {
			break
		}
	}
	return nil
}

// firstGroup returns the first group that took part in a match, or else the whole match.
func firstGroup(match [][]byte) []byte {
	for _, group := range match[1:] {
		if group != nil {
			return group
		}
	}
	return match[0]
}
