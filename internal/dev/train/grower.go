package main

import (
	"math"

	"github.com/politely/politely/internal/maintext/model"
)

// A pull is the first and second derivative of the loss, summed over some blocks.
type pull struct{ gradient, hessian float32 }

func (p *pull) add(other pull) {
	p.gradient += other.gradient
	p.hessian += other.hessian
}

func (p pull) minus(other pull) pull {
	return pull{p.gradient - other.gradient, p.hessian - other.hessian}
}

// gain is how much the best value for a leaf lowers the loss.
func (p pull) gain() float32 { return p.gradient * p.gradient / (p.hessian + leafDamping) }

type histogram [model.Levels]pull

// A grower grows one tree from a sample of blocks and features.
type grower struct {
	features   []int
	levels     []uint8 // for each block, those of the features
	pulls      []pull
	leaves     []uint8
	histograms []histogram // for each leaf, those of the features
}

func (g *grower) reset(features []int) {
	g.features, g.levels, g.pulls, g.leaves = features, g.levels[:0], g.pulls[:0], g.leaves[:0]
	if g.histograms == nil {
		g.histograms = make([]histogram, len(features)<<(model.Depth-1))
	}
	clear(g.histograms)
}

func (g *grower) add(row []uint8, p pull) {
	for _, feature := range g.features {
		g.levels = append(g.levels, row[feature])
	}
	g.pulls, g.leaves = append(g.pulls, p), append(g.leaves, 0)
}

func (g *grower) histogramsOf(leaf int) []histogram {
	return g.histograms[leaf*len(g.features):][:len(g.features)]
}

func (g *grower) grow() (tree model.Tree) {
	for depth := range model.Depth {
		g.count(depth)
		feature, threshold := g.bestQuestion(1 << depth)
		tree.Features[depth], tree.Thresholds[depth] = uint16(g.features[feature]), threshold
		for i := range g.leaves {
			if g.levels[i*len(g.features)+feature] >= threshold {
				g.leaves[i] |= 1 << depth
			}
		}
	}
	var sums [1 << model.Depth]pull
	for i, leaf := range g.leaves {
		sums[leaf].add(g.pulls[i])
	}
	for leaf, sum := range sums {
		tree.Leaves[leaf] = int16(math.Round(float64(-sum.gradient/(sum.hessian+leafDamping)) * learningRate * model.ScoreUnit))
	}
	return tree
}

// count fills the histograms of the leaves that the last question made, and takes them out of the leaves that they came from.
func (g *grower) count(depth int) {
	firstNew := 1 << depth / 2
	for i, leaf := range g.leaves {
		if int(leaf) < firstNew {
			continue
		}
		histograms, p := g.histogramsOf(int(leaf)), g.pulls[i]
		for feature, level := range g.levels[i*len(histograms):][:len(histograms)] {
			histograms[feature][level%model.Levels].add(p)
		}
	}
	old := g.histograms[:firstNew*len(g.features)]
	for i := range old {
		for level, moved := range &g.histograms[len(old)+i] {
			old[i][level] = old[i][level].minus(moved)
		}
	}
}

func (g *grower) bestQuestion(leaves int) (feature int, threshold uint8) {
	best := float32(-1)
	for candidate := range g.features {
		var gains [model.Levels]float32
		for leaf := range leaves {
			g.histogramsOf(leaf)[candidate].addGains(&gains)
		}
		for level, gain := range gains {
			if gain > best {
				best, feature, threshold = gain, candidate, uint8(level)
			}
		}
	}
	return feature, threshold
}

// addGains adds what splitting a leaf at each threshold gains.
func (h *histogram) addGains(gains *[model.Levels]float32) {
	var all, below pull
	for _, p := range h {
		all.add(p)
	}
	gain := all.gain()
	for level, p := range h {
		gains[level] += gain
		if p != (pull{}) {
			below.add(p)
			gain = below.gain() + all.minus(below).gain()
		}
	}
}
