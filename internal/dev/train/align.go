package main

import (
	"cmp"
	"slices"
)

// An alignment pairs the words of a page with those of its expected text, each at most once.
// So of a heading and its copy in a table of contents, only the heading is content.
type alignment struct {
	page, expected []string
	paired         []bool // for each word of the page
	partner        []int  // for each expected word, the word of the page or -1
}

// align returns how many words of each block are in the expected text.
func align(blocks [][]string, expected []string) []float32 {
	a := alignment{page: slices.Concat(blocks...), expected: expected, partner: slices.Repeat([]int{-1}, len(expected))}
	a.paired = make([]bool, len(a.page))
	a.pairRuns()
	a.pairShortBlocks(blocks)

	// An expected word that is left is shared among the places that it may have come from.
	wanted, offered := map[string]float32{}, map[string]float32{}
	for i, word := range expected {
		if a.partner[i] < 0 {
			wanted[word]++
		}
	}
	for i, word := range a.page {
		if !a.paired[i] {
			offered[word]++
		}
	}
	found := make([]float32, len(blocks))
	at := 0
	for i, words := range blocks {
		for _, word := range words {
			if a.paired[at] {
				found[i]++
			} else {
				found[i] += min(1, wanted[word]/offered[word])
			}
			at++
		}
	}
	return found
}

// shortestRun is the number of words in a row that are not the same by chance.
const shortestRun = 4

type run struct{ page, expected, length int }

// pairRuns pairs the runs of words that both texts have, the longest first.
func (a *alignment) pairRuns() {
	runs := a.commonRuns()
	slices.SortStableFunc(runs, func(x, y run) int { return cmp.Compare(y.length, x.length) })
	for _, r := range runs {
		free := 0
		for i := 0; i <= r.length; i++ {
			if i < r.length && !a.paired[r.page+i] && a.partner[r.expected+i] < 0 {
				free++
				continue
			}
			if free >= shortestRun {
				a.pair(run{r.page + i - free, r.expected + i - free, free})
			}
			free = 0
		}
	}
}

func (a *alignment) commonRuns() (runs []run) {
	starts := map[[shortestRun]string][]int{}
	for i := 0; i+shortestRun <= len(a.expected); i++ {
		gram := [shortestRun]string(a.expected[i:])
		starts[gram] = append(starts[gram], i)
	}
	for i := 0; i+shortestRun <= len(a.page); i++ {
		for _, j := range starts[[shortestRun]string(a.page[i:])] {
			if i > 0 && j > 0 && a.page[i-1] == a.expected[j-1] {
				continue // within a run that began earlier
			}
			n := shortestRun
			for i+n < len(a.page) && j+n < len(a.expected) && a.page[i+n] == a.expected[j+n] {
				n++
			}
			runs = append(runs, run{i, j, n})
		}
	}
	return runs
}

func (a *alignment) pair(r run) {
	for i := range r.length {
		a.paired[r.page+i], a.partner[r.expected+i] = true, r.page+i
	}
}

// pairShortBlocks pairs expected words that are left with whole blocks. Of several, it takes the nearest to the last pair.
func (a *alignment) pairShortBlocks(blocks [][]string) {
	byFirstWord := map[string][]run{}
	at := 0
	for _, words := range blocks {
		if len(words) > 0 && len(words) < shortestRun {
			byFirstWord[words[0]] = append(byFirstWord[words[0]], run{page: at, length: len(words)})
		}
		at += len(words)
	}
	last := max(0, slices.Index(a.paired, true))
	distance := func(r run) int { return max(r.page-last, last-r.page) }
	for j, word := range a.expected {
		var best run
		for _, r := range byFirstWord[word] {
			r.expected = j
			if a.canPair(r) && (best.length == 0 || distance(r) < distance(best)) {
				best = r
			}
		}
		a.pair(best)
		if a.partner[j] >= 0 {
			last = a.partner[j]
		}
	}
}

func (a *alignment) canPair(r run) bool {
	for i := range r.length {
		j := r.expected + i
		if j >= len(a.expected) || a.partner[j] >= 0 || a.paired[r.page+i] || a.page[r.page+i] != a.expected[j] {
			return false
		}
	}
	return true
}
