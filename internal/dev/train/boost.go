package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/politely/politely/internal/maintext/model"
)

// The settings of boosting.
const (
	learningRate = 0.05
	leafDamping  = 0.7   // in units of weight, of which a page's content has about 1
	pageShare    = 0.5   // of the pages, for each tree
	featureShare = 0.25  // of the features, for each tree
	leastPull    = 0.012 // a block that pulls less is not always drawn
)

// A dataset has the features of all pages in one table.
type dataset struct {
	examples []*example
	earlier  []model.Score // by row, the scores that the trees correct
	starts   []int         // each page's first row
	table    model.Table
	rows     []uint8 // the same, row by row
}

func newDataset(examples []*example, earlier [][]model.Score) *dataset {
	d := &dataset{examples: examples, earlier: slices.Concat(earlier...)}
	count := 0
	for _, e := range examples {
		d.starts = append(d.starts, count)
		count += len(e.labels)
	}
	width := len(examples[0].features.Table.Columns)
	d.table.Reset(count)
	for range width {
		d.table.AddColumn()
	}
	d.rows = make([]uint8, count*width)
	for i, e := range examples {
		for feature, column := range e.features.Table.Columns {
			for block, level := range column[:len(e.labels)] {
				d.table.Columns[feature][d.starts[i]+block] = level
				d.rows[(d.starts[i]+block)*width+feature] = level
			}
		}
	}
	return d
}

// boost fits trees to the gradient of the logistic loss, one after the other. It can leave out a half of the sites.
func (d *dataset) boost(forest *model.Forest, leftOut int, random *rand.Rand) {
	scores := slices.Concat(d.earlier, make([]model.Score, 7)) // padded like the table
	var g grower
	for i := range forest {
		width := len(d.table.Columns)
		g.reset(random.Perm(width)[:int(featureShare*float64(width))])
		d.draw(&g, scores, leftOut, random)
		forest[i] = g.grow()
		forest[i].AddTo(scores, &d.table)
	}
}

// draw gives the grower a sample of the blocks. Most pull little on the next tree, and a few of those stand for all.
func (d *dataset) draw(g *grower, scores []model.Score, leftOut int, random *rand.Rand) {
	width := len(d.table.Columns)
	for page, e := range d.examples {
		if e.half() == leftOut || random.Float32() > pageShare {
			continue
		}
		due := random.Float32()
		ofContent, ofBoilerplate := e.stakes(scores[d.starts[page]:])
		for block, weight := range e.weights {
			row := d.starts[page] + block
			p := probability(scores[row])
			gained, lost := weight*e.labels[block]*ofContent, weight*(1-e.labels[block])*ofBoilerplate
			gradient, hessian := p*lost-(1-p)*gained, p*(1-p)*(gained+lost)
			chance := min(1, (float32(math.Abs(float64(gradient)))+hessian)/leastPull)
			due += chance
			if due >= 1 {
				due--
				g.add(d.rows[row*width:][:width], pull{gradient / chance, hessian / chance})
			}
		}
	}
}

// stakes returns how much the page's F1 rises with a word of content and falls with one of boilerplate, given its
// present scores. They are relative to a page that is scored perfectly. So the trees raise F1 rather than accuracy.
func (e *example) stakes(scores []model.Score) (ofContent, ofBoilerplate float32) {
	var expected, kept, right float32
	for block, weight := range e.weights {
		p := probability(scores[block])
		expected += weight * e.labels[block]
		kept += weight * p
		right += weight * p * e.labels[block]
	}
	if expected == 0 {
		return 0, 0
	}
	f1, scale := 2*right/(expected+kept), 2*expected/(expected+kept)
	return (2 - f1) * scale, f1 * scale
}
