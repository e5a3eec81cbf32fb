package maintext

import "github.com/politely/politely/internal/maintext/model"

// Trust is how much the markup counts beside the model.
const leastTrust, fullTrust = 4, 64

// trustInMarkup is full for a page whose classes use few different words, and falls for those like the model's.
func (c *Chooser) trustInMarkup() int32 {
	const plain, rich = 50, 150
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
	return max(leastTrust, min(fullTrust*(rich-names)/(rich-plain), fullTrust))
}

// isShortAndDeclared reports whether the page declares a title and little more to be its content. The model has seen few such pages.
func (c *Chooser) isShortAndDeclared() bool {
	if c.title < 0 || c.partOf(int(c.title)).role != declared {
		return false
	}
	const short = 500 // bytes
	var size int64
	for i := range c.kept {
		if c.partOf(i).role == declared {
			size += c.before[i+1] - c.before[i]
		}
	}
	// With less of the likely content, the rest may be in a misplaced part.
	return size < short && c.likely(&c.page.Boxes[0]) < short*model.Certain
}

// saidByRole is what each role adds to the logarithm of the odds, where the markup is fully trusted.
var saidByRole = [...]int32{furniture: -12, doubtful: -4, undeclared: 6, declared: 9}

// These were chosen by cross-validation. The bias offsets the bonuses, and leaves recall at about 0.95.
const (
	flowBonus = 3 * model.ScoreUnit
	bias      = 900
)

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
		score += flowBonus
	}
	return model.Probability(score - bias)
}
