package frontier

import (
	"maps"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Of the frontiers that wait for one host, each is due this much later than the one whose last turn was before its own.
const turnHandicap = time.Millisecond

// A Commons is what concurrent frontiers share: each host's pace, the rules
// that any of them has just read, and a ceiling on their requests together.
type Commons struct {
	mu      sync.Mutex // guards all below, and is every frontier's lock
	hosts   map[string]*commonHost
	sweepAt int // the number of hosts at which unused ones are next dropped
	ceiling *rate.Limiter
}

// NewCommons takes the most requests per second overall, or 0 for no limit.
func NewCommons(maxRate float64) *Commons {
	return &Commons{hosts: map[string]*commonHost{}, ceiling: newCeiling(maxRate)}
}

func newCeiling(maxRate float64) *rate.Limiter {
	if maxRate == 0 {
		return rate.NewLimiter(rate.Inf, 1)
	}
	return rate.NewLimiter(rate.Limit(maxRate), 1)
}

// A commonHost keeps all its users together to the pace of the quickest, and
// to whatever the site asks. Each also keeps a pace of its own.
type commonHost struct {
	pace  pace
	users []*host                    // by their last turn, oldest first
	rules map[rulesKey]*robotsAnswer // the newest that any user has read
}

type rulesKey struct{ origin, agent string }

func (c *Commons) join(h *host, now time.Time) {
	if len(c.hosts) >= c.sweepAt {
		maps.DeleteFunc(c.hosts, func(_ string, common *commonHost) bool {
			return len(common.users) == 0 && !common.pace.quietUntil().After(now)
		})
		c.sweepAt = 2*len(c.hosts) + maxHosts
	}
	if h.common = c.hosts[h.record.Name]; h.common == nil {
		h.common = &commonHost{pace: newPace(h.frontier.config.Delay, h.own.perHost)}
		c.hosts[h.record.Name] = h.common
	}
	h.pace = &h.common.pace
	h.common.users = slices.Insert(h.common.users, 0, h)
	h.common.retune(now)
}

func (c *commonHost) leave(h *host, now time.Time) {
	c.pace.notBefore = c.pace.quietUntil() // the gap may shrink below
	if c.users = slices.DeleteFunc(c.users, func(user *host) bool { return user == h }); len(c.users) == 0 {
		c.rules = nil // a later crawl must ask again
		return
	}
	c.retune(now)
	c.notify(h, now)
}

func (c *commonHost) retune(now time.Time) {
	p := &c.pace
	p.delay, p.perHost, p.crawlDelay = c.users[0].frontier.config.Delay, 0, 0
	for _, user := range c.users {
		p.delay, p.perHost = min(p.delay, user.frontier.config.Delay), max(p.perHost, user.own.perHost)
		p.crawlDelay = max(p.crawlDelay, user.crawlDelay)
	}
	p.retune(now)
}

// notify has the other users look again at a pace that one has changed.
func (c *commonHost) notify(by *host, now time.Time) {
	for _, user := range c.users {
		if f := user.frontier; user != by && user.wantsTurn && !f.stopped {
			f.setAsideIfWaitTooLong(user, c.pace.pausedUntil, now)
			f.review(user, now)
		}
	}
}

func (c *commonHost) tookTurn(h *host) {
	at := slices.Index(c.users, h)
	c.users = append(slices.Delete(c.users, at, at+1), h)
}

// handicap makes the users take turns, without letting one that is held up stop the others.
func (c *commonHost) handicap(h *host) (handicap time.Duration) {
	for _, user := range c.users[:slices.Index(c.users, h)] {
		if user.wantsTurn && !user.frontier.backedUp() && !user.own.quietUntil().After(c.pace.quietUntil()) {
			handicap += turnHandicap
		}
	}
	return handicap
}

func (c *commonHost) rulesFor(origin, agent string) *robotsAnswer {
	key := rulesKey{origin, agent}
	if c.rules[key] == nil {
		if c.rules == nil {
			c.rules = map[rulesKey]*robotsAnswer{}
		}
		c.rules[key] = new(robotsAnswer)
	}
	return c.rules[key]
}
