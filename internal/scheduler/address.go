package scheduler

import (
	"maps"
	"net/netip"
	"slices"
	"time"

	"github.com/politely/politely/internal/paceboard"
)

// An address gets at most ten requests in one gap, however many names it has. The
// extra fiftieth keeps an eleventh out of any second, although arrivals vary a little.
func addressGap(delay time.Duration) time.Duration {
	gap := min(delay, time.Second) / 10
	return gap + gap/50
}

func addressName(ip netip.Addr) string { return "address " + ip.String() }

// An address spaces the requests to all hosts that have one IP address and a fixed pace.
type address struct {
	key       paceboard.Key
	gap       time.Duration
	delays    map[time.Duration]int // how many of its hosts have each
	notBefore time.Time
	waiting   line
}

func (a *address) join(h *Host) {
	a.delays[h.client.config.Delay]++
	a.retune()
}

func (a *address) leave(h *Host) {
	delay := h.client.config.Delay
	a.delays[delay]--
	if a.delays[delay] == 0 {
		delete(a.delays, delay)
	}
	a.retune()
}

func (a *address) retune() {
	if len(a.delays) > 0 {
		a.gap = addressGap(slices.Min(slices.Collect(maps.Keys(a.delays))))
	}
}

func (a *address) unused(now time.Time) bool { return len(a.delays) == 0 && !a.notBefore.After(now) }

func (a *address) opensAt(time.Time) (due time.Time, known bool) { return a.notBefore, true }

func (a *address) cause(time.Time) string { return "other hosts on its address" }

func (a *address) line() *line { return &a.waiting }

func (a *address) reserve(now time.Time) { a.notBefore = now.Add(a.gap) }

func (a *address) cancel(time.Time) {}

func (a *address) sent(now time.Time) { a.notBefore = latest(a.notBefore, now.Add(a.gap)) }

func (a *address) ended(time.Time) {}
