package pagefacts

import "bytes"

// A lineCounter finds the line on which each link of a file is written. Links come in the file's order.
type lineCounter struct {
	text   []byte
	at     int // how far the lines have been counted
	breaks int // before that

	isOneToken bool // it is a style sheet
}

// CountLines says whether the scans that follow give each [Ref] its Line.
func (s *Scanner) CountLines(wanted bool) { s.countsLines = wanted }

// lineOf looks for href between two offsets. If it was written with escapes, the line is that of the first offset.
func (c *lineCounter) lineOf(href []byte, from, to int) int {
	if c.isOneToken {
		from, to = 0, len(c.text)
	}
	from = max(from, c.at)
	to = max(from, min(to, len(c.text)))
	at := from + max(bytes.Index(c.text[from:to], href), 0)
	c.breaks += bytes.Count(c.text[c.at:at], []byte("\n"))
	c.at = at
	return c.breaks + 1
}
