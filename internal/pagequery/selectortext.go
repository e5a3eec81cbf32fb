package pagequery

import (
	"regexp"
	"strings"
)

// A selectorText is part of a valid CSS selector. Its shape has the same length and only the outermost syntax:
// a space for white space and comments, and "_" for escapes and for all that is within brackets.
type selectorText struct{ source, shape string }

var (
	// opaque matches what has no syntax in it: a comment, an escape or a string.
	opaque = regexp.MustCompile(`(?s)^(/\*.*?\*/|\\[[:xdigit:]]{1,6}(\r\n|\s)?|\\.|"(\\.|[^"\\])*"|'(\\.|[^'\\])*')`)
	// opensPattern matches the library's ways to begin a regular expression, in which it only counts brackets.
	opensPattern = regexp.MustCompile(`(?i)^(#=|:matches(own)?\()`)
)

func newSelectorText(source string) selectorText {
	shape := []byte(strings.Repeat("_", len(source)))
	depth, patternDepth := 0, 0
	for i := 0; i < len(source); i++ {
		c := source[i]
		if patternDepth == 0 && strings.IndexByte(`/\"'`, c) >= 0 {
			length := max(len(opaque.FindString(source[i:])), 1)
			if c == '/' && depth == 0 {
				copy(shape[i:], strings.Repeat(" ", length))
			}
			i += length - 1
			continue
		}
		if patternDepth == 0 && (c == '#' || c == ':') && opensPattern.MatchString(source[i:]) {
			patternDepth = depth
			if c == ':' {
				patternDepth++
			}
		}
		if c == ')' || c == ']' {
			depth--
			if depth < patternDepth {
				patternDepth = 0
			}
		}
		if depth == 0 {
			shape[i] = max(c, ' ')
		}
		if c == '(' || c == '[' {
			depth++
		}
	}
	return selectorText{source, string(shape)}
}

func (t selectorText) upTo(end int) selectorText { return selectorText{t.source[:end], t.shape[:end]} }

func (t selectorText) from(start int) selectorText {
	return selectorText{t.source[start:], t.shape[start:]}
}

func (t selectorText) trimmed() selectorText {
	t = t.upTo(len(strings.TrimRight(t.shape, " ")))
	return t.from(len(t.shape) - len(strings.TrimLeft(t.shape, " ")))
}
