package maintext

import (
	"regexp"
	"strings"
)

var (
	// lineMarker matches up to the character that would make a line a heading, a list, a rule or a table.
	lineMarker = regexp.MustCompile(`^(\d{1,9}[.)](\s|$)|#+(\s|$)|[-+](\s|$)|[-=:|][-=:|\s]*$)`)
	entity     = regexp.MustCompile(`^&#?\w{1,32};`)
)

// escape keeps text from being read as Markdown. The converter escapes "<" and ">".
func escape(text string, startsLine, inCell bool) string {
	marker := -1
	if startsLine && lineMarker.MatchString(text) {
		marker = len(text) - len(strings.TrimLeft(text, "0123456789"))
	}
	escaped := make([]byte, 0, len(text)+8)
	for i := range len(text) {
		if i == marker || isMarkup(text, i) || inCell && text[i] == '|' {
			escaped = append(escaped, '\\')
		}
		escaped = append(escaped, text[i])
	}
	return string(escaped)
}

func isMarkup(text string, i int) bool {
	isWithin := i > 0 && i < len(text)-1
	switch text[i] {
	case '\\', '`', '[', ']', '~':
		return true
	case '*':
		return !isWithin || text[i-1] != ' ' || text[i+1] != ' '
	case '_':
		return !isWithin || !isAlphanumeric(text[i-1]) || !isAlphanumeric(text[i+1])
	case '&':
		return entity.MatchString(text[i:min(len(text), i+36)])
	default:
		return false
	}
}

func isAlphanumeric(c byte) bool { return (c|0x20)-'a' < 26 || c-'0' < 10 }
