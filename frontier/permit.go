package frontier

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/politely/politely/storage"
)

// ErrNoPermit reports a request that the frontier did not allow.
var ErrNoPermit = errors.New("request without a permit")

const (
	methodGet  = "GET"
	methodHead = "HEAD"
)

// A Purpose says how much of a response is needed.
type Purpose uint8

// The purposes of a request.
const (
	ForStatus  Purpose = iota // headers only
	ForPage                   // the body too, if it is HTML
	ForSitemap                // the entries, as links
	ForRobots                 // the body as it is
)

// A Permit allows one request, at once.
type Permit struct {
	URL     string
	Method  string
	Purpose Purpose
	// Deep asks for the page's gist, which is not worth its cost near the start.
	Deep bool
	// Validators to make the request conditional with, if any.
	ETag, LastModified string

	frontier *Frontier
	host     *host
	job      *job
	earlier  storage.Record // that the validators are from
	issued   time.Time
	used     atomic.Bool
	sent     bool
}

// Use spends the permit. It fails unless this is the first use, and the request is exactly the one allowed.
func (p *Permit) Use(method, url string) error {
	if p == nil || method != p.Method || url != p.URL || p.used.Swap(true) {
		return fmt.Errorf("%w: %s %s", ErrNoPermit, method, url)
	}
	return nil
}

// Sent tells the frontier that the request is on the wire. Gaps run from here,
// so that a slow dial cannot make two requests arrive together.
func (p *Permit) Sent() {
	f := p.frontier
	f.mu.Lock()
	defer f.mu.Unlock()
	if now := time.Now(); p.markSent(now) && p.host.pace.perHost > 1 && p.host.gap() > 0 {
		f.review(p.host, now)
		p.host.common.notify(p.host, now)
	}
}

func (p *Permit) markSent(now time.Time) (first bool) {
	if p.sent {
		return false
	}
	p.sent = true
	record := &p.host.record
	record.Requests++
	p.host.own.sent(now)
	if gap, known := p.host.pace.sent(now); known && (record.MinGap == nil || gap < *record.MinGap) {
		record.MinGap = new(gap)
	}
	return true
}

// An Answer is what came of a permit.
type Answer struct {
	// Page has the outcome Fetched or Failed, or none if the request was cancelled.
	Page  storage.Page
	Links []storage.Link
	// Content is wanted of a page only if the terms say Delivered.
	Content Content

	RetryAfter        *time.Duration
	SetCookie         bool
	CertificateExpiry time.Time

	// For robots.txt only.
	Body   []byte
	MaxAge *time.Duration
}

func (a *Answer) throttled() bool {
	const tooManyRequests, serviceUnavailable = 429, 503
	return a.Page.Status == tooManyRequests || a.Page.Status == serviceUnavailable
}

// hostFailed tells trouble with a host from trouble with one URL.
func (a *Answer) hostFailed() bool { return a.Page.Status == 0 || a.throttled() }

// mayPass reports a failure that another attempt might not meet.
func (a *Answer) mayPass() bool {
	return a.Page.Outcome == storage.Failed &&
		a.Page.Reason != storage.ReasonCertificate && a.Page.Reason != storage.ReasonPrivateAddress
}
