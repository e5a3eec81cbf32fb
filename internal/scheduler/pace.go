package scheduler

import "time"

const causeOtherProcess = "another process's turn"

// A pace limits the requests in flight, and keeps a gap before each. It is no
// token bucket, as the gap must run from when the last request was really sent,
// or its response ended, however slow the dial or the server.
type pace struct {
	maxInFlight int
	delay       time.Duration
	crawlDelay  time.Duration
	slowdown    time.Duration // a wider gap for a while, after a pause
	firstByte   time.Duration // that the server has taken of late, if the gap follows that

	last        time.Time // when a request was last sent or a response ended
	notBefore   time.Time // left by an earlier start
	pausedUntil time.Time
	othersUntil time.Time // other processes have their turn

	inFlight int
	unsent   int // of those in flight
	waiting  line
}

func (p *pace) gap() time.Duration { return max(p.delay, p.crawlDelay) }

// quietUntil is the part of the wait that must survive a restart.
func (p *pace) quietUntil() time.Time {
	return latest(p.last.Add(p.gap()), p.notBefore, p.pausedUntil)
}

// widestGap also has the parts of the gap that pass by themselves.
func (p *pace) widestGap() time.Duration { return max(p.gap(), p.slowdown, p.firstByte) }

func (p *pace) oneAtATime() bool { return p.maxInFlight == 1 || p.crawlDelay > 0 || p.slowdown > 0 }

func (p *pace) due() time.Time {
	return latest(p.quietUntil(), p.last.Add(p.widestGap()), p.othersUntil)
}

func (p *pace) opensAt(time.Time) (due time.Time, known bool) {
	return p.due(), !p.busy()
}

func (p *pace) busy() bool {
	if p.oneAtATime() {
		return p.inFlight > 0
	}
	gapHasNotBegun := p.delay > 0 && p.unsent > 0
	return gapHasNotBegun || p.inFlight >= p.maxInFlight
}

func (p *pace) cause(now time.Time) string {
	switch {
	case p.pausedUntil.After(now):
		return "asked to slow down"
	case p.notBefore.After(now):
		return "wait left by the last crawl"
	case p.othersUntil.After(now):
		return causeOtherProcess
	case p.firstByte > max(p.gap(), p.slowdown):
		return "slow server"
	case p.slowdown > 0:
		return "easing back in"
	case p.crawlDelay > p.delay:
		return "Crawl-delay"
	default:
		return "delay"
	}
}

func (p *pace) line() *line { return &p.waiting }

func (p *pace) reserve(time.Time) {
	p.inFlight++
	p.unsent++
}

func (p *pace) cancel(time.Time) {
	p.inFlight--
	p.unsent--
}

func (p *pace) sent(now time.Time) {
	p.last = now
	p.unsent--
}

func (p *pace) ended(now time.Time) {
	p.last = now
	p.inFlight--
}

func latest(first time.Time, others ...time.Time) time.Time {
	for _, t := range others {
		if t.After(first) {
			first = t
		}
	}
	return first
}
