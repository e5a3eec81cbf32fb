// Package paceboard is how processes that use one store keep one pace. The store
// has a board with an entry for each pace. A process claims its turn there before
// a request, and notes afterwards how long the others must wait.
package paceboard

import (
	"context"
	"encoding/binary"
	"slices"
	"time"

	"github.com/zeebo/xxh3"
)

const (
	// ClaimLife is how long a request counts as in flight unless its claim is renewed, as its process may have died.
	ClaimLife = 1500 * time.Millisecond

	// A process that comes back this late for its turn has lost its place.
	lateness = 250 * time.Millisecond
	// While another's request is in flight, the board is read at least this often.
	longestPoll = time.Second
)

// A Board is the part of a store that keeps the entries.
type Board interface {
	// UpdatePaces calls update with the entry of each key and the board's own time,
	// and stores the entries. No other update of them comes in between. update may
	// be called again after an outage, or not at all if there is no board to share.
	UpdatePaces(ctx context.Context, keys []Key, update func(entries []Entry, now time.Time)) error
}

// A Key stands for the name of a pace.
type Key uint64

// KeyOf never returns 0.
func KeyOf(name string) Key { return Key(xxh3.HashString(name) | 1) }

// A Process is one user of a board, by a random number.
type Process uint64

// An Instant is a time in nanoseconds since 1970, by the board's clock.
type Instant int64

func instant(t time.Time) Instant { return Instant(t.UnixNano()) }

// An Entry is the state of one pace. Its size is fixed, and its zero value holds nothing back.
type Entry struct {
	Written Instant
	// Owner made the last request, and Claim is the number that it gave to that.
	Owner Process
	Claim uint64
	// These two hold for all but the owner, which keeps its pace by itself.
	BusyUntil, NotBefore Instant
	// PausedUntil holds for all.
	PausedUntil Instant

	// Next has waited longest, and goes first if it is back before NextUntil.
	Next                 Process
	NextSince, NextUntil Instant
}

// EntrySize is the length of an encoded entry.
const EntrySize = 9 * 8

// Append encodes the entry.
func (e *Entry) Append(data []byte) []byte {
	data, _ = binary.Append(data, binary.LittleEndian, e) // its size is fixed
	return data
}

// Decode returns a zero entry for data that is too short.
func Decode(data []byte) (e Entry) {
	_, _ = binary.Decode(data, binary.LittleEndian, &e)
	return e
}

// Expires returns the time from which the entry holds nothing back.
func (e *Entry) Expires() Instant { return max(e.BusyUntil, e.NotBefore, e.PausedUntil, e.NextUntil) }

// touch moves an entry that was written under a clock that was ahead, so that no wait exceeds what was asked for.
func (e *Entry) touch(now Instant) {
	if ahead := e.Written - now; ahead > 0 {
		for _, t := range []*Instant{&e.BusyUntil, &e.NotBefore, &e.PausedUntil, &e.NextSince, &e.NextUntil} {
			*t -= ahead
		}
	}
	e.Written = now
}

// A Pace is what one process wants of one entry.
type Pace struct {
	Key Key
	// Gap is 0 for a process that obeys only pauses.
	Gap time.Duration
	// OneAtATime makes the gap run from the end of the response, and not from the request.
	OneAtATime bool
	// Pause is how long the site has asked all to stay away.
	Pause time.Duration
}

// A Turn is one request's use of the board.
type Turn struct {
	Process Process
	Claim   uint64
	Paces   []Pace
}

// A Wait is how long a process must wait for one pace.
type Wait struct{ ForOthers, ForPause time.Duration }

