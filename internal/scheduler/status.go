package scheduler

import (
	"time"
)

// A Status is a snapshot of a host's pace.
type Status struct {
	// Gap is the least time between two requests.
	Gap time.Duration
	// Due is the earliest time for the next request, as far as is known.
	Due time.Time
	// Restrained says that the site has asked for a pause or a Crawl-delay, which a crash must not forget.
	Restrained bool
	// AwaitsRobots says that a robots.txt of the host is being fetched, perhaps from another.
	AwaitsRobots bool
}

// Status may be out of date as soon as it returns.
func (h *Host) Status() Status {
	now := h.client.scheduler.lock()
	defer h.client.scheduler.unlock()
	status := Status{
		Gap:        max(h.gap(), h.own.gap()),
		Due:        latest(h.shared().due(), h.own.due()),
		Restrained: h.shared().crawlDelay > 0 || h.pausedUntil().After(now),
	}
	if !h.isAuto {
		status.Due = latest(status.Due, h.shared().fixed.due())
	}
	if found := h.client.found[h.auto]; found.Settled {
		status.Gap = max(status.Gap, found.Interval)
	}
	for _, o := range h.origins {
		status.AwaitsRobots = status.AwaitsRobots || o.fetch != nil
	}
	return status
}

// InFlight counts the client's permits that are out.
func (c *Client) InFlight() int {
	c.scheduler.lock()
	defer c.scheduler.unlock()
	return c.workers.inFlight
}

// A Wait is the time until a host's next request, and its cause.
type Wait struct {
	Host  string
	Until time.Time
	Cause string
}

// CauseRetry is the cause of a wait before another attempt at a request.
const CauseRetry = "retry"

// NextWait returns the client's wait that ends first, or nil if nothing waits.
func (c *Client) NextWait() (first *Wait) {
	now := c.scheduler.lock()
	defer c.scheduler.unlock()
	for _, h := range c.hosts {
		if len(h.tickets) == 0 && !h.retryAt.After(now) {
			continue
		}
		if wait := h.wait(now); first == nil || wait.Until.Before(first.Until) {
			first = new(wait)
		}
	}
	return first
}

func (h *Host) wait(now time.Time) Wait {
	wait := Wait{Host: h.name, Until: latest(now, h.retryAt), Cause: CauseRetry}
	for _, limit := range h.limits {
		if due, _ := limit.opensAt(now); due.After(wait.Until) {
			wait.Until, wait.Cause = due, limit.cause(now)
		}
	}
	return wait
}
