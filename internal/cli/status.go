package cli

import (
	"fmt"
	"time"

	"github.com/politely/politely/frontier"
)

// A status is progress as people want it.
type status struct {
	done, queued, disallowed int
	rate                     float64       // URLs asked per second
	left                     time.Duration // for what is queued so far; 0 if unknown
	isTooEarly               bool          // for a rate
	waiting                  string
	pace                     *frontier.Pace
}

func (s status) String() string {
	text := fmt.Sprintf("%d done, %d queued, %d disallowed", s.done, s.queued, s.disallowed)
	if !s.isTooEarly {
		text += fmt.Sprintf(", %.1f/s", s.rate)
	}
	if s.left > 0 {
		text += ", " + roughly(s.left) + " left"
	}
	if s.pace != nil {
		text += "; pace " + describePace(s.pace)
	}
	if s.waiting != "" {
		text += "; " + s.waiting
	}
	return text
}

func (s status) attributes() []any {
	attributes := []any{"done", s.done, "queued", s.queued, "disallowed", s.disallowed, "rate", fmt.Sprintf("%.1f/s", s.rate)}
	if s.left > 0 {
		attributes = append(attributes, "left", roughly(s.left))
	}
	if s.pace != nil {
		attributes = append(attributes, "pace", describePace(s.pace))
	}
	if s.waiting != "" {
		attributes = append(attributes, "waiting", s.waiting)
	}
	return attributes
}

func describePace(pace *frontier.Pace) string {
	text := fmt.Sprintf("%.1f/s, %d at once", pace.Rate, pace.InFlight)
	if pace.GivingWay {
		text += ", giving way"
	}
	return text
}

const (
	fixedPaceSpan = time.Minute
	autoPaceSpan  = 5 * time.Second
)

// A speedometer measures over one to two of those spans, so that it follows a change of pace.
type speedometer struct{ older, newer sample }

type sample struct {
	at    time.Time
	done  int
	asked int // of those; the others were carried from an earlier run
}

func newSample(progress frontier.Progress, now time.Time) sample {
	done := progress.Fetched + progress.Failed
	return sample{at: now, done: done, asked: done - progress.Carried}
}

// begin takes the first sample, and reports whether it could: not before the run has been opened.
func (m *speedometer) begin(progress frontier.Progress, now time.Time) bool {
	m.older = newSample(progress, now)
	m.newer = m.older
	return progress.URLs > 0
}

func (m *speedometer) add(current sample, span time.Duration) {
	if current.done < m.older.done { // URLs have been queued again
		m.older = current
		m.newer = current
	} else if current.at.Sub(m.newer.at) > span {
		m.older = m.newer
		m.newer = current
	}
}

func (m *speedometer) read(progress frontier.Progress, now time.Time) status {
	current := newSample(progress, now)
	s := status{done: current.done, queued: progress.Queued, disallowed: progress.Disallowed}
	s.pace = progress.Pace
	span := fixedPaceSpan
	if s.pace != nil {
		span = autoPaceSpan
	}
	m.add(current, span)
	s.isTooEarly = s.done == m.older.done && now.Sub(m.older.at) < logInterval/2
	if s.done > m.older.done {
		seconds := now.Sub(m.older.at).Seconds()
		s.rate = float64(max(current.asked-m.older.asked, 0)) / seconds
		s.left = time.Duration(seconds*float64(s.queued)/float64(s.done-m.older.done)) * time.Second
	}
	var tooShortToTell time.Duration
	if s.pace != nil {
		tooShortToTell = time.Second // the pace says it all
	}
	if wait := progress.Wait; wait != nil && wait.Until.Sub(now) > tooShortToTell {
		s.waiting = wait.Cause + " " + roughly((wait.Until.Sub(now) + time.Second).Truncate(time.Second))
	}
	return s
}
