package model

import "math/bits"

// All arithmetic is on integers, so that every machine gives the same text.

// A Score is the logarithm of the odds that a block is main content, times [ScoreUnit].
type Score = int32

const (
	// ScoreUnit is the score of odds of e to 1.
	ScoreUnit = 1024
	// Certain is a probability of 1.
	Certain = 1 << 12
	// Levels is the number of values that a feature can have.
	Levels = 64

	top = Levels - 1
)

// logistic has the probability for scores from 0, in steps of a 32nd of the unit.
var logistic = func() (table [8 * 32]int32) {
	const one, step = 1 << 20, 1081861 // e^(1/32) in the same fixed point
	odds := int64(one)
	for i := range table {
		table[i] = int32(Certain * odds / (odds + one))
		odds = odds * step / one
	}
	return table
}()

// Probability converts a score, to a scale on which [Certain] is 1.
func Probability(score Score) int32 {
	const step = ScoreUnit / 32
	p := logistic[min((max(score, -score)+step/2)/step, int32(len(logistic)-1))]
	if score < 0 {
		return Certain - p
	}
	return p
}

// magnitude gives four levels to each doubling of a count.
func magnitude(n int32) uint8 {
	if n < 8 {
		return uint8(max(n, 0))
	}
	shift := bits.Len32(uint32(n)) - 3
	return uint8(min(shift*4+int(n>>shift), top))
}

// offset is the magnitude of a number that may be negative.
func offset(n int32) uint8 {
	half := min((magnitude(max(n, -n))+1)/2, Levels/2-1)
	if n < 0 {
		return Levels/2 - half
	}
	return Levels/2 + half
}

// share gives the level of a fraction from 0 to 1.
func share[T int32 | int64](part, whole T) uint8 {
	if part <= 0 || whole <= 0 {
		return 0
	}
	return uint8(min((int64(part)*top+int64(whole)-1)/int64(whole), top))
}

// chance gives the level of a probability.
func chance(p int32) uint8 { return uint8(min(p/(Certain/Levels), top)) }

// odds gives the level of a score.
func odds(score Score) uint8 { return uint8(max(0, min(score/(ScoreUnit/5)+Levels/2, top))) }

func flag(is bool) uint8 {
	if is {
		return 1
	}
	return 0
}
