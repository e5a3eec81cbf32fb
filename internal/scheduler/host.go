package scheduler

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

// A Host is a host name as one client sees it.
type Host struct {
	client  *Client
	name    string
	onDisk  bool // it is a folder
	isAuto  bool // its pace is found, within delay and perHost
	delay   time.Duration
	perHost int

	// The scheduler's lock guards all below.
	opened int  // by callers, permits and fetches of robots.txt
	own    pace // of this client's requests alone
	// paces are shared with all clients. The first is that of the name and its "www."
	// twin. Any others are its domain's, on each of its addresses.
	paces     []*sharedPace
	addresses []*address
	auto      *autoPace // in place of addresses, once a host that isAuto is located
	located   bool      // its addresses have been looked up
	limits    []limit   // all that a request must pass
	boardRead time.Time

	origins     map[string]*origin
	crawlDelays map[string]time.Duration // by origin; some may be from files that have yet to be fetched again
	tickets     []*Ticket                // that are waiting for a turn
	retryAt     time.Time                // of a robots.txt that has failed

	// record has the counts and the cause of being set aside. Save fills in the rest.
	record   storage.Host
	failures failureStreak
	lostAt   time.Time // when it was set aside, or a robots.txt of its own proved unreachable
}

func newHost(c *Client, name string, now time.Time) *Host {
	h := &Host{
		client:      c,
		name:        name,
		isAuto:      c.config.AutoHosts[name],
		delay:       c.config.Delay,
		perHost:     c.config.PerHost,
		origins:     map[string]*origin{},
		crawlDelays: map[string]time.Duration{},
	}
	if h.isAuto {
		h.delay = c.config.AutoDelay()
		h.perHost = c.config.AutoPerHost
	}
	h.own = pace{delay: max(h.delay, c.config.OwnDelay), maxInFlight: h.perHost}
	if c.config.ReadsFolder && name == weburl.Host(weburl.FolderOrigin) {
		h.putOnDisk()
		return h
	}
	h.joinPace(twinKey(name), now)
	h.listLimits()
	return h
}

// putOnDisk leaves the host with no address and no limit, and with a pace that it shares with nobody.
func (h *Host) putOnDisk() {
	h.onDisk = true
	h.isAuto = false
	h.located = true
	h.own = pace{}
	h.paces = []*sharedPace{{}}
	h.limits = []limit{h.client.workers}
}

// MaxInFlight returns the most requests that the client may ever have in flight to the host.
func (h *Host) MaxInFlight() int { return h.perHost }

// Close ends the caller's use of the host.
func (h *Host) Close() {
	now := h.client.scheduler.lock()
	defer h.client.scheduler.unlock()
	h.close(now)
}

// close keeps an idle host only if no journal remembers it.
func (h *Host) close(now time.Time) {
	h.opened--
	forgettable := h.client.config.Journal != nil || h.client.ctx.Err() != nil
	if h.opened == 0 && forgettable {
		h.drop(now)
	}
}

func (h *Host) drop(now time.Time) {
	delete(h.client.hosts, h.name)
	for _, pace := range h.paces {
		pace.leave(h)
	}
	for _, address := range h.addresses {
		address.leave(h)
	}
	if h.auto != nil {
		h.auto.hosts--
	}
	h.client.scheduler.advanceAll(h.limits, now)
}

// shared returns the pace of the host's name.
func (h *Host) shared() *sharedPace { return h.paces[0] }

// gap returns the widest of the shared paces' gaps.
func (h *Host) gap() (widest time.Duration) {
	for _, pace := range h.paces {
		widest = max(widest, pace.gapFor(h))
	}
	return widest
}

// lastingGap is the gap of the host's name, without the parts that pass by themselves.
func (h *Host) lastingGap() time.Duration {
	if h.isAuto {
		return h.shared().gap()
	}
	return max(h.shared().gap(), h.shared().fixed.gap())
}

