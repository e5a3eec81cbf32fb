package main

import (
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
	for view := range model.Views {
		bags := bagsOfBlocks(examples, view)
		trained.Weights[view] = *bags.fit(noFold)
		for i, unseen := range bags.scoreOutOfFold() {
			examples[i].features.AddView(unseen)
			model.Blend(scores[i], unseen)
		}
	}
	for k, kind := range model.Kinds {
		bags := bagsOfPages(examples, kind)
		trained.Kinds[k] = *bags.fit(noFold)
		for i, unseen := range bags.scoreOutOfFold() {
			examples[i].features.AddKind(unseen[0])
		}
	}
	for i, e := range examples {
		e.features.AddContext(scores[i])
	}
	newDataset(examples, scores).boost(&trained.Forest)
	return trained
}
