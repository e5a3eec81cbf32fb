package maintext

import (
	"slices"

	html "github.com/politely/politely/internal/htmltoken"
	"github.com/politely/politely/internal/maintext/model"
	"github.com/politely/politely/internal/maintext/outline"
)

// Blocks are scored one by one. These steps mend what that would tear apart.

// evenOutListsAndTables gives all items of a list, and all cells of a table, the same chance.
func (c *Chooser) evenOutListsAndTables() {
	done := int32(0)
	for i := range c.page.Boxes {
		box := &c.page.Boxes[i]
		if box.First < done || !c.parts[i].isWhole {
			continue
		}
		done = box.End
		// Content is more easily missed than boilerplate is minded.
		chance := min(c.meanChance(box)*5/4, model.Certain)
		for block := int(box.First); block < int(box.End); block++ {
			if c.partOf(block).role != excluded {
				c.chances[block] = chance
			}
		}
	}
}

// keepCaptions keeps the captions and listings that lie between kept blocks. The data set leaves most captions out.
func (c *Chooser) keepCaptions() {
	for i := 1; i < len(c.kept)-1; i++ {
		tag := c.holder(i).Tag
		if (tag == html.Figcaption || outline.IsPreformatted(tag)) && c.partOf(i).role >= undeclared {
			c.kept[i] = c.kept[i] || c.kept[i-1] && c.kept[i+1]
		}
	}
}

// keepHeadings keeps the title and each heading of something that is kept. It drops that of a form or a menu.
func (c *Chooser) keepHeadings() {
	for i := len(c.kept) - 2; i >= 0; i-- {
		if outline.HeadingLevel(c.holder(i).Tag) == 0 || c.partOf(i).role == excluded {
			continue
		}
		if c.kept[i+1] && c.partOf(i).role >= undeclared && c.chances[i] > model.Certain/16 {
			c.kept[i] = true
		} else if c.headsOnlyFurniture(i) {
			c.kept[i] = false
		}
	}
	if c.title >= 0 && !c.titleNamesSite() {
		c.kept[c.title] = true
	}
}

// titleNamesSite reports whether the h1 is in the site's header, and the declared content opens with a heading of its own.
func (c *Chooser) titleNamesSite() bool {
	if c.partOf(int(c.title)).role > furniture {
		return false
	}
	for i, kept := range c.kept {
		if kept && c.partOf(i).role == declared {
			return outline.HeadingLevel(c.holder(i).Tag) > 0
		}
	}
	return false
}

// headsOnlyFurniture reports whether nothing is kept between a heading and the next, and a form or a menu follows it.
func (c *Chooser) headsOnlyFurniture(heading int) bool {
	next := heading + 1
	if c.partOf(next).role > furniture || next >= int(c.page.Boxes[c.holder(heading).Parent].End) {
		return false
	}
	for ; next < len(c.kept) && outline.HeadingLevel(c.holder(next).Tag) == 0; next++ {
		if c.kept[next] {
			return false
		}
	}
	return c.holder(heading).Tag != html.H1
}

// keepSomething falls back on the markup if nothing is kept: a page that has any text has a main text.
func (c *Chooser) keepSomething() {
	for least := declared; least >= excluded && !slices.Contains(c.kept, true); least-- {
		for i := range c.kept {
			c.kept[i] = c.partOf(i).role >= least
		}
	}
}