func (h *Host) pausedUntil() (until time.Time) {
	for _, pace := range h.paces {
		until = latest(until, pace.pausedUntil)
	}
	return until
}

// deservesAnotherTry is for clients that live on. A crawl tries a lost host again at its next start.
func (h *Host) deservesAnotherTry(now time.Time) bool {
	return h.opened == 0 && !h.lostAt.IsZero() && now.Sub(h.lostAt) > minRobotsLifetime
}

// Restore takes up where the last request to the host left off, in whichever run
// that was. unrecorded says that a process may have died just after a request.
func (h *Host) Restore(record *storage.Host, unrecorded bool) {
	now := h.client.scheduler.lock()
	defer h.client.scheduler.unlock()
	h.record = *record
	for _, origin := range record.Origins {
		h.crawlDelays[origin.Name] = origin.CrawlDelay
	}
	for _, o := range h.origins { // read while another process had the host
		if o.robots != nil {
			h.obeyCrawlDelay(o.robots, now)
		}
	}
	h.retune(now)

	h.shared().notBefore = latest(h.shared().notBefore, record.WaitUntil(now))
	if unrecorded {
		h.shared().notBefore = latest(h.shared().notBefore, h.client.started.Add(h.lastingGap()))
	}
	if record.Requests > 0 && h.own.delay > h.lastingGap() {
		h.own.notBefore = now.Add(h.own.delay) // the record does not say when its last request was
	}
	h.setAsideIfTooLong(h.shared().notBefore, now)
}

// Save writes into a host's record the parts that the scheduler keeps.
func (h *Host) Save(record *storage.Host) {
	now := h.client.scheduler.lock()
	defer h.client.scheduler.unlock()
	record.SetAside = h.record.SetAside
	record.Requests = h.record.Requests
	record.Throttled = h.record.Throttled
	record.MinGap = h.record.MinGap
	record.Paused = h.record.Paused
	record.CertificateExpiry = h.record.CertificateExpiry
	record.Saved = now
	record.NotBefore = h.shared().quietUntil()
	record.Gap = h.lastingGap()
	if h.auto != nil {
		record.Gap = max(record.Gap, h.auto.controller.Pace().Rest)
	} else {
		record.NotBefore = latest(record.NotBefore, h.shared().fixed.quietUntil())
	}
	for _, name := range slices.Sorted(maps.Keys(h.crawlDelays)) {
		record.Origin(name).CrawlDelay = h.crawlDelays[name]
	}
}

// Defer holds back this client's next request to the host, for at most MaxWait.
func (h *Host) Defer(wait time.Duration) {
	now := h.client.scheduler.lock()
	defer h.client.scheduler.unlock()
	h.own.notBefore = latest(h.own.notBefore, now.Add(min(wait, h.client.config.MaxWait)))
}

// obeyCrawlDelay is for a file that has come into force.
func (h *Host) obeyCrawlDelay(r *Robots, now time.Time) {
	if r.Unreachable() || h.onDisk {
		return
	}
	h.crawlDelays[r.File.Origin] = r.rules.CrawlDelay()
	h.retune(now)
	if maxWait := h.client.config.MaxWait; r.rules.CrawlDelay() > maxWait {
		h.setAside(fmt.Sprintf("its robots.txt sets a Crawl-delay of more than the %s we wait", maxWait), now)
	}
}

// crawlDelay is the longest of any of the host's origins. One that is over the
// limit does not count: it must not hold back robots.txt, or its removal would never be seen.
func (h *Host) crawlDelay() (longest time.Duration) {
	for _, delay := range h.crawlDelays {
		if delay <= h.client.config.MaxWait {
			longest = max(longest, delay)
		}
	}
	return longest
}

func (h *Host) retune(now time.Time) {
	if h.onDisk {
		return
	}
	for _, pace := range h.paces {
		pace.retune()
		pace.advance(h.client.scheduler, now)
	}
}
