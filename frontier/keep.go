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
	// Reread makes a carried record anew from its kept response, and reports whether the store had that.
	Reread(context.Context, *scheduler.Request, *scheduler.Response) bool
}

func (f *Frontier) keeps(a *attempt) bool {
	return f.config.Keeper != nil && a.Role == queue.RolePage && !a.probe
}

// keep takes the baseline's record, or nil.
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

// carryOver turns a 304 into the earlier response. It leaves the 304 as it is if the page must be fetched in full after all.
func (f *Frontier) carryOver(a *attempt, earlier *storage.Record) {
	carried := a.response
	rereads := f.keeps(a) && f.config.Baseline.MustReread(a.URL, earlier.Known())
	f.config.Baseline.CarryOver(earlier, &carried, a.request.MayPack && !rereads)
	switch {
	case carried.NotModified():
		return
	case rereads:
		if !f.config.Keeper.Reread(f.requests, a.request, &carried) {
			return
		}
		toLive(f.scope.mapping, &carried)
	case f.keeps(a) && !f.config.Keeper.Has(f.requests, carried.Page.Kept):
		return
	}
	a.response = carried
}

// forgetKept is for a run that keeps no bodies. Those of the records that it carries on would never be freed.
func forgetKept(page *storage.Page) {
	page.Kept = nil
	if page.LastGood != nil && page.LastGood.Kept != nil {
		page.LastGood = new(*page.LastGood)
		page.LastGood.Kept = nil
	}
}
