package frontier

import (
	"context"
	"math"
	"time"
)

// warnIfHopeless says, once, that the queue cannot be worked off before ctx's
// deadline even if every host answers at once.
func (f *Frontier) warnIfHopeless(ctx context.Context) {
	deadline, limited := ctx.Deadline()
	if !limited || f.warnedOfBudget {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	var perSecond float64
	var longestGap time.Duration
	for _, h := range f.hosts {
		if !h.idle() {
			perSecond += 1 / h.gap().Seconds()
			longestGap = max(longestGap, h.gap())
		}
	}
	queued := f.counts.Queued
	if f.config.MaxPages > 0 {
		queued = min(queued, f.config.MaxPages-f.pagesRequested)
	}
	budget := deadline.Sub(f.started)
	if seconds := float64(queued) / perSecond; perSecond > 0 && seconds > budget.Seconds() {
		f.warnedOfBudget = true
		f.config.Log.Warn("max-time is too short for this site at its pace; each start will go on where the last stopped",
			"queued", queued, "gap", longestGap, "needs", time.Duration(min(seconds, math.MaxInt32))*time.Second, "starts", math.Ceil(seconds/budget.Seconds()))
	}
}
