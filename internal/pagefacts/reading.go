package pagefacts

import (
	"bytes"
	"iter"
	"strings"

	"github.com/politely/politely/internal/htmltoken"
)

func (m *mainText) noteLine(tag htmltoken.Tag, isEnd bool, at int) {
	if tag == htmltoken.Pre {
		m.inPre = !isEnd
	}
	staysOnLine := elements[tag]&inline != 0 || tag == htmltoken.Td || tag == htmltoken.Th || tag == htmltoken.Img
	if !staysOnLine {
		m.breakLine(at)
	}
}

// breakLine marks the space just before the given offset as a line break.
func (m *mainText) breakLine(at int) {
	if n := len(m.breaks); at > 0 && (n == 0 || m.breaks[n-1] != at-1) {
		m.breaks = append(m.breaks, at-1)
	}
}

// addPreformatted collapses white space as usual, but records where the lines end.
func (s *Scanner) addPreformatted(text []byte) {
	for line := range bytes.Lines(text) {
		s.text = appendCollapsed(s.text, line)
		if line[len(line)-1] == '\n' {
			s.main.breakLine(len(s.text))
		}
	}
}

func (m *mainText) joinLines(visible []byte, pieces iter.Seq[stretch]) string {
	var text strings.Builder
	text.Grow(len(m.joined))
	breaks := m.breaks
	separator := "" // goes before the next piece of text
	for piece := range pieces {
		for from := piece.start; from < piece.end; {
			for len(breaks) > 0 && breaks[0] < from {
				breaks = breaks[1:]
			}
			end := piece.end
			next := " "
			if len(breaks) > 0 && breaks[0] < end {
				end = breaks[0]
				next = "\n"
			}
			if line := bytes.TrimSpace(visible[from:end]); len(line) > 0 {
				text.WriteString(separator)
				text.Write(line)
				separator = next
			} else if separator != "" && next == "\n" {
				separator = next
			}
			from = end + 1
		}
	}
	return text.String()
}
