package scheduler

import (
	"context"
	"slices"
	"time"

	"github.com/politely/politely/storage"
)

// A Ticket is a place in the line for one request to a host. Its holder picks a
// URL, calls Check and then Redeem, and if that gives no permit, calls Wait and
// starts over, with the same URL or a better one. It is for one goroutine.
type Ticket struct {
	host    *Host
	created time.Time

	// The scheduler's lock guards all below.
	number     uint64        // lower ones go first
	waitsFor   limit         // whose line it is in; nil if none
	woken      chan struct{} // closed when it leaves the line
	turn       time.Time     // when it was given its turn; zero if it has none
	claimed    bool          // other processes have agreed to that turn
	askedBoard time.Time     // when it first asked them
}

// NewTicket returns a ticket, which must be cancelled in the end.
func (h *Host) NewTicket() *Ticket {
	s := h.client.scheduler
	now := s.lock()
	defer s.unlock()
	s.tickets++
	return &Ticket{host: h, created: now, number: s.tickets}
}

// A Verdict says whether a URL may be requested. If both fields are nil, the rules have yet to be read.
type Verdict struct {
	// Robots is the file that is in force for the URL's origin.
	Robots  *Robots
	Refusal *Refusal

	url    string
	origin *origin
}

// A Refusal is the reason why a URL is not requested.
type Refusal struct {
	// Page has the outcome Disallowed or Skipped.
	storage.Page
	// RobotsFailure is why robots.txt is unreachable, if that is the reason.
	RobotsFailure storage.Reason
}

func (r *Refusal) Error() string { return r.Cause() }

func skipped(reason storage.Reason, detail string) *Refusal {
	return &Refusal{Page: storage.Page{Outcome: storage.Skipped, Reason: reason, Detail: detail}}
}

// Check judges a canonical URL on the ticket's host. It does not wait.
func (t *Ticket) Check(url string) Verdict {
	h := t.host
	now := h.client.scheduler.lock()
	verdict := Verdict{url: url, origin: h.originOf(url)}
	verdict.Robots = verdict.origin.inForce(t, now)
	h.setAsideIfTooLong(h.pausedUntil(), now)
	setAside := h.record.SetAside
	h.client.scheduler.unlock()

	if verdict.Robots != nil && !h.onDisk {
		verdict.Refusal = verdict.Robots.refusal(url)
	}
	if verdict.Refusal == nil && setAside != "" {
		verdict.Refusal = skipped(storage.ReasonHostSetAside, setAside)
	}
	return verdict
}

// Redeem returns a permit if the verdict allows its URL and still holds, and it
// is the ticket's turn. Otherwise it returns nil. It does not wait.
func (t *Ticket) Redeem(verdict Verdict, method string) *Permit {
	h := t.host
	if verdict.Robots == nil || verdict.Refusal != nil || verdict.origin.host != h {
		return nil
	}
	now := h.client.scheduler.lock()
	defer h.client.scheduler.unlock()
	if verdict.origin.inForce(t, now) != verdict.Robots {
		return nil
	}
	permit := t.redeem(method, verdict.url, now)
	if permit != nil {
		verdict.origin.used = true
	}
	return permit
}

func (t *Ticket) redeem(method, url string, now time.Time) *Permit {
	if t.host.record.SetAside != "" {
		return nil
	}
	if t.host.pausedUntil().After(now) { // a response has come in since it got its turn
		t.returnTurn(now)
		return nil
	}
	if !t.host.located || !t.claimed && t.host.needsBoard(now) {
		return nil
	}
	if t.turn.IsZero() {
		if t.obstacle(now) != nil {
			return nil
		}
		t.takeTurn(now)
	}
	permit := &Permit{method: method, url: url, host: t.host, issued: now, claim: t.number}
	if t.claimed && t.host.takesTurns() {
		permit.keepClaim()
	}
	t.turn = time.Time{} // the permit has it now
	t.claimed = false
	t.host.opened++
	return permit
}

// Wait waits for what the URL lacks: its origin's rules, or else the ticket's turn.
// It returns early if the host is set aside. Its only error is ctx's.
func (t *Ticket) Wait(ctx context.Context, url string) error {
	s := t.host.client.scheduler
	now := s.lock()
	hasRules := t.host.originOf(url).inForce(t, now) != nil
	s.unlock()
	if !hasRules {
		t.Cancel() // robots.txt needs the turn
		return t.awaitRules(ctx, url)
	}
	return t.awaitTurn(ctx)
}

// awaitTurn may also return because another process has gone first.
func (t *Ticket) awaitTurn(ctx context.Context) error {
	t.host.locate(ctx)
	if err := t.waitInLine(ctx); err != nil {
		return err
	}
	t.askBoard(ctx)
	return ctx.Err()
}

func (t *Ticket) waitInLine(ctx context.Context) error {
	h, s := t.host, t.host.client.scheduler
	now := s.lock()
	h.setAsideIfTooLong(h.pausedUntil(), now)
	if !t.turn.IsZero() || h.record.SetAside != "" || !h.located {
		s.unlock()
		return ctx.Err()
	}
	t.woken = make(chan struct{})
	h.tickets = append(h.tickets, t)
	s.place(t, now)
	s.unlock()

	select {
	case <-t.woken:
	case <-ctx.Done():
		t.Cancel()
	}
	return ctx.Err()
}

// Cancel gives up a turn that was not redeemed. The ticket may wait again.
func (t *Ticket) Cancel() {
	now := t.host.client.scheduler.lock()
	defer t.host.client.scheduler.unlock()
	t.leaveLine()
	t.returnTurn(now)
}

func (t *Ticket) takeTurn(now time.Time) {
	t.turn = now
	for _, limit := range t.host.limits {
		limit.reserve(now)
	}
}

func (t *Ticket) returnTurn(now time.Time) {
	if t.turn.IsZero() {
		return
	}
	for _, limit := range t.host.limits {
		limit.cancel(t.turn)
	}
	t.turn = time.Time{}
	t.claimed = false // the claim lapses by itself
	t.host.client.scheduler.advanceAll(t.host.limits, now)
}

func (t *Ticket) leaveLine() {
	if t.waitsFor != nil {
		t.waitsFor.line().remove(t)
		t.waitsFor = nil
		t.wake()
	}
}

func (t *Ticket) wake() {
	t.host.tickets = slices.DeleteFunc(t.host.tickets, func(other *Ticket) bool { return other == t })
	close(t.woken)
}
