package frontier

import (
	"math"
	"time"

	"golang.org/x/time/rate"
)

const (
	firstBackOff = time.Second
	maxBackOff   = time.Minute

	// After a pause, requests are spaced more widely, and each good answer takes a quarter off.
	firstSlowdown = 200 * time.Millisecond
	maxSlowdown   = 30 * time.Second
	minSlowdown   = 10 * time.Millisecond
)

// A pace decides when a host may next be asked. The limiter spaces the starts
// of requests. It cannot keep a gap after a response or a slow dial, so that is
// measured from last.
type pace struct {
	delay      time.Duration
	crawlDelay time.Duration
	slowdown   time.Duration
	perHost    int
	limiter    *rate.Limiter

	last        time.Time // when a request was last sent or a response ended
	notBefore   time.Time // left by an earlier start
	pausedAt    time.Time
	pausedUntil time.Time
	strikes     int // different URLs throttled in a row

	inFlight int
	unsent   int // of those in flight
}

func newPace(delay time.Duration, perHost int) pace {
	return pace{delay: delay, perHost: perHost, limiter: rate.NewLimiter(rate.Every(delay), 1)}
}

func (p *pace) gap() time.Duration { return max(p.delay, p.crawlDelay) }

func (p *pace) retune(now time.Time) { p.limiter.SetLimitAt(now, rate.Every(max(p.gap(), p.slowdown))) }

// busy reports that no time can be given until a request in flight moves on.
func (p *pace) busy() bool {
	oneAtATime := p.crawlDelay > 0 || p.slowdown > 0
	return p.inFlight >= p.perHost || oneAtATime && p.inFlight > 0 || p.gap() > 0 && p.unsent > 0
}

// quietUntil is the part of the wait that must survive a restart.
func (p *pace) quietUntil() time.Time { return latest(p.last.Add(p.gap()), p.notBefore, p.pausedUntil) }

func (p *pace) due(now time.Time) time.Time { return latest(p.quietUntil(), tokenAt(p.limiter, now)) }

func (p *pace) issued(now time.Time) {
	p.limiter.ReserveN(now, 1)
	p.inFlight++
	p.unsent++
}

func (p *pace) sent(now time.Time) (gap time.Duration, known bool) {
	gap, known = now.Sub(p.last), !p.last.IsZero()
	p.last = now
	p.unsent--
	return gap, known
}

func (p *pace) ended(now time.Time) {
	p.last = now
	p.inFlight--
}

// throttle pauses the host, and returns by how much its pause grew. Without
// Retry-After the pause doubles with each URL, or each attempt at one. Requests
// that were already in flight at the last pause bring no news.
func (p *pace) throttle(retryAfter *time.Duration, attempt int, issued, now time.Time) time.Duration {
	if !issued.Before(p.pausedAt) {
		if attempt == 0 {
			p.strikes++
		}
		p.pausedAt = now
		p.slowdown = min(max(2*p.slowdown, 2*p.gap(), firstSlowdown), maxSlowdown)
		p.retune(now)
	}
	pause := backOff(max(p.strikes-1, attempt))
	if retryAfter != nil {
		pause = *retryAfter
	}
	before := latest(p.pausedUntil, now)
	p.pausedUntil = latest(before, now.Add(pause))
	return p.pausedUntil.Sub(before)
}

func (p *pace) ease(issued, now time.Time) {
	if p.slowdown == 0 || issued.Before(p.pausedAt) {
		return
	}
	p.strikes = 0
	if p.slowdown -= p.slowdown / 4; p.slowdown < max(p.gap(), minSlowdown) {
		p.slowdown = 0
	}
	p.retune(now)
}

// cause names what makes the host wait until due.
func (p *pace) cause(now, due time.Time) string {
	switch {
	case due.Sub(p.due(now)) > time.Millisecond:
		return "retry"
	case p.pausedUntil.After(now):
		return "asked to slow down"
	case p.notBefore.After(now):
		return "wait left by the last crawl"
	case p.slowdown > 0:
		return "easing back in"
	case p.crawlDelay > p.delay:
		return "Crawl-delay"
	default:
		return "delay"
	}
}

func backOff(failures int) time.Duration { return min(firstBackOff<<min(failures, 16), maxBackOff) }

// tokenAt returns when the limiter will have a token, without taking it: a
// token taken before a worker is free would let requests bunch.
func tokenAt(limiter *rate.Limiter, now time.Time) time.Time {
	limit := limiter.Limit()
	if limit == rate.Inf {
		return now
	}
	seconds := max(0, 1-limiter.TokensAt(now)) / float64(limit)
	return now.Add(time.Duration(math.Round(seconds * float64(time.Second))))
}

func latest(first time.Time, others ...time.Time) time.Time {
	for _, t := range others {
		if t.After(first) {
			first = t
		}
	}
	return first
}
