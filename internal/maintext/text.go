package maintext

import (
	"bytes"
	"strings"

	"github.com/politely/politely/internal/maintext/outline"
)

// Text returns the chosen blocks, each on a line. The cells of a table's row share one.
func (c *Chooser) Text() string {
	text := c.text[:0]
	lastRow := int32(0)
	for i, kept := range c.kept {
		if !kept {
			continue
		}
		block := c.page.Text(&c.page.Blocks[i])
		row := c.rowOf(i)
		switch {
		case len(text) == 0:
		case row != 0 && row == lastRow && !bytes.Contains(block, []byte("\n")):
			text = append(text, ' ')
		default:
			text = append(text, '\n')
		}
		text = append(text, block...)
		lastRow = row
	}
	c.text = text
	return strings.ToValidUTF8(string(text), "\uFFFD")
}

// rowOf returns the box of the table row if a block is all that a cell holds, and else 0.
func (c *Chooser) rowOf(block int) int32 {
	box := c.holder(block)
	for box.Regions&outline.Table != 0 && box.End-box.First == 1 {
		if outline.IsCell(box.Tag) {
			return box.Parent
		}
		box = &c.page.Boxes[box.Parent]
	}
	return 0
}
