package scheduler

import (
	"math"
	"slices"
	"time"

	"golang.org/x/time/rate"
)

// A ceiling limits the rate of requests to many hosts together. It spaces them evenly, except that
// the trial of an automatic pace may come at once: spaced out, it could never show that the server
// bears twice the ceiling. Those that follow then wait the longer, and no second holds more than the rate.
type ceiling struct {
	limiter *rate.Limiter
	waiting line
	recent  []time.Time // the turns of the last second, oldest first

	newest   *rate.Reservation
	newestAt time.Time
}

// newCeiling returns nil for a rate of 0, which is no limit.
func newCeiling(perSecond float64) *ceiling {
	if perSecond == 0 {
		return nil
	}
	return &ceiling{limiter: rate.NewLimiter(rate.Limit(perSecond), 1)}
}

// opensAt does not take the token. One taken before the other limits are open would let requests bunch.
func (c *ceiling) opensAt(now time.Time) (due time.Time, known bool) {
	seconds := max(0, 1-c.limiter.TokensAt(now)) / float64(c.limiter.Limit())
	return now.Add(time.Duration(math.Round(seconds * float64(time.Second)))), true
}

// gap is the mean time from one request to the next.
func (c *ceiling) gap() time.Duration {
	return time.Duration(float64(time.Second) / float64(c.limiter.Limit()))
}

// hasRoom reports whether the second that ends now can take another request.
func (c *ceiling) hasRoom(now time.Time) bool {
	c.forgetOld(now)
	return float64(len(c.recent)+1) <= float64(c.limiter.Limit())
}

func (c *ceiling) forgetOld(now time.Time) {
	for len(c.recent) > 0 && now.Sub(c.recent[0]) > time.Second {
		c.recent = c.recent[1:]
	}
}

func (c *ceiling) cause(time.Time) string { return "max-rate" }

func (c *ceiling) line() *line { return &c.waiting }

func (c *ceiling) reserve(now time.Time) {
	c.newest = c.limiter.ReserveN(now, 1)
	c.newestAt = now
	c.forgetOld(now)
	c.recent = append(c.recent, now)
}

// cancel gives the token back, unless a later one has been taken.
func (c *ceiling) cancel(reservedAt time.Time) {
	if c.newestAt.Equal(reservedAt) {
		c.newest.CancelAt(reservedAt)
	}
	if at := slices.IndexFunc(c.recent, reservedAt.Equal); at >= 0 {
		c.recent = slices.Delete(c.recent, at, at+1)
	}
}

func (c *ceiling) sent(time.Time) {}

func (c *ceiling) ended(time.Time) {}
