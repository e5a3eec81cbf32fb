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
		case r == '\t' || r == '\n' || r == '\r':
			return ' '
		case unicode.IsControl(r) || '\u202A' <= r && r <= '\u202E' || '\u2066' <= r && r <= '\u2069':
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

// plainLines is [Plain] for main text, whose only C0 control character is the line feed. It keeps those.
func plainLines(text string) string {
	// In UTF-8, every other character that Plain replaces starts with one of these bytes.
	if !strings.Contains(text, "\x7F") && !strings.Contains(text, "\xC2") && !strings.Contains(text, "\xE2") {
		return text
	}
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = Plain(lines[i])
	}
	return strings.Join(lines, "\n")
}
