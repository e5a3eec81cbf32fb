package scheduler

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/politely/politely/internal/paceboard"
)

// ErrNoPermit reports a request that the scheduler did not allow.
var ErrNoPermit = errors.New("request without a permit")

// A Permit allows one exact request, at once.
type Permit struct {
	method, url string
	host        *Host
	issued      time.Time
	used        atomic.Bool

	// The scheduler's lock guards these.
	sent, done bool
	sentAt     time.Time
	took       time.Duration // from issued until done
	claim      uint64        // its number on the board
	renewal    *time.Timer   // of that claim; nil if it has none
}

// Method returns the HTTP method that is allowed.
func (p *Permit) Method() string { return p.method }

// URL returns the canonical URL that is allowed.
func (p *Permit) URL() string { return p.url }

// Use spends the permit. It fails unless this is the first use, and the request is exactly the one allowed.
func (p *Permit) Use(method, url string) error {
	if p == nil || method != p.method || url != p.url || p.used.Swap(true) {
		return fmt.Errorf("%w: %s %s", ErrNoPermit, method, url)
	}
	return nil
}

// Sent says that the request is on the wire. Gaps run from here, so that a slow
// dial cannot make two requests arrive together.
func (p *Permit) Sent() {
	s := p.host.client.scheduler
	now := s.lock()
	defer s.unlock()
	p.markSent(now)
	s.advanceAll(p.host.limits, now)
}

func (p *Permit) markSent(now time.Time) {
	if p.sent {
		return
	}
	p.sent = true
	p.sentAt = now
	record := &p.host.record
	record.Requests++
	if last := p.host.shared().last; !last.IsZero() {
		if gap := now.Sub(last); record.MinGap == nil || gap < *record.MinGap {
			record.MinGap = new(gap)
		}
	}
	for _, limit := range p.host.limits {
		limit.sent(now)
	}
}

// Done says how the request ended, and frees its place. failures counts the
// earlier attempts at the same URL. Calls after the first do nothing.
func (p *Permit) Done(response *Response, failures int) {
	if turn := p.end(response, failures); turn != nil {
		p.host.client.tellBoard(turn.End)
	}
}

func (p *Permit) end(response *Response, failures int) *paceboard.Turn {
	h := p.host
	now := h.client.scheduler.lock()
	defer h.client.scheduler.unlock()
	if p.done {
		return nil
	}
	p.done = true
	p.took = now.Sub(p.issued)
	p.used.Store(true)
	if !p.sent { // a failed dial is paced like any request
		p.markSent(now)
		p.sentAt = p.issued
	}
	for _, limit := range h.limits {
		limit.ended(now)
	}
	if !response.Cancelled() {
		h.judge(p, response, failures, now)
	}
	if h.auto != nil {
		h.finishAutoTurn(p, response, failures, now)
	}
	h.client.scheduler.advanceAll(h.limits, now)
	turn := p.endClaim(now)
	h.close(now)
	return turn
}
