package frontier

import (
	"context"
	"math"
	"time"

	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/storage"
)

// Progress is a snapshot of a crawl.
type Progress struct {
	storage.Counts // as of the last commit
	InFlight       int
	// Wait, if not nil, says why no request is in flight.
	Wait *Wait
	// Pace is nil unless the pace is automatic, and a start site has answered.
	Pace *Pace
}

// A Pace is the one that was found for the start sites together.
type Pace struct {
	Rate      float64 // requests a second
	InFlight  int
	GivingWay bool // a server is slow or failing
}

// A Wait is the time until the next request, and its cause.
type Wait struct {
	Host  string
	Until time.Time
	Cause string
}

// Progress may be called at any time, from any goroutine.
func (f *Frontier) Progress() Progress {
	f.mu.Lock()
	defer f.mu.Unlock()
	progress := Progress{Counts: f.counts, InFlight: f.client.InFlight(), Pace: (*Pace)(f.client.FoundPace())}
	if progress.InFlight == 0 && !f.stopped {
		progress.Wait = f.nextWait()
	}
	return progress
}

func (f *Frontier) nextWait() *Wait {
	next := (*Wait)(f.client.NextWait())
	for _, h := range f.hosts {
		if len(h.retries) == 0 || h.waiting {
			continue
		}
		if due := h.retries[0].notBefore; next == nil || due.Before(next.Until) {
			next = &Wait{Host: h.name, Until: due, Cause: scheduler.CauseRetry}
		}
	}
	return next
}

// A deadline is the time that a start has been given.
type deadline struct {
	budget time.Duration // 0 for no limit
	warned bool
}

func newDeadline(ctx context.Context) deadline {
	if end, limited := ctx.Deadline(); limited {
		return deadline{budget: time.Until(end)}
	}
	return deadline{}
}

// warnIfTooShort says, once, that the queue cannot be worked off in time even if every host answers at once.
func (f *Frontier) warnIfTooShort(d *deadline) {
	if d.budget <= 0 || d.warned {
		return
	}
	queued, perSecond, longestGap := f.backlog()
	seconds := float64(queued) / perSecond
	if perSecond == 0 || seconds <= d.budget.Seconds() {
		return
	}
	d.warned = true
	advice := "and --revisit-every N would have later runs ask for about one URL in N"
	if f.config.RevisitEvery > 1 {
		advice = "and a higher --revisit-every would have later runs ask for fewer URLs"
	}
	f.config.Log.Warn("max-time is too short for this site at its pace; each start will go on where the last stopped, "+advice,
		"queued", queued, "gap", longestGap,
		"needs", time.Duration(min(seconds, math.MaxInt32))*time.Second, "starts", math.Ceil(seconds/d.budget.Seconds()))
}

func (f *Frontier) backlog() (queued int, perSecond float64, longestGap time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, h := range f.hosts {
		if !h.idle() {
			gap := h.scheduled.Status().Gap
			perSecond += 1 / gap.Seconds()
			longestGap = max(longestGap, gap)
		}
	}
	queued = f.config.Baseline.Schedule.LeastAsked(f.counts.Queued)
	return min(queued, f.coordinator.pagesLeft()), perSecond, longestGap
}
