package model

import "github.com/politely/politely/internal/maintext/outline"

// A context is the memory for telling each block how the others were scored.
type context struct {
	chances         []int32
	expected        []int64 // for each block and for the end: the words of content expected before it, times Certain
	sums, otherSums []int64
}

func (f *Features) setChances(scores []Score) {
	c := &f.context
	c.chances, c.expected = resized(c.chances, len(scores)), resized(c.expected, len(scores)+1)
	c.expected[0] = 0
	for i, score := range scores {
		c.chances[i] = Probability(score)
		c.expected[i+1] = c.expected[i] + int64(c.chances[i])*int64(f.styles[i].words)
	}
}

// meanChance gives the share of the words in a range of blocks that are expected to be content.
func (f *Features) meanChance(first, end int) uint8 {
	first, end = max(first, 0), min(end, len(f.styles))
	return share(f.context.expected[end]-f.context.expected[first], int64(f.before[end].words-f.before[first].words)*Certain)
}

// AddView adds the scores of one linear model.
func (f *Features) AddView(scores []Score) {
	f.setChances(scores)
	t := &f.Table
	t.add(func(i int) uint8 { return odds(scores[i]) })
	t.add(func(int) uint8 { return f.meanChance(0, len(scores)) })
	for _, level := range [...]int{0, 2, nearBoxes} {
		f.addBox(level, func(_ int32, b *outline.Box) uint8 { return f.meanChance(int(b.First), int(b.End)) })
	}
}

// AddContext adds the scores so far: each block's own, and those of the blocks beside it, around it and like it.
func (f *Features) AddContext(scores []Score) {
	f.setChances(scores)
	t, c, places := &f.Table, &f.context, f.places
	all := c.expected[len(scores)]
	t.add(func(i int) uint8 { return odds(scores[i]) })
	for _, step := range [...]int{-2, -1, 1, 2} {
		t.add(func(i int) uint8 { return chance(c.chances[f.clamp(i+step)]) })
	}
	for _, reach := range [...]int{4, 16} {
		t.add(func(i int) uint8 { return f.meanChance(i-reach, i) })
		t.add(func(i int) uint8 { return f.meanChance(i+1, i+1+reach) })
	}
	t.add(func(i int) uint8 { return chance(c.chances[places[i].section]) })
	t.add(func(i int) uint8 { return share(c.expected[i], all) })
	t.add(func(i int) uint8 { return magnitude(int32(c.expected[i] / Certain)) })
	t.add(func(i int) uint8 { return magnitude(int32((all - c.expected[i+1]) / Certain)) })
	t.add(func(int) uint8 { return magnitude(int32(all / Certain)) })
	f.addAround(func(_ int32, b *outline.Box) uint8 { return f.meanChance(int(b.First), int(b.End)) })
	f.addAround(func(_ int32, b *outline.Box) uint8 { return share(c.expected[b.End]-c.expected[b.First], all) })

	for _, group := range [...]func(*place) int32{kinOf, sectionOf, chapterOf} {
		expected := f.sumBy(&c.sums, group, func(i int) int64 { return c.expected[i+1] - c.expected[i] })
		words := f.sumBy(&c.otherSums, group, func(i int) int64 { return int64(f.styles[i].words) * Certain })
		t.add(func(i int) uint8 { return share(expected[group(&places[i])], words[group(&places[i])]) })
		t.add(func(i int) uint8 { return share(expected[group(&places[i])], all) })
	}
	f.addRank()
}

// addRank says how much content the page has in blocks with better chances. A page of teasers has little.
func (f *Features) addRank() {
	c := &f.context
	var better [Levels + 1]int64
	for i, p := range c.chances {
		better[chance(p)] += c.expected[i+1] - c.expected[i]
	}
	for level := top; level >= 0; level-- {
		better[level] += better[level+1]
	}
	f.Table.add(func(i int) uint8 { return share(better[chance(c.chances[i])+1], better[0]) })
	f.Table.add(func(int) uint8 { return share(better[Levels*3/4], better[0]) })
	f.Table.add(func(int) uint8 { return magnitude(int32(better[Levels*3/4] / Certain)) })
}
