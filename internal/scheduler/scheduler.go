// Package scheduler is the only source of permits. It gives one for a request
// when current robots.txt rules allow the URL and the host's pace has room, so
// nothing that holds a permit ever has to wait. It needs no store and knows no HTTP.
//
// A [Scheduler] is shared by all that run in one process. Each crawl, HTTP client
// or tool is a [Client] of it. Most call [Client.Acquire]. One that wants to choose
// its URL at the last moment, as a crawl does, waits with a [Ticket].
package scheduler

import (
	"maps"
	"math/rand/v2"
	"net/netip"
	"sync"
	"time"

	"github.com/politely/politely/internal/paceboard"
)

// Paces that nobody uses are dropped when this many more have been added.
const sweepInterval = 4096

// A Scheduler holds what its clients share: each host's pace, the rules that any
// of them has just read, and a ceiling on their requests together.
type Scheduler struct {
	board   paceboard.Board // nil if no other process shares the pace
	process paceboard.Process

	// mu guards all below, and every client, host, limit and ticket. Every crawl
	// needs it for every request, so no I/O, parsing or logging is done under it.
	mu        sync.Mutex
	paces     map[string]*sharedPace
	addresses map[netip.Addr]*address
	autoPaces map[string]*autoPace // by server
	sweepAt   int                  // the number of paces and addresses at which the unused ones are next dropped
	ceiling   *ceiling             // nil for none
	tickets   uint64               // numbers them in order of arrival
	logs      []func()             // to be written by unlock
}

// New takes the most requests per second overall, or 0 for no limit, and the
// board that it shares with other processes, or nil.
func New(maxRate float64, board paceboard.Board) *Scheduler {
	return &Scheduler{
		board:     board,
		process:   paceboard.Process(rand.Uint64()),
		paces:     map[string]*sharedPace{},
		addresses: map[netip.Addr]*address{},
		autoPaces: map[string]*autoPace{},
		ceiling:   newCeiling(maxRate),
	}
}

// lock returns the time, which is then later than any that was noted under the lock.
func (s *Scheduler) lock() time.Time {
	s.mu.Lock()
	return time.Now()
}

// unlock writes the log lines that came up under the lock, as a log can block.
func (s *Scheduler) unlock() {
	logs := s.logs
	s.logs = nil
	s.mu.Unlock()
	for _, write := range logs {
		write()
	}
}

// paceOf returns the pace of this name, which all that join it share.
func (s *Scheduler) paceOf(name string, now time.Time) *sharedPace {
	if s.paces[name] == nil {
		s.sweep(now)
		s.paces[name] = &sharedPace{key: paceboard.KeyOf(name)}
	}
	return s.paces[name]
}

func (s *Scheduler) addressOf(ip netip.Addr, now time.Time) *address {
	if s.addresses[ip] == nil {
		s.sweep(now)
		s.addresses[ip] = &address{key: paceboard.KeyOf(addressName(ip)), delays: map[time.Duration]int{}}
	}
	return s.addresses[ip]
}

func (s *Scheduler) sweep(now time.Time) {
	if len(s.paces)+len(s.addresses) < s.sweepAt {
		return
	}
	maps.DeleteFunc(s.paces, func(_ string, p *sharedPace) bool { return p.unused(now) })
	maps.DeleteFunc(s.addresses, func(_ netip.Addr, a *address) bool { return a.unused(now) })
	maps.DeleteFunc(s.autoPaces, func(_ string, a *autoPace) bool { return a.unused(now) })
	s.sweepAt = 2*(len(s.paces)+len(s.addresses)) + sweepInterval
}
