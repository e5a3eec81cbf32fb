package scheduler

import (
	"cmp"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/politely/politely/internal/runstate"
)

const (
	// MaxRetries is how often a failed request is made again.
	MaxRetries = 3

	// A host is set aside when this many requests in a row have failed over more than MaxWait.
	maxFailuresInARow = 10

	// After a pause the gap is wider, and each good answer takes a quarter off.
	maxSlowdown = 30 * time.Second
	minSlowdown = 10 * time.Millisecond
)

// A Backoff is the wait after a first failure.
type Backoff time.Duration

// After returns the wait when there have been failures before. It doubles with each, up to 60 times the first.
func (b Backoff) After(failures int) time.Duration {
	return time.Duration(b) * min(time.Duration(1)<<min(failures, 6), 60)
}

func (b Backoff) firstSlowdown() time.Duration { return time.Duration(b) / 5 }

// A failureStreak counts since the host's last healthy answer.
type failureStreak struct {
	requests int
	since    time.Time
}

// judge adjusts a host's pace to the response to a permit.
func (h *Host) judge(p *Permit, response *Response, failures int, now time.Time) {
	if !response.CertificateExpiry.IsZero() {
		h.record.CertificateExpiry = response.CertificateExpiry
	}
	if h.client.config.DelayFollowsServer && !h.isAuto {
		h.noteFirstByte(response.Page.FirstByte)
	}
	if response.Throttled() {
		h.slowDown(p, failures, now)
		h.record.Throttled++
	}
	if response.Throttled() || response.RetryAfter != nil {
		length := h.client.config.Backoff.After(max(h.shared().strikes-1, failures))
		h.pause(min(*cmp.Or(response.RetryAfter, &length), runstate.LongestPause), response.Page.Status, now)
	}
	if !HostFailed(&response.Page) {
		h.failures = failureStreak{}
		for _, pace := range h.paces {
			pace.ease(p.issued)
		}
		return
	}
	if h.failures.requests == 0 {
		h.failures.since = now
	}
	h.failures.requests++
	if h.failures.requests >= maxFailuresInARow && now.Sub(h.failures.since) > h.client.config.MaxWait {
		h.setAside("it keeps failing: "+response.Page.Cause(), now)
	}
}

// noteFirstByte keeps the gap at the server's recent time to first byte, so that
// we take at most half the time of a slow one. It rises at once, and falls by a quarter.
func (h *Host) noteFirstByte(firstByte time.Duration) {
	if firstByte == 0 {
		return
	}
	for _, pace := range h.paces {
		pace.fixed.firstByte = min(max(firstByte, pace.fixed.firstByte-pace.fixed.firstByte/4), maxSlowdown)
	}
}

// BackOff pauses the host and slows it down, as for a 429. It is for a refusal
// that the caller has found to be the host's, after so many others in a row.
func (h *Host) BackOff(failures, status int) {
	now := h.client.scheduler.lock()
	h.slowDown(&Permit{issued: now}, failures, now)
	h.pause(h.client.config.Backoff.After(failures), status, now)
	turn := h.boardTurn(0, now)
	h.client.scheduler.unlock()
	if h.client.scheduler.board != nil { // the caller may hold a lock
		h.client.background.Go(func() { h.client.tellBoard(turn.End) })
	}
}

// slowDown halves the rate of requests at least, counting the time that the server took.
func (h *Host) slowDown(p *Permit, failures int, now time.Time) {
	for _, pace := range h.paces {
		if !pace.isNews(p.issued) {
			continue
		}
		if failures == 0 {
			pace.strikes++
		}
		pace.pausedAt = now
		doubled := 2*pace.gapFor(h) + p.took
		pace.slowdown = min(max(doubled, h.client.config.Backoff.firstSlowdown()), maxSlowdown)
	}
}

// pause stops all requests to the server. Without Retry-After, the length doubles
// with each URL that is throttled, or with each attempt at one.
func (h *Host) pause(length time.Duration, status int, now time.Time) {
	before := latest(h.pausedUntil(), now)
	until := latest(before, now.Add(length))
	for _, pace := range h.paces {
		pace.pausedUntil = until
		for _, user := range pace.hosts {
			if user == h || len(user.tickets) > 0 {
				user.setAsideIfTooLong(until, now)
			}
		}
	}
	h.record.Paused += until.Sub(before)
	if until.After(before) && h.record.SetAside == "" {
		h.client.warn("pausing", slog.String("host", h.name), slog.Int("status", status), slog.Duration("for", until.Sub(now)))
	}
}

// isNews is false for a request that was already in flight at the last pause.
func (p *sharedPace) isNews(issued time.Time) bool { return !issued.Before(p.pausedAt) }

func (p *sharedPace) ease(issued time.Time) {
	if p.slowdown == 0 || !p.isNews(issued) {
		return
	}
	p.strikes = 0
	p.slowdown -= p.slowdown / 4
	if p.slowdown < max(p.gap(), minSlowdown) {
		p.slowdown = 0
	}
}

func (h *Host) setAsideIfTooLong(waitUntil, now time.Time) {
	if maxWait := h.client.config.MaxWait; waitUntil.Sub(now) > maxWait {
		until := waitUntil.UTC().Format("2006-01-02 15:04:05 MST")
		h.setAside(fmt.Sprintf("it asked us to stay away until %s, which is more than the %s we wait", until, maxWait), now)
	}
}

// SetAside ends all of the client's requests to the host.
func (h *Host) SetAside(cause string) {
	now := h.client.scheduler.lock()
	defer h.client.scheduler.unlock()
	h.setAside(cause, now)
}

func (h *Host) setAside(cause string, now time.Time) {
	if h.record.SetAside != "" {
		return
	}
	h.record.SetAside = cause
	h.lostAt = now
	h.client.warn("setting host aside", slog.String("host", h.name), slog.String("cause", cause))
	for _, ticket := range slices.Clone(h.tickets) {
		ticket.leaveLine()
	}
}
