package scheduler

import (
	"cmp"
	"slices"
	"time"
)

// A limit is one thing that can hold a request back: a pace, a number of workers or a ceiling.
type limit interface {
	// opensAt returns when the limit next lets a request through. known is false
	// if that depends on a request in flight.
	opensAt(now time.Time) (due time.Time, known bool)
	// cause names the limit for a user who wonders about a wait.
	cause(now time.Time) string
	line() *line

	// A turn is reserved, and then either cancelled, or sent and ended.
	reserve(now time.Time)
	cancel(reservedAt time.Time)
	sent(now time.Time)
	ended(now time.Time)
}

// A line holds the tickets that wait for one limit, oldest first.
//
// A waiting ticket is in exactly one line: that of the first limit that it could
// not pass. When a limit opens, the first in its line tries all the others again.
// So an event costs time only for the tickets that it could let through, and
// hosts and crawls take turns in order of arrival.
type line struct {
	tickets []*Ticket
	timer   *time.Timer // advances the line when its limit opens
}

func (l *line) insert(t *Ticket) {
	at, _ := slices.BinarySearchFunc(l.tickets, t.number, func(other *Ticket, number uint64) int {
		return cmp.Compare(other.number, number)
	})
	l.tickets = slices.Insert(l.tickets, at, t)
}

func (l *line) remove(t *Ticket) {
	if l.tickets[0] == t {
		l.tickets = l.tickets[1:]
	} else {
		l.tickets = slices.DeleteFunc(l.tickets, func(other *Ticket) bool { return other == t })
	}
}

func (l *line) hasOlderThan(t *Ticket) bool {
	return len(l.tickets) > 0 && l.tickets[0].number < t.number
}

func isOpen(l limit, now time.Time) bool {
	due, known := l.opensAt(now)
	return known && !due.After(now)
}

// obstacle returns the first limit that a ticket cannot pass now, or nil.
func (t *Ticket) obstacle(now time.Time) limit {
	for _, limit := range t.host.limits {
		mustWait := !isOpen(limit, now) || limit.line().hasOlderThan(t)
		if mustWait && !t.host.letsTrialPass(limit, now) {
			return limit
		}
	}
	return nil
}

// place gives a waiting ticket its turn, or else puts it in a line.
func (s *Scheduler) place(t *Ticket, now time.Time) {
	t.waitsFor = t.obstacle(now)
	if t.waitsFor == nil {
		t.takeTurn(now)
		t.wake()
		return
	}
	t.waitsFor.line().insert(t)
	s.setAlarm(t.waitsFor, now)
}

// advance lets tickets out of a limit's line for as long as the limit is open.
// It must follow every change that could open a limit earlier.
func (s *Scheduler) advance(l limit, now time.Time) {
	line := l.line()
	for len(line.tickets) > 0 {
		if !isOpen(l, now) {
			s.setAlarm(l, now)
			return
		}
		first := line.tickets[0]
		line.remove(first)
		s.place(first, now)
	}
}

func (s *Scheduler) advanceAll(limits []limit, now time.Time) {
	for _, limit := range limits {
		s.advance(limit, now)
	}
}

func (s *Scheduler) setAlarm(l limit, now time.Time) {
	due, known := l.opensAt(now)
	if !known {
		return
	}
	line := l.line()
	if line.timer != nil {
		line.timer.Reset(due.Sub(now))
		return
	}
	line.timer = time.AfterFunc(due.Sub(now), func() {
		now := s.lock()
		defer s.unlock()
		s.advance(l, now)
	})
}
