package outline

import (
	"bytes"
	"slices"
	"unicode/utf8"
)

func (s *splitter) addPreformatted(text []byte) {
	out := s.page.text
	if s.gap != 0 && s.hasText() && !bytes.HasPrefix(text, []byte("\n")) {
		out = append(out, s.gap)
	}
	s.gap = 0
	s.page.text = AppendPrintable(out, text)
}

// AppendPrintable appends text with a space for each no-break space, and for each control character but tab and newline.
func AppendPrintable(dst, text []byte) []byte {
	for i := 0; i < len(text); i++ {
		c := text[i]
		if width := spaceAt(text[i:]); width > 0 && c != '\n' && c != '\t' {
			c = ' '
			i += width - 1
		}
		dst = append(dst, c)
	}
	return dst
}

// addCollapsed adds text with each run of white space and control characters as one space.
func (s *splitter) addCollapsed(text []byte) {
	out := slices.Grow(s.page.text, len(text)+1)
	for len(text) > 0 {
		if width := spaceAt(text); width > 0 {
			if s.gap == 0 {
				s.gap = ' '
			}
			text = text[width:]
			continue
		}
		if s.gap != 0 && len(out) > int(s.block.text.start) {
			out = append(out, s.gap)
		}
		s.gap = 0
		end := plainPrefix(text)
		out = append(out, text[:end]...)
		text = text[end:]
	}
	s.page.text = out
}

// startsNewWord guesses whether a style sheet parts two adjacent elements, as in <a>News</a><a>Sport</a>.
func (s *splitter) startsNewWord(text []byte) bool {
	last := s.page.text[len(s.page.text)-1]
	if !s.adjacent || len(text) < 2 {
		return false
	}
	if s.afterLink && s.newLink {
		return isLetter(last) && isLetter(text[0])
	}
	endsWord := last-'a' < 26 || last-'0' < 10
	return endsWord && (text[0]-'A' < 26 || text[0] == '$')
}

// spaceAt returns the length of the space or control character that text begins with, or 0.
func spaceAt(text []byte) int {
	switch c := text[0]; {
	case c <= ' ' || c == 0x7f:
		return 1
	case c == 0xC2 && len(text) > 1 && text[1] <= 0xA0 && text[1] >= 0x80: // the C1 controls and the no-break space
		return 2
	default:
		return 0
	}
}

// plainPrefix returns how much of text, which begins with no space, is words with single spaces between them.
func plainPrefix(text []byte) int {
	end := 1
	for ; end < len(text); end++ {
		c := text[end]
		if c-' ' < 0x7f-' ' && (c != ' ' || text[end-1] != ' ') {
			continue
		}
		if spaceAt(text[end:]) > 0 {
			break
		}
	}
	if text[end-1] == ' ' {
		return end - 1
	}
	return end
}

// trimmed returns the range of text from start, without blank lines before it and white space after it.
func trimmed(text []byte, start int32) span {
	rest := bytes.TrimRightFunc(text[start:], isBlank)
	end := start + int32(len(rest))
	indent := len(rest) - len(bytes.TrimLeft(rest, " \t\n"))
	return span{start + int32(bytes.LastIndexByte(rest[:indent], '\n')+1), end}
}

func isBlank(r rune) bool {
	return r <= ' ' || r >= utf8.RuneSelf && (r == '\u00a0' || r == '\u200b' || r == '\ufeff' || r == '\u3000')
}
