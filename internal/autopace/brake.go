package autopace

import (
	"math"
	"time"
)

const (
	longestBrake = time.Second
	// After a refusal the rate is held down for a time that doubles whenever speeding up brings another.
	firstHold   = 5 * time.Second
	longestHold = 10 * time.Minute
)

// A brake keeps requests apart after errors. Fewer in flight would not do, as
// errors come quickly, and a rate limiter refuses without ever getting slower.
type brake struct {
	afterError   time.Duration
	afterRefusal time.Duration
	heldAt       time.Duration // what afterRefusal was set to
	heldUntil    time.Time
	hold         time.Duration
	refusing     bool // nothing has been served since the last refusal

	served   float64 // answers in about the last second
	servedAt time.Time
}

// gap is the least time from one request to the next.
func (b *brake) gap() time.Duration { return max(b.afterError, b.afterRefusal) }

func (b *brake) rate(now time.Time) float64 {
	return b.served * math.Exp(-now.Sub(b.servedAt).Seconds())
}

// apply halves the rate at which the server was answering.
func (b *brake) apply(answer Answer) {
	now := answer.Ended
	halved := scale(time.Second, 2/max(b.rate(now), 1))
	if answer.Outcome != Refused {
		b.afterError = min(max(halved, 2*b.afterError), longestBrake)
		return
	}
	if !b.refusing { // further refusals in a row say nothing about the rate
		b.holdAt(min(halved, longestBrake), now)
	}
	b.afterRefusal = b.heldAt
	b.refusing = true
	b.heldUntil = now.Add(b.hold)
}

// holdAt keeps a wider gap of late, as a limiter that allows bursts hides its true rate after a quiet time.
func (b *brake) holdAt(gap time.Duration, now time.Time) {
	if now.After(b.heldUntil.Add(memory)) {
		b.heldAt = 0
		b.hold = firstHold
	} else if now.After(b.heldUntil) {
		b.hold = min(2*b.hold, longestHold)
	}
	b.heldAt = max(b.heldAt, gap)
}

// ease takes a quarter off for a good answer, and lets go once the gap is well below the interval that is kept anyway.
func (b *brake) ease(now time.Time, interval time.Duration) {
	b.served = b.rate(now) + 1
	b.servedAt = now
	b.refusing = false
	b.afterError = eased(b.afterError, interval)
	if now.After(b.heldUntil) {
		b.afterRefusal = eased(b.afterRefusal, interval)
	}
}

func eased(gap, interval time.Duration) time.Duration {
	if gap <= max(interval/2, time.Millisecond) {
		return 0
	}
	return gap - gap/4
}
