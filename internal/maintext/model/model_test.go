package model

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATreeAnswersEightRowsAsItWouldEachAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		var table Table
		var tree Tree
		table.Reset(random.IntN(40))
		for d := range Depth {
			table.add(func(int) uint8 { return uint8(random.IntN(Levels)) })
			tree.Features[d], tree.Thresholds[d] = uint16(random.IntN(Depth)), uint8(random.IntN(Levels))
		}
		for leaf := range tree.Leaves {
			tree.Leaves[leaf] = int16(leaf)
		}
		scores := make([]Score, table.Rows+7)
		tree.AddTo(scores, &table)
		for row := range table.Rows {
			var leaf Score
			for d := range Depth {
				leaf |= Score(flag(table.Columns[tree.Features[d]][row] >= tree.Thresholds[d])) << d
			}
			require.Equal(t, leaf, scores[row])
		}
	}
}

func TestProbabilityIsLogistic(t *testing.T) {
	for score := Score(-20 * ScoreUnit); score < 20*ScoreUnit; score += 97 {
		assert.InDelta(t, 1/(1+math.Exp(-float64(score)/ScoreUnit)), float64(Probability(score))/Certain, 0.005)
	}
}
