package report

import (
	"encoding/binary"
	"strings"
	"unicode"
)

// Plain makes crawled text safe to show: control characters, which a terminal
// would obey, and the marks that reverse the direction of text become U+FFFD.
func Plain(text string) string {
	if isPrintableASCII(text) {
		return text
	}
	return strings.Map(func(r rune) rune {
		switch {
		case isLayout(r):
			return ' '
		case isUnsafe(r):
			return unicode.ReplacementChar
		default:
			return r
		}
	}, text)
}

// defuse keeps a spreadsheet from running a cell as a formula.
func defuse(text string) string {
	if start := strings.TrimSpace(text); start != "" && strings.IndexByte("=+-@", start[0]) >= 0 {
		return "'" + text
	}
	return text
}

func isPrintableASCII(text string) bool {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	// Eight bytes at a time. The high bit is set by taking a space from a control character, and by adding one to DEL.
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64([]byte(text[:8]))
		if (word|(word-ones*' ')|(word+ones))&highBits != 0 {
			return false
		}
	}
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// PlainLines is [Plain] for text of several lines. It keeps line ends, and the tabs that indent code.
func PlainLines(text string) string {
	return strings.Map(func(r rune) rune {
		if isUnsafe(r) && !isLayout(r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func isLayout(r rune) bool { return r == '\t' || r == '\n' || r == '\r' }

func isUnsafe(r rune) bool {
	return r < ' ' || '\x7F' <= r && r <= '\u009F' || '\u202A' <= r && r <= '\u202E' || '\u2066' <= r && r <= '\u2069'
}
