package autopace

import "time"

const (
	// One round of slow responses may be a stall on our own side. Two are the server's.
	strainLimit = 2.0
	// Times that stay slow for this long, however little we ask, are the server's usual ones now.
	patience = 30 * time.Second
)

// slowness tells a server that has become slow from one that has some slow pages.
type slowness struct {
	// strain rises by 1 with a round of slow responses, and falls by half that with a round of usual ones.
	strain float64
	// doubtful holds the answers since the strain was 0. They are learned if it passes by itself.
	doubtful []Answer

	warySince   time.Time // when the strain reached its limit; zero once it has passed
	waryAnswers int
}

// A verdict is what the latest response times say.
type verdict uint8

const (
	undecided verdict = iota
	calm
	strained
)

func (s *slowness) isWary() bool { return !s.warySince.IsZero() }

// judge takes the number of answers that make a round. It teaches usual the times that prove to be so.
func (s *slowness) judge(answer Answer, usual *usualTimes, round int) verdict {
	if s.isWary() {
		s.waryAnswers++
	} else {
		s.doubtful = append(s.doubtful, answer)
	}
	if s.hasOutlasted(usual, answer.Ended) {
		*usual = usualTimes{}
		s.strain = 0
	}
	if usual.isSlow(answer) {
		s.strain += 1 / float64(round)
	} else {
		s.strain -= 0.5 / float64(round)
	}
	switch {
	case s.strain >= strainLimit:
		s.strain = strainLimit - 0.5
		s.doubtful = nil
		if !s.isWary() {
			s.warySince = answer.Ended
		}
		return strained
	case s.strain <= 0 || len(s.doubtful) >= mostSamples:
		for _, answer := range s.doubtful {
			usual.learn(answer)
		}
		*s = slowness{doubtful: s.doubtful[:0]}
		return calm
	default:
		return undecided
	}
}

// hasOutlasted reports that there is more evidence for the slow times than for the usual ones.
func (s *slowness) hasOutlasted(usual *usualTimes, now time.Time) bool {
	return s.isWary() && (s.waryAnswers > usual.learned || now.Sub(s.warySince) > patience)
}
