package autopace

import (
	"math"
	"slices"
	"time"
)

// A Kind groups the responses that cost a server about the same. Times are compared within a kind only.
type Kind uint8

// The kinds.
const (
	Page      Kind = iota
	File           // an image, a script or the like
	Unchanged      // a 304
	Other
	kinds
)

const (
	// A kind is known after fewestSamples, and its oldest times are dropped after mostSamples.
	fewestSamples = 4
	mostSamples   = 64
	// After this many answers of other kinds, a kind is no longer part of the crawl.
	staleAfter = 256

	// A response is slow if it takes this much longer than nine in ten usually do.
	slowFactor = 1.3
	slowMargin = 2 * time.Millisecond
	// What counts as slow takes about this long to follow a change, so that a creeping one is noticed too.
	memory = 30 * time.Second
)

// usualTimes holds the response times of a server that is at ease.
type usualTimes struct {
	kinds   [kinds]history
	learned int
}

// A history holds the latest times of one kind, and what follows from them.
type history struct {
	times     []time.Duration // oldest first
	updated   time.Time
	learnedAs int // the value of usualTimes.learned at the latest

	fastest, mean, high time.Duration
	variation           float64 // the standard deviation over the mean
}

func (u *usualTimes) learn(answer Answer) {
	u.learned++
	h := &u.kinds[answer.Kind]
	h.learnedAs = u.learned
	h.add(answer.took(), answer.Ended)
}

func (u *usualTimes) isSlow(answer Answer) bool {
	h := &u.kinds[answer.Kind]
	return h.isKnown() && answer.took() > scale(h.high, slowFactor)+slowMargin
}

// dearest returns the known kind that takes longest, or nil.
func (u *usualTimes) dearest() (dearest *history) {
	for i := range u.kinds {
		h := &u.kinds[i]
		isCurrent := h.isKnown() && u.learned-h.learnedAs < staleAfter
		if isCurrent && (dearest == nil || h.mean > dearest.mean) {
			dearest = h
		}
	}
	return dearest
}

// isNewAndDear reports an answer of an unknown kind that took much longer than those of the known ones.
func (u *usualTimes) isNewAndDear(answer Answer) bool {
	dearest := u.dearest()
	return !u.kinds[answer.Kind].isKnown() && dearest != nil && answer.took() > 3*dearest.high
}

func (h *history) isKnown() bool { return len(h.times) >= fewestSamples }

func (h *history) add(took time.Duration, now time.Time) {
	weight := 1.0
	if len(h.times) == mostSamples {
		h.times = slices.Delete(h.times, 0, 1)
		weight = min(now.Sub(h.updated).Seconds()/memory.Seconds(), 1)
	}
	h.times = append(h.times, took)
	h.updated = now

	var buffer [mostSamples]time.Duration
	sorted := append(buffer[:0], h.times...)
	slices.Sort(sorted)
	if last := len(sorted) - 1; last > 0 {
		sorted[last] = sorted[last-1] // one cold start or stall is not usual
	}
	h.fastest = sorted[0]
	h.high += scale(sorted[len(sorted)*9/10]-h.high, weight)
	h.mean, h.variation = meanAndVariation(sorted)
}

// leastMean returns a time that the mean of n more responses is unlikely to be below, on a server at ease.
func (h *history) leastMean(n int) time.Duration {
	if !h.isKnown() {
		return 0
	}
	const (
		standardErrors = 2
		latest         = 8
	)
	doubt := standardErrors * h.variation * math.Sqrt(1/float64(n)+1/float64(len(h.times)))
	least := max(scale(h.mean, 1/(1+doubt)), h.fastest)
	// The crawl may have just come to cheaper pages.
	return min(least, slices.Max(h.times[max(len(h.times)-latest, 0):]))
}

func meanAndVariation(times []time.Duration) (mean time.Duration, variation float64) {
	var sum, squares float64
	for _, t := range times {
		sum += float64(t)
		squares += float64(t) * float64(t)
	}
	if sum == 0 {
		return 0, 0
	}
	n := float64(len(times))
	return time.Duration(sum / n), math.Sqrt(max(n*squares/(sum*sum)-1, 0))
}
