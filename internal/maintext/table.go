package maintext

import (
	"bytes"
	"slices"
	"strconv"

	tags "github.com/politely/politely/internal/htmltoken"
	"github.com/politely/politely/internal/maintext/outline"
)

// A grid has the cells of a table by row and column, with 0 where another cell spans.
type grid struct {
	rows     [][]int32
	width    int
	covered  []int // for each column, the first row that no cell above spans
	others   []int32
	isLayout bool
}

const (
	maxColumns = 200
	cellCost   = 64 // of the copier's spare bytes
)

// copyTable copies a table of data as a table, and one that lays out the page as its content.
func (c *copier) copyTable(element int32, to target) {
	var g grid
	isData := c.chosen.parts[c.page.Nodes[element].Box].isWhole && c.page.AnyAttribute(element, "role") != "presentation"
	if isData {
		c.findRows(&g, element)
	}
	if !isData || g.isLayout || c.isLoneRowOfColumns(&g) {
		c.copyChildren(element, to)
		return
	}
	c.spare -= g.width * len(g.rows) * cellCost
	for _, other := range g.others {
		c.copyNode(other, to)
	}
	c.endLine()
	table := addElement(to.container, "table")
	body := addElement(table, "tbody")
	to.isFlat, to.format.inCell = true, true
	for _, cells := range g.rows {
		row := addElement(body, "tr")
		for _, cell := range cells {
			to.container = addElement(row, "td")
			if cell != 0 {
				c.copyChildren(cell, to)
				c.endLine()
			}
		}
	}
}

// isLoneRowOfColumns reports whether a table has one row, which only frames a text or sets paragraphs side by side.
func (c *copier) isLoneRowOfColumns(g *grid) bool {
	hasParagraphs := func(cell int32) bool {
		box := c.page.BoxOf(cell)
		return cell != 0 && box != nil && box.End-box.First > 1
	}
	return len(g.rows) < 2 && (g.width < 2 || slices.ContainsFunc(g.rows[0], hasParagraphs))
}

// findRows fills the grid. What is in no cell, such as the caption, goes before the table.
func (c *copier) findRows(g *grid, parent int32) {
	inRow := false
	for child := range c.page.Children(parent) {
		switch node := &c.page.Nodes[child]; {
		case g.isLayout:
			return
		case node.Traits&outline.Omitted != 0:
		case outline.IsCell(node.Tag):
			if !inRow {
				g.rows, inRow = append(g.rows, nil), true
			}
			c.addCell(g, child)
		case node.Tag == tags.Tr || node.Tag == tags.Thead || node.Tag == tags.Tbody || node.Tag == tags.Tfoot:
			if box := c.page.BoxOf(child); c.hasContent(box) {
				c.findRows(g, child)
			}
		default:
			g.others = append(g.others, child)
		}
	}
}

func (c *copier) addCell(g *grid, cell int32) {
	y := len(g.rows) - 1
	row := g.rows[y]
	for len(row) < len(g.covered) && g.covered[len(row)] > y {
		row = append(row, 0)
	}
	end := y + c.span(cell, "rowspan")
	for i := range min(c.span(cell, "colspan"), maxColumns) {
		if len(row) == len(g.covered) {
			g.covered = append(g.covered, 0)
		}
		g.covered[len(row)] = end
		if i == 0 {
			row = append(row, cell)
		} else {
			row = append(row, 0)
		}
	}
	g.rows[y], g.width = row, max(g.width, len(row))
	// Markdown gives every row the same number of cells, and has no lines within a cell.
	g.isLayout = g.width > maxColumns || g.width*len(g.rows)*cellCost > c.spare || c.hasListing(cell)
}

func (c *copier) span(cell int32, name string) int {
	n, _ := strconv.ParseUint(c.page.AnyAttribute(cell, name), 10, 16) // 0 if it is no number
	return max(int(n), 1)
}

// hasListing reports whether a cell has preformatted text of several lines.
func (c *copier) hasListing(cell int32) bool {
	box := c.page.BoxOf(cell)
	if box == nil {
		return false
	}
	for i := box.First; i < box.End; i++ {
		block := &c.page.Blocks[i]
		if c.page.Boxes[block.Box].Regions&outline.Preformatted != 0 && bytes.Contains(c.page.Text(block), []byte("\n")) {
			return true
		}
	}
	return false
}
