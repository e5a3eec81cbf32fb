package pipeline

import (
	"time"

	"github.com/politely/politely/storage"
)

// A Speedometer measures how fast a crawl has lately gone, for the progress line and the live report.
type Speedometer struct{ older, newer sample }

// A Speed is one reading. Its Rate and TimePerURL are 0 if no URL was done in the time that it covers.
type Speed struct {
	Done       int           // URLs, in the whole run
	Covers     time.Duration // up to the reading
	Rate       float64       // URLs asked per second
	TimePerURL time.Duration // whether asked or carried
}

type sample struct {
	at    time.Time
	done  int
	asked int // of those; the others were carried from an earlier run
}

func newSample(counts storage.Counts, now time.Time) sample {
	done := urlsDone(counts)
	return sample{at: now, done: done, asked: done - counts.Carried}
}

func urlsDone(counts storage.Counts) int { return counts.Fetched + counts.Failed }

// Begin takes the first sample, and reports whether the run is open. Until it
// is, Begin must be called again, or what earlier starts did would count as speed.
func (m *Speedometer) Begin(counts storage.Counts, now time.Time) (isOpen bool) {
	m.older = newSample(counts, now)
	m.newer = m.older
	return counts.URLs > 0
}

// Read measures over the last one to two spans, so that it follows a change of pace.
func (m *Speedometer) Read(counts storage.Counts, now time.Time, span time.Duration) Speed {
	current := newSample(counts, now)
	if current.done < m.older.done { // URLs have been queued again
		m.older = current
		m.newer = current
	} else if now.Sub(m.newer.at) > span {
		m.older = m.newer
		m.newer = current
	}
	speed := Speed{Done: current.done, Covers: now.Sub(m.older.at)}
	if done := current.done - m.older.done; done > 0 {
		speed.Rate = float64(max(current.asked-m.older.asked, 0)) / speed.Covers.Seconds()
		speed.TimePerURL = speed.Covers / time.Duration(done)
	}
	return speed
}
