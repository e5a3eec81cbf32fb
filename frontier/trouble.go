package frontier

import (
	"fmt"
	"time"
)

const (
	// A host is set aside when this many URLs in a row have failed for good, or
	// this many requests in a row have failed over more than MaxWait.
	maxFailuresInARow = 10

	// A longer Retry-After is taken for a mistake, which would otherwise close a host for ever.
	maxRetryAfter = 7 * 24 * time.Hour
)

// A failureStreak counts since the host's last healthy answer.
type failureStreak struct {
	requests int
	since    time.Time
}

// judgeHost adjusts a host's pace to an answer.
func (f *Frontier) judgeHost(permit *Permit, answer *Answer, now time.Time) {
	h := permit.host
	if !answer.CertificateExpiry.IsZero() {
		h.record.CertificateExpiry = answer.CertificateExpiry
	}
	if !answer.hostFailed() {
		h.failures, h.record.FailedInARow = failureStreak{}, 0
		h.pace.ease(permit.issued, now)
		return
	}
	if h.failures.requests++; h.failures.requests == 1 {
		h.failures.since = now
	}
	if answer.throttled() {
		f.pause(permit, answer, now)
	}
	if h.failures.requests >= maxFailuresInARow && now.Sub(h.failures.since) > f.config.MaxWait {
		f.setAside(h, "it keeps failing: "+answer.Page.Cause())
	}
}

func (f *Frontier) countFailure(h *host, answer *Answer) {
	if answer.hostFailed() {
		if h.record.FailedInARow++; h.record.FailedInARow >= maxFailuresInARow {
			f.setAside(h, "it keeps failing: "+answer.Page.Cause())
		}
	}
}

func (f *Frontier) pause(permit *Permit, answer *Answer, now time.Time) {
	h, retryAfter := permit.host, answer.RetryAfter
	if retryAfter != nil {
		retryAfter = new(min(*retryAfter, maxRetryAfter))
	}
	added := h.pace.throttle(retryAfter, permit.job.attempt(), permit.issued, now)
	h.record.Throttled++
	h.record.Paused += added
	f.commitSoon() // a crash must not forget the pause
	if f.setAsideIfWaitTooLong(h, h.pace.pausedUntil, now); added > 0 && h.record.SetAside == "" {
		f.config.Log.Warn("pausing", "host", h.record.Name, "status", answer.Page.Status, "for", h.pace.pausedUntil.Sub(now))
	}
}

func (j *job) attempt() int {
	if j.robots != nil {
		return j.robots.failures
	}
	return j.failures
}

func (f *Frontier) setAsideIfWaitTooLong(h *host, until, now time.Time) {
	if until.Sub(now) > f.config.MaxWait {
		f.setAside(h, fmt.Sprintf("it asked us to stay away until %s, which is more than the %s we wait",
			until.UTC().Format("2006-01-02 15:04:05 MST"), f.config.MaxWait))
	}
}

func (f *Frontier) obeyCrawlDelay(h *host, o *origin, now time.Time) {
	h.recordOf(o).CrawlDelay = o.rules.CrawlDelay()
	f.retune(h, now)
	if o.rules.CrawlDelay() > f.config.MaxWait {
		f.setAside(h, fmt.Sprintf("its robots.txt sets a Crawl-delay of more than the %s we wait", f.config.MaxWait))
	}
}

// retune applies the longest Crawl-delay known for any origin of the host, even
// from a file that awaits revalidation. One that is over the limit does not
// count: it must not hold back robots.txt, or its removal would never be seen.
func (f *Frontier) retune(h *host, now time.Time) {
	h.crawlDelay = 0
	for _, origin := range h.record.Origins {
		if origin.CrawlDelay <= f.config.MaxWait {
			h.crawlDelay = max(h.crawlDelay, origin.CrawlDelay)
		}
	}
	h.common.retune(now)
}

// setAside ends all requests to a host until the next start.
func (f *Frontier) setAside(h *host, why string) {
	if h.record.SetAside == "" {
		h.record.SetAside, h.lost = why, time.Now()
		f.config.Log.Warn("setting host aside", "host", h.record.Name, "cause", why)
	}
}
