package frontier

import (
	"context"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

// A Keeper stores the responses of pages. It is called without the frontier's lock.
type Keeper interface {
	// Keep turns a response's Raw into its Bodies, and has its record refer to them.
	Keep(ctx context.Context, url string, response *scheduler.Response, earlier *facts.Kept)
	// Has reports whether the store has all of a kept response.
	Has(context.Context, *facts.Kept) bool
	// Reread makes an earlier record anew from its kept response, and reports whether the store had that.
	Reread(context.Context, *scheduler.Request, *scheduler.Response) bool
}

func (f *Frontier) keeps(a *attempt) bool {
	return f.config.Keeper != nil && a.Role == queue.RolePage && !a.probe
}

// keep compresses a response for the store, but for the parts that the earlier record, if any, has already.
func (f *Frontier) keep(a *attempt, earlier *storage.Record) {
	if a.response.Raw == nil {
		return
	}
	var before *facts.Kept
	if earlier != nil {
		before = earlier.Known().Kept
	}
	f.config.Keeper.Keep(f.requests, a.URL, &a.response, before)
	a.response.Raw = nil
	a.response.DOM = ""
}

// forgetKept is for a run that keeps no bodies. Those of the records that it takes from the baseline would never be freed.
func forgetKept(page *storage.Page) {
	page.Kept = nil
	if page.LastGood != nil && page.LastGood.Kept != nil {
		page.LastGood = new(*page.LastGood)
		page.LastGood.Kept = nil
	}
}
