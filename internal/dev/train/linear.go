package main

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/politely/politely/internal/maintext/model"
)

// A bag is the terms of a block or a page, with the right answer.
type bag struct {
	terms         []uint32
	label, weight float32
}

// bags is the data for one linear model.
type bags struct {
	examples []*example
	byPage   [][]bag
	// The settings of AdaGrad. Few passes and some damping keep the weights of rare terms small.
	rate, damping float32
	passes        int
}

func bagsOfBlocks(examples []*example, view model.View) *bags {
	b := &bags{examples: examples, byPage: make([][]bag, len(examples)), rate: 0.2, damping: 0.01, passes: 2}
	for i, e := range examples {
		for block, label := range e.labels {
			b.byPage[i] = append(b.byPage[i], bag{slices.Clone(e.features.Terms(view, block)), label, e.weights[block]})
		}
	}
	return b
}

func bagsOfPages(examples []*example, kind string) *bags {
	b := &bags{examples: examples, rate: 0.5, damping: 0.05, passes: 6}
	for _, e := range examples {
		page := bag{terms: slices.Clone(e.features.PageTerms()), weight: 1}
		if e.Kind == kind {
			page.label = 1
		}
		b.byPage = append(b.byPage, []bag{page})
	}
	return b
}

// commonTerms marks the terms that several sites have. The others would only tell the sites apart.
func (b *bags) commonTerms(leftOut int) []bool {
	const fewestSites = 4
	sites := make([][fewestSites]int32, model.Slots)
	common := make([]bool, model.Slots)
	for i, e := range b.examples {
		if e.fold() == leftOut {
			continue
		}
		site := int32(e.site + 1)
		for _, bag := range b.byPage[i] {
			for _, term := range bag.terms {
				for n := 0; !common[term] && sites[term][n] != site; n++ {
					if sites[term][n] == 0 {
						sites[term][n], common[term] = site, n == fewestSites-1
						break
					}
				}
			}
		}
	}
	return common
}

// fit does logistic regression by AdaGrad.
func (b *bags) fit(leftOut int) *model.Weights {
	const leastWeight = 0.004
	common := b.commonTerms(leftOut)
	slots := make([]struct{ weight, squares float32 }, model.Slots)
	random := rand.New(rand.NewPCG(1, 1))
	for range b.passes {
		for _, drawn := range b.draw(leftOut, leastWeight, random) {
			terms := drawn.terms
			scale := float32(model.TermScale(len(terms))) / model.ScoreUnit
			var sum float32
			for _, term := range terms {
				sum += slots[term].weight
			}
			gradient := (probability(model.Score(sum*scale*model.ScoreUnit)) - drawn.label) * max(drawn.weight, leastWeight) * scale
			for _, term := range terms {
				if slot := &slots[term]; common[term] {
					slot.squares += gradient * gradient
					slot.weight -= b.rate * gradient / (b.damping + float32(math.Sqrt(float64(slot.squares))))
				}
			}
		}
	}
	weights := new(model.Weights)
	for i, slot := range slots {
		weights[i] = int8(max(math.MinInt8, min(math.Round(float64(slot.weight*model.WeightUnit)), math.MaxInt8)))
	}
	return weights
}

// draw returns bags in random order. One that is lighter than leastWeight is drawn less often, and stands for several.
func (b *bags) draw(leftOut int, leastWeight float32, random *rand.Rand) (drawn []*bag) {
	for page, e := range b.examples {
		for i, bag := range b.byPage[page] {
			if e.fold() != leftOut && random.Float32()*leastWeight < bag.weight {
				drawn = append(drawn, &b.byPage[page][i])
			}
		}
	}
	random.Shuffle(len(drawn), func(i, j int) { drawn[i], drawn[j] = drawn[j], drawn[i] })
	return drawn
}

func probability(score model.Score) float32 { return float32(model.Probability(score)) / model.Certain }

func (b *bags) scoreOutOfFold() [][]model.Score {
	scores := make([][]model.Score, len(b.examples))
	for fold := range innerFolds {
		weights := b.fit(fold)
		for i, e := range b.examples {
			if e.fold() != fold {
				continue
			}
			for _, bag := range b.byPage[i] {
				scores[i] = append(scores[i], weights.Score(bag.terms))
			}
		}
	}
	return scores
}
