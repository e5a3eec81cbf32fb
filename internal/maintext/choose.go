package maintext

import (
	"slices"

	html "github.com/politely/politely/internal/htmltoken"
	"github.com/politely/politely/internal/maintext/model"
	"github.com/politely/politely/internal/maintext/outline"
)

var K = map[string]int32{"bias": -300, "flow": 1500, "out": 1, "short": 1000, "floor": 0, "whole": 1, "head": 1, "h1": 1, "plainLo": 40, "plainHi": 120, "hard": int32(outline.Nav | outline.Dialog | outline.NamedReplyForm)}

// A Chooser decides which blocks of a page are its main content. The zero value is ready, and its memory is reused.
//
// The model learned from large commercial pages. So its scores are weighed against what the markup
// declares, and the plainer a page is, the more the markup counts.
type Chooser struct {
	page    *outline.Page
	parts   []part  // for each box
	chances []int32 // for each block, that it is content
	kept    []bool  // for each block
	title   int32   // the block of the page's h1, or -1
	// For each block and for the end, these count the bytes of text before it: all, and those that are likely content.
	before, likelyBefore []int64
	text                 []byte
}

// Choose decides on a page's blocks, which have the given scores. Without scores, the markup decides.
func (c *Chooser) Choose(page *outline.Page, scores []model.Score) {
	c.page = page
	c.chances, c.kept = zeroed(c.chances, len(page.Blocks)), zeroed(c.kept, len(page.Blocks))
	trust := int32(fullTrust)
	if scores == nil {
		scores = make([]model.Score, len(page.Blocks))
	} else {
		trust = c.trustInMarkup()
	}
	for i, score := range scores {
		c.chances[i] = model.Probability(score)
	}
	c.sumUp()
	c.markParts()
	if c.isShortAndDeclared() {
		trust = fullTrust
	}
	trust = max(trust, K["floor"])
	for i, score := range scores {
		c.chances[i] = c.weigh(i, score, trust)
	}
	c.sumUp()
	if K["whole"] > 0 {
		c.evenOutListsAndTables()
	}
	threshold := c.threshold()
	for i, chance := range c.chances {
		c.kept[i] = chance > threshold
	}
	c.keepHeadings()
	c.keepSomething()
	for i, kept := range c.kept {
		c.chances[i] = 0
		if kept {
			c.chances[i] = model.Certain
		}
	}
	c.sumUp()
}

func zeroed[T any](slice []T, n int) []T {
	slice = slices.Grow(slice[:0], n)[:n]
	clear(slice)
	return slice
}

func (c *Chooser) sumUp() {
	n := len(c.page.Blocks)
	c.before, c.likelyBefore = zeroed(c.before, n+1), zeroed(c.likelyBefore, n+1)
	for i := range n {
		size := int64(len(c.page.Text(&c.page.Blocks[i])))
		c.before[i+1] = c.before[i] + size
		c.likelyBefore[i+1] = c.likelyBefore[i] + size*int64(c.chances[i])
	}
}

func (c *Chooser) size(box *outline.Box) int64 { return c.before[box.End] - c.before[box.First] }

// likely returns the bytes of content expected in a box, times [model.Certain].
func (c *Chooser) likely(box *outline.Box) int64 {
	return c.likelyBefore[box.End] - c.likelyBefore[box.First]
}

func (c *Chooser) meanChance(box *outline.Box) int32 {
	return int32(c.likely(box) / max(c.size(box), 1))
}

func (c *Chooser) holder(block int) *outline.Box { return &c.page.Boxes[c.page.Blocks[block].Holder] }

func (c *Chooser) partOf(block int) *part { return &c.parts[c.page.Blocks[block].Box] }

const fullTrust = 64

// trustInMarkup is full for a page whose classes use few different words, and falls to 0 for those like the model's.
func (c *Chooser) trustInMarkup() int32 {
	plain, rich := K["plainLo"], K["plainHi"]
	var seen [1 << 12]bool
	var names int32
	for i := 0; i < len(c.page.Boxes) && names < rich; i++ {
		box := &c.page.Boxes[i]
		if !box.HasClass {
			continue
		}
		for _, name := range c.page.Names(box) {
			if !seen[name>>20] {
				seen[name>>20] = true
				names++
			}
		}
	}
	return max(0, min(fullTrust*(rich-names)/(rich-plain), fullTrust))
}

// isShortAndDeclared reports whether the page declares a title and little more to be its content. The model has seen few such pages.
func (c *Chooser) isShortAndDeclared() bool {
	if c.title < 0 || c.partOf(int(c.title)).role != declared {
		return false
	}
	var size int64
	for i := range c.kept {
		if c.partOf(i).role == declared {
			size += c.before[i+1] - c.before[i]
		}
	}
	// With less of the likely content, the rest may be in a misplaced part.
	return size < int64(K["short"]) && c.likely(&c.page.Boxes[0]) < int64(K["short"])*model.Certain
}

// saidByRole is what each role adds to the logarithm of the odds, where the markup is fully trusted.
var saidByRole = [...]int32{furniture: -12, doubtful: -4, undeclared: 6, declared: 9}

// weigh returns the chance that a block is content.
func (c *Chooser) weigh(block int, score model.Score, trust int32) int32 {
	p := c.partOf(block)
	if p.role == excluded {
		return 0
	}
	said := saidByRole[p.role]
	if p.role == undeclared && int32(block) < c.title && c.page.Blocks[block].Links > 0 {
		said = saidByRole[doubtful] // a menu above the title
	}
	score += said * model.ScoreUnit * trust / fullTrust
	if p.inFlow && p.role >= undeclared {
		score += K["flow"]
	}
	return model.Probability(score + K["bias"])
}

// threshold returns the chance above which a block raises the page's expected F1, which is half of that F1.
// So where the model is unsure of everything, more is kept.
func (c *Chooser) threshold() int32 {
	var sizes, likely [model.Certain/64 + 1]int64
	for i, chance := range c.chances {
		size := c.before[i+1] - c.before[i]
		sizes[chance/64] += size
		likely[chance/64] += size * int64(chance)
	}
	all := c.likely(&c.page.Boxes[0]) / model.Certain
	var kept, right, best int64
	for level := len(sizes) - 1; level >= 0; level-- {
		kept += sizes[level]
		right += likely[level]
		best = max(best, 2*right/(kept+all+1))
	}
	return int32(best / 2)
}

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

// keepHeadings keeps the title and each heading of something that is kept. It drops that of a form or a menu.
func (c *Chooser) keepHeadings() {
	for i := len(c.kept) - 2; i >= 0 && K["head"] > 0; i-- {
		if outline.HeadingLevel(c.holder(i).Tag) == 0 || c.partOf(i).role == excluded {
			continue
		}
		if c.kept[i+1] && c.partOf(i).role >= undeclared && c.chances[i] > model.Certain/16 {
			c.kept[i] = true
		} else if c.headsOnlyFurniture(i) {
			c.kept[i] = false
		}
	}
	if c.title >= 0 && K["h1"] > 0 {
		c.kept[c.title] = true
	}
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
func (c *Chooser) Kept(i int) bool { return c.kept[i] }
