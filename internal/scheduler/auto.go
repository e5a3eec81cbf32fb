package scheduler

import (
	"strings"
	"time"

	"github.com/politely/politely/internal/autopace"
	"github.com/politely/politely/internal/paceboard"
	"github.com/politely/politely/storage"
)

// What was found of a server is forgotten when it has had no request for this long.
const autoPaceLife = time.Minute

// An autoPace is the limit of the hosts whose pace is found, and not fixed. All such
// hosts of one server share it, whichever clients they belong to.
type autoPace struct {
	controller  *autopace.Controller
	key         paceboard.Key
	hosts       int
	last        time.Time // when a response last ended
	othersUntil time.Time // other processes have their turn
	waiting     line
}

// joinAutoPace takes the name of the host's server.
func (h *Host) joinAutoPace(server string, now time.Time) {
	s := h.client.scheduler
	if s.autoPaces[server] == nil || s.autoPaces[server].unused(now) {
		s.sweep(now)
		s.autoPaces[server] = &autoPace{controller: autopace.New(h.perHost), key: paceboard.KeyOf(server)}
	}
	h.auto = s.autoPaces[server]
	h.auto.hosts++
	h.auto.controller.RaiseLimit(h.perHost)
}

func (a *autoPace) unused(now time.Time) bool { return a.hosts == 0 && now.Sub(a.last) > autoPaceLife }

func (a *autoPace) opensAt(now time.Time) (due time.Time, known bool) {
	due, known = a.controller.OpensAt(now)
	return latest(due, a.othersUntil), known
}

func (a *autoPace) cause(now time.Time) string {
	switch {
	case a.othersUntil.After(now):
		return causeOtherProcess
	case a.controller.Pace().GivingWay:
		return "giving way"
	default:
		return "auto pace"
	}
}

func (a *autoPace) line() *line { return &a.waiting }

func (a *autoPace) reserve(now time.Time) { a.controller.Reserve(now) }

func (a *autoPace) cancel(time.Time) { a.controller.Cancel(time.Now()) }

func (a *autoPace) sent(time.Time) {}

// ended leaves the turn to finishAutoTurn, which knows the response.
func (a *autoPace) ended(now time.Time) { a.last = now }

// onBoard has other processes keep the same pace, so that together they use no more than one would.
func (a *autoPace) onBoard() paceboard.Pace {
	found := a.controller.Pace()
	if found.Rest > 0 || found.Interval == 0 {
		return paceboard.Pace{Key: a.key, Gap: max(found.Rest, time.Millisecond), OneAtATime: true}
	}
	return paceboard.Pace{Key: a.key, Gap: found.Interval}
}

// letsTrialPass reports a ceiling that lets a request of the host's trial go before its time.
func (h *Host) letsTrialPass(l limit, now time.Time) bool {
	c, isCeiling := l.(*ceiling)
	return isCeiling && h.auto != nil && h.auto.controller.IsInTrial() && c.hasRoom(now)
}

// finishAutoTurn shows the controller a response, and notes the pace for the client's progress.
func (h *Host) finishAutoTurn(p *Permit, response *Response, failures int, now time.Time) {
	var ceilingGap time.Duration
	for _, ceiling := range h.client.ceilings() {
		ceilingGap = max(ceilingGap, ceiling.gap())
	}
	h.auto.controller.SetCeiling(ceilingGap)
	h.auto.controller.Finish(autopace.Answer{
		Sent:    p.sentAt,
		Ended:   now,
		Kind:    kindOf(response),
		Outcome: outcomeOf(response, failures),
	})
	found := h.auto.controller.Pace()
	if gap := max(h.gap(), h.own.gap()); gap > 0 {
		found.Interval = max(found.Interval, gap+p.took)
		found.InFlight = 1
	}
	h.client.found[h.auto] = found
}

func kindOf(response *Response) autopace.Kind {
	contentType := response.Page.ContentType
	switch {
	case response.NotModified():
		return autopace.Unchanged
	case !response.Page.OK():
		return autopace.Other
	case strings.Contains(contentType, "html"):
		return autopace.Page
	case strings.HasSuffix(contentType, "json") || strings.HasPrefix(contentType, "application/") && strings.HasSuffix(contentType, "xml"):
		return autopace.Other // feeds and APIs are seldom files
	default:
		return autopace.File
	}
}

// outcomeOf counts a URL's failure only once, as it may be that URL's own fault.
func outcomeOf(response *Response, failures int) autopace.Outcome {
	switch {
	case response.Page.Outcome == storage.Fetched:
		return autopace.Served
	case response.Cancelled() || failures > 0:
		return autopace.Unknown
	case response.Throttled():
		return autopace.Refused
	case HostFailed(&response.Page):
		return autopace.Lost
	default:
		return autopace.Failed
	}
}

// A FoundPace is the pace that a client has found, over all its servers.
type FoundPace struct {
	Rate      float64 // requests a second
	InFlight  int
	GivingWay bool // a server is slow or failing
}

// FoundPace returns nil unless a host with an automatic pace has answered.
func (c *Client) FoundPace() *FoundPace {
	c.scheduler.lock()
	defer c.scheduler.unlock()
	if len(c.found) == 0 {
		return nil
	}
	var sum FoundPace
	for _, found := range c.found {
		sum.Rate += 1 / max(found.Interval, time.Microsecond).Seconds()
		sum.InFlight += found.InFlight
		sum.GivingWay = sum.GivingWay || found.GivingWay
	}
	for _, ceiling := range c.ceilings() {
		sum.Rate = min(sum.Rate, float64(ceiling.limiter.Limit()))
	}
	sum.InFlight = min(sum.InFlight, c.workers.maxInFlight)
	return &sum
}
