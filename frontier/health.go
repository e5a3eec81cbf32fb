package frontier

import (
	"fmt"
	"time"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

const (
	// A page that worked is asked for again after this many requests in a row have
	// failed alike, or after minSuspects URLs if the host has no more.
	probeAfter  = 8
	minSuspects = 3
	// Each probe that clears the host doubles that number, up to this.
	maxProbeAfter = 64
	// The host is set aside when this many probes have failed, with growing pauses between them.
	maxProbes      = 6
	maxLoginProbes = 2

	// Until some URL of a host has worked there is nothing to probe with. It is then
	// set aside when this many URLs in a row have had no answer, or have been refused.
	maxUnanswered = 10
	maxRefused    = 32
)

// health tells URLs that are at fault from a host that is. When a run of URLs
// fails alike, it probes: it asks again for a page that worked. If that still
// works, the URLs are at fault. If not, we have been banned, the login is lost or
// the server is down, and their results say nothing about them.
//
// It knows only this start. What differs from earlier runs is for [withheld] to doubt.
type health struct {
	// The first page that worked since this start, and the latest before the run.
	first, beforeRun, latest canary

	symptom    symptom
	requests   int // in the run, since the last probe
	urls       int // in the run
	probeAfter int
	// suspects are the run's final results, which wait for the verdict. opener is
	// the run's first URL, if that was passed on as there was no run yet.
	suspects []*attempt
	opener   *queue.Task

	probes []*task // that are still to be made; the first may be in flight
	asking bool    // it is
}

// A canary is a URL that worked.
type canary struct {
	queue.Task
	symptom symptom
	// With its validators, a probe costs the site no body.
	etag, lastModified string
	rendering          *facts.Rendering
}

// signedIn reports whether requests for a URL carry the user's credentials.
func (f *Frontier) signedIn(url string) bool {
	return f.scope.hasLogin && f.scope.origins[weburl.Origin(url)] != nil
}

// symptomOf finds nothing odd in a list whose URLs all redirect to one place, unless that is a login page.
func (f *Frontier) symptomOf(a *attempt) symptom {
	found := symptomOf(&a.response.Page, f.signedIn(a.URL))
	if f.config.List != nil && !found.suspectAtOnce() {
		return noSymptom
	}
	return found
}

// hasWorked takes a redirect or a 404 for good in a list, which may have nothing else.
func (f *Frontier) hasWorked(page *storage.Page, found symptom) bool {
	return page.OK() || f.config.List != nil && page.Outcome == storage.Fetched && found == noSymptom
}

// observe adds a response to the run or ends the run, and reports whether the response is suspect.
func (f *Frontier) observe(a *attempt, now time.Time) (suspect bool) {
	h, page := &a.host.health, &a.response.Page
	symptom := f.symptomOf(a)
	if len(h.probes) > 0 {
		return symptom.like(h.symptom)
	}
	// Images often come from a cache that a ban or a lost login does not touch.
	if a.Role != queue.RolePage && h.latest.Role == queue.RolePage && !symptom.refused {
		return false
	}
	continues := symptom != noSymptom && symptom.like(h.symptom)
	if !continues {
		f.passSuspects(a.host, now)
		h.startRun(symptom, &a.Task)
	}
	h.symptom.atLogin = h.symptom.atLogin || symptom.atLogin
	h.requests++
	if f.hasWorked(page, symptom) && !continues {
		h.noteWorking(canary{a.Task, symptom, page.ETag, page.LastModified, page.Rendering})
		a.host.record.Worked = h.latest.pageURL()
	}
	return h.hasCanary() && (continues || symptom.suspectAtOnce())
}

var noSymptom symptom

func (h *health) startRun(symptom symptom, first *queue.Task) {
	h.symptom = symptom
	h.requests, h.urls = 0, 0
	h.beforeRun = h.latest
	h.probeAfter = probeAfter
	if symptom.atLogin {
		h.probeAfter = 1
	}
	h.opener = nil
	if symptom != noSymptom && !symptom.suspectAtOnce() {
		h.opener = first
	}
}

func (h *health) noteWorking(worked canary) {
	h.latest = worked
	if h.first.Role != queue.RolePage {
		h.first = worked
	}
}

func (c *canary) pageURL() string {
	if c.Role != queue.RolePage {
		return ""
	}
	return c.URL
}

// hasCanary is false if the page that worked looked just like the run.
func (h *health) hasCanary() bool {
	return h.beforeRun.URL != "" && !h.beforeRun.symptom.like(h.symptom)
}

// probeIfDue follows each response.
func (h *health) probeIfDue() {
	if h.symptom != noSymptom && h.requests >= h.probeAfter && len(h.probes) == 0 {
		h.startProbe()
	}
}

// startProbe tries two pages for a login, as one may be open to all.
func (h *health) startProbe() {
	if !h.hasCanary() {
		return
	}
	h.probes = []*task{newProbe(h.beforeRun)}
	mayBeLogin := h.symptom.atLogin || h.symptom.text != 0
	if mayBeLogin && h.first.URL != "" && h.first.URL != h.beforeRun.URL && !h.first.symptom.like(h.symptom) {
		h.probes = append(h.probes, newProbe(h.first))
	}
}

func newProbe(worked canary) *task {
	known := &storage.Page{Response: facts.Response{ETag: worked.etag, LastModified: worked.lastModified, Rendering: worked.rendering}}
	return &task{Task: worked.Task, probe: true, requested: true, useGET: true, last: known}
}

// completeProbe gives the verdict, or has the probe repeated after a pause. If the
// host is set aside, that next probe is refused, which ends the run.
func (f *Frontier) completeProbe(a *attempt, now time.Time) {
	host, h := a.host, &a.host.health
	h.asking = false
	symptom := f.symptomOf(a)
	if !symptom.refused && !symptom.like(h.symptom) {
		h.probes = h.probes[1:]
		if a.failures > 0 {
			f.retrySuspects(host, now)
		} else if len(h.probes) == 0 {
			f.clearHost(host, now)
		}
		return
	}

	a.failures++
	cause := fmt.Sprintf("%s, which worked before, now gives %s", a.URL, describe(&a.response.Page))
	lostLogin := symptom.atLogin || symptom.text != 0
	switch {
	case lostLogin && a.failures >= maxLoginProbes:
		host.scheduled.SetAside("the login seems to be lost: " + cause)
	case a.failures >= maxProbes:
		host.scheduled.SetAside("it keeps failing: " + cause)
	case !a.response.Throttled(): // which has paused it already
		host.scheduled.BackOff(a.failures-1, a.response.Page.Status)
	}
	f.commitSoon() // a crash must not forget the pause
}

func describe(page *storage.Page) string {
	switch {
	case page.RedirectTo != "":
		return "a redirect to " + weburl.WithoutQuery(page.RedirectTo)
	case page.OK():
		return "the same page as every other URL"
	default:
		return page.Cause()
	}
}

// clearHost is for a run whose URLs are at fault.
func (f *Frontier) clearHost(host *host, now time.Time) {
	h := &host.health
	h.asking = false
	h.requests = 0
	h.opener = nil
	if !host.failing { // the scheduler gives up on a host that has not answered for too long
		h.probeAfter = min(2*h.probeAfter, maxProbeAfter)
	}
	f.passSuspects(host, now)
}

// retrySuspects is for a host that was at fault, and has recovered.
func (f *Frontier) retrySuspects(host *host, now time.Time) {
	h := &host.health
	for _, suspect := range h.suspects {
		suspect.failures = 0
		host.postpone(suspect.task, now)
	}
	f.requeueOpener(h, now)
	h.suspects, h.probes = nil, nil
	h.asking = false
	h.startRun(noSymptom, nil)
}

// blameHost is for a host that gets no more requests. It leaves the run's URLs to the next start.
func (f *Frontier) blameHost(host *host, now time.Time) {
	for _, retry := range host.retries {
		retry.last = nil
	}
	for _, suspect := range host.health.suspects {
		suspect.last = nil
	}
	f.retrySuspects(host, now) // and they are refused
}

func (f *Frontier) requeueOpener(h *health, now time.Time) {
	if h.opener != nil {
		f.unsaved.batch.Requeue = append(f.unsaved.batch.Requeue, *h.opener)
		f.unsaved.note(now)
	}
}

func (f *Frontier) passSuspects(host *host, now time.Time) {
	for _, suspect := range host.health.suspects {
		f.finish(suspect, now)
	}
	host.health.suspects = nil
}

// settleSuspects is for a host that has nothing else to ask, so that its run can grow no longer.
func (f *Frontier) settleSuspects(host *host, now time.Time) {
	h := &host.health
	suspects := len(h.suspects)
	if h.opener != nil {
		suspects++
	}
	const forbidden = 403
	mayBeBan := f.config.List != nil && h.suspects[0].response.Page.Status == forbidden // and would pass for a broken row
	if suspects >= minSuspects || h.symptom.atLogin || mayBeBan {
		h.startProbe()
	}
	if len(h.probes) == 0 {
		f.passSuspects(host, now)
	}
}

// countWithoutCanary is for a final result of a host on which nothing has worked yet.
func countWithoutCanary(a *attempt) {
	h := &a.host.health
	if h.latest.URL != "" || !h.symptom.refused {
		return
	}
	h.urls++
	if h.urls >= maxRefused || a.host.failing && h.urls >= maxUnanswered {
		a.host.scheduled.SetAside("it keeps failing: " + a.response.Page.Cause())
	}
}
