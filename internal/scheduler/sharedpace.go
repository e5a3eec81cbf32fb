package scheduler

import (
	"math"
	"slices"
	"time"

	"github.com/politely/politely/internal/paceboard"
)

// A sharedPace keeps all clients of a server together to the pace of the quickest,
// and to whatever the site asks. Each client also keeps a pace of its own.
type sharedPace struct {
	pace
	// fixed is for the hosts with a fixed pace alone, so that one with an automatic pace does not speed them up.
	fixed pace
	key   paceboard.Key
	hosts []*Host

	pausedAt time.Time
	strikes  int // different URLs throttled in a row

	robots map[robotsKey]*Robots // the newest that any client has read
}

type robotsKey struct{ origin, agent string }

func (p *sharedPace) join(h *Host) {
	p.hosts = append(p.hosts, h)
	if len(p.hosts) == 1 {
		p.retune()
	} else {
		p.fit(h)
	}
}

func (p *sharedPace) leave(h *Host) {
	p.notBefore = p.quietUntil() // the gap may shrink below
	p.fixed.notBefore = p.fixed.quietUntil()
	p.hosts = slices.DeleteFunc(p.hosts, func(other *Host) bool { return other == h })
	if len(p.hosts) == 0 {
		p.robots = nil // a later crawl must ask again
		return
	}
	p.retune()
}

func (p *sharedPace) unused(now time.Time) bool {
	return len(p.hosts) == 0 && !p.quietUntil().After(now) && !p.fixed.quietUntil().After(now)
}

func (p *sharedPace) retune() {
	p.delay = math.MaxInt64
	p.maxInFlight = 0
	p.crawlDelay = 0
	p.fixed.delay = 0
	p.fixed.maxInFlight = 0
	for _, h := range p.hosts {
		p.fit(h)
	}
}

func (p *sharedPace) fit(h *Host) {
	p.delay = min(p.delay, h.delay)
	p.maxInFlight = max(p.maxInFlight, h.perHost)
	p.crawlDelay = max(p.crawlDelay, h.crawlDelay())
	if h.isAuto {
		return
	}
	isFirst := p.fixed.maxInFlight == 0
	if isFirst || h.delay < p.fixed.delay {
		p.fixed.delay = h.delay
	}
	p.fixed.maxInFlight = max(p.fixed.maxInFlight, h.perHost)
}

// advance follows a change that may have loosened the pace.
func (p *sharedPace) advance(s *Scheduler, now time.Time) {
	s.advance(p, now)
	s.advance(&p.fixed, now)
}

// gapFor returns the widest gap that this pace has a host keep.
func (p *sharedPace) gapFor(h *Host) time.Duration {
	if h.isAuto {
		return p.widestGap()
	}
	return max(p.widestGap(), p.fixed.widestGap())
}

func (p *sharedPace) oneAtATimeFor(h *Host) bool {
	return p.oneAtATime() || !h.isAuto && p.fixed.oneAtATime()
}
