package main

import (
	"math/rand/v2"

	"github.com/politely/politely/internal/maintext/model"
)

// innerFolds is the number of folds by which the linear scores are made for the trees.
// It has no factor in common with the folds of the validation.
const innerFolds = 4

// noFold is left out to train on all pages.
const noFold = -1

func (e *example) fold() int { return e.site % innerFolds }

// train fits the parts in the order in which [model.Scorer] runs them. A linear model is too sure of the pages
// that it was trained on, so the trees learn from the scores that each page gets from a model of other sites.
func train(examples []*example) *model.Model {
	trained := new(model.Model)
	scores := make([][]model.Score, len(examples))
	for i, e := range examples {
		e.features.Reset(&e.outline)
		scores[i] = make([]model.Score, len(e.labels))
	}
	kinds := make([][len(model.Kinds)]model.Score, len(examples))
	for k, kind := range model.Kinds {
		bags := bagsOfPages(examples, kind)
		trained.Kinds[k] = *bags.fit(noFold)
		for i, unseen := range bags.scoreOutOfFold() {
			kinds[i][k] = unseen[0]
		}
	}
	for i, e := range examples {
		e.features.AddKinds(kinds[i])
	}
	for view := range model.Views {
		bags := bagsOfBlocks(examples, view)
		trained.Weights[view] = *bags.fit(noFold)
		for i, unseen := range bags.scoreOutOfFold() {
			examples[i].features.AddView(unseen)
			model.Blend(scores[i], unseen)
		}
	}
	growForests(trained, examples, scores)
	return trained
}

// growForests fits the first forest, and then the second to what a forest of the other half of the sites makes of each page.
func growForests(trained *model.Model, examples []*example, scores [][]model.Score) {
	random := rand.New(rand.NewPCG(2, 2))
	data := withContext(examples, scores)
	data.boost(&trained.Forests[0], noFold, random)
	for half := range 2 {
		var forest model.Forest
		data.boost(&forest, half, random)
		for i, e := range examples {
			if e.half() == half {
				scores[i] = forest.Correct(scores[i], &e.features.Table)
			}
		}
	}
	withContext(examples, scores).boost(&trained.Forests[1], noFold, random)
}

func (e *example) half() int { return e.site % 2 }

// withContext adds the scores so far to the features.
func withContext(examples []*example, scores [][]model.Score) *dataset {
	for i, e := range examples {
		e.features.AddContext(scores[i])
	}
	return newDataset(examples, scores)
}