// Take claims the turn if no pace holds it back, and then returns nil. Otherwise
// it returns the wait for each. waited is how long the request has waited so far.
func (t *Turn) Take(ctx context.Context, board Board, waited time.Duration) (waits []Wait, err error) {
	err = t.update(ctx, board, func(entries []Entry, now Instant) {
		since := now - Instant(waited)
		waits = make([]Wait, len(entries))
		var longest time.Duration
		for i := range entries {
			waits[i] = t.waitFor(&entries[i], t.Paces[i], since, now)
			longest = max(longest, waits[i].ForOthers, waits[i].ForPause)
		}
		for i := range entries {
			if longest == 0 {
				t.claim(&entries[i], t.Paces[i], now)
			} else if waits[i].ForOthers > 0 {
				t.joinLine(&entries[i], since, now+Instant(longest), now)
			}
		}
		if longest == 0 {
			waits = nil
		}
	})
	return waits, err
}

func (t *Turn) waitFor(e *Entry, pace Pace, since, now Instant) (wait Wait) {
	wait.ForPause = time.Duration(max(e.PausedUntil-now, 0))
	switch {
	case pace.Gap == 0:
		return wait
	case e.Owner != t.Process && e.BusyUntil > now: // the gap has yet to begin
		wait.ForOthers = min(pace.Gap, longestPoll)
	case e.Owner != t.Process && e.NotBefore > now:
		wait.ForOthers = time.Duration(e.NotBefore - now)
	case t.isBehind(e, since, now):
		wait.ForOthers = min(pace.Gap, lateness)
	}
	return wait
}

func (t *Turn) isBehind(e *Entry, since, now Instant) bool {
	return e.Next != t.Process && e.NextUntil > now && e.NextSince < since
}

func (t *Turn) joinLine(e *Entry, since, back, now Instant) {
	if !t.isBehind(e, since, now) {
		e.Next = t.Process
		e.NextSince = since
		e.NextUntil = back + Instant(lateness)
	}
}

func (t *Turn) claim(e *Entry, pace Pace, now Instant) {
	if pace.Gap == 0 {
		return
	}
	e.Owner, e.Claim = t.Process, t.Claim
	if e.Next == t.Process {
		e.NextUntil = 0
	}
	e.BusyUntil = 0
	if pace.OneAtATime {
		e.BusyUntil = now + Instant(ClaimLife)
	}
	e.NotBefore = max(now, e.BusyUntil) + Instant(pace.Gap)
}

func (t *Turn) owns(e *Entry) bool { return e.Owner == t.Process && e.Claim == t.Claim }

// Renew says that the request is still in flight.
func (t *Turn) Renew(ctx context.Context, board Board) error {
	return t.update(ctx, board, func(entries []Entry, now Instant) {
		for i := range entries {
			if e := &entries[i]; t.owns(e) && e.BusyUntil != 0 {
				t.claim(e, t.Paces[i], now)
			}
		}
	})
}

// NeedsEnd is false if End would change nothing, as each gap has run from the request and there is no pause.
func (t *Turn) NeedsEnd() bool {
	return slices.ContainsFunc(t.Paces, func(pace Pace) bool { return pace.Pause > 0 || pace.OneAtATime && pace.Gap > 0 })
}

// End says that the response has ended, and starts the gaps and any pause.
func (t *Turn) End(ctx context.Context, board Board) error {
	return t.update(ctx, board, func(entries []Entry, now Instant) {
		for i, pace := range t.Paces {
			e := &entries[i]
			if pace.Pause > 0 {
				e.PausedUntil = max(e.PausedUntil, now+Instant(pace.Pause))
			}
			if !pace.OneAtATime || pace.Gap == 0 {
				continue
			}
			// A request that began without a claim may have brought a Crawl-delay.
			if t.owns(e) || e.BusyUntil <= now && e.NotBefore < now+Instant(pace.Gap) {
				e.Owner = t.Process
				e.BusyUntil = 0
				e.NotBefore = now + Instant(pace.Gap)
			}
		}
	})
}

func (t *Turn) update(ctx context.Context, board Board, update func([]Entry, Instant)) error {
	keys := make([]Key, len(t.Paces))
	for i, pace := range t.Paces {
		keys[i] = pace.Key
	}
	return board.UpdatePaces(ctx, keys, func(entries []Entry, now time.Time) {
		for i := range entries {
			entries[i].touch(instant(now))
		}
		update(entries, instant(now))
	})
}
