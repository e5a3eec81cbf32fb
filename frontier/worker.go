package frontier

import (
	"time"

	"github.com/politely/politely/internal/login"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/recrawl"
	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/internal/trap"
	"github.com/politely/politely/storage"
)

// A host has up to PerHost workers. At most one of them waits for a permit, and
// when it gets one it starts the next. A worker ends when its host has no task for it.

// wake starts a worker if the host could use one.
func (f *Frontier) wake(h *host, now time.Time) {
	fullyStaffed := h.waiting || h.workers >= f.maxWorkers(h)
	if f.stopped || !h.loaded || fullyStaffed {
		return
	}
	if !h.hasWork(now) {
		f.commitIfStarved(h, now)
		return
	}
	h.workers++
	h.waiting = true
	f.workers.Go(func() { f.work(h) })
}

func (f *Frontier) work(h *host) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for {
		attempt := f.acquire(h)
		h.waiting = false
		if attempt == nil {
			break
		}
		f.wake(h, time.Now())
		f.mu.Unlock()
		f.fetch(attempt)
		f.mu.Lock()
		f.complete(attempt)
		attempt.request.Memory.Release() // unless it has moved on with a result
		if h.waiting {
			break
		}
		h.waiting = true
	}
	h.workers--
	f.commitIfStarved(h, time.Now())
}

// An attempt is one request for a task, on its way from permit to result.
type attempt struct {
	*task
	host       *host
	robots     *scheduler.Robots // that decided on it; nil if it was refused without them
	request    *scheduler.Request
	response   scheduler.Response
	began      time.Time         // zero if there was no request
	ended      time.Time         // likewise
	candidates []queue.Candidate // one for each of the response's links

	// Whether the host's validators may be used, and whether this response shows them to hide changes.
	trustsValidators, staleValidators bool
	sign                              recrawl.Sign
}

// acquire returns the host's next task with its permit, or nil if there is none
// for now. The task is chosen anew after each wait, as a better one may have come.
// On the way it completes, without waiting, the tasks that need no request.
func (f *Frontier) acquire(h *host) *attempt {
	ticket := h.scheduled.NewTicket()
	defer ticket.Cancel()
	for f.waits.Err() == nil {
		now := time.Now()
		if h.hasOnlySuspects() {
			f.settleSuspects(h, now)
		}
		t := h.next(now)
		if t == nil {
			return nil
		}
		if target := f.scope.mapping.FromTwin(t.URL); target != "" {
			h.take(t)
			f.completeTwin(h, t, target, now)
			continue
		}
		if f.planIfNeeded(t) {
			continue
		}
		served := f.scope.mapping.Served(t.address())
		verdict := ticket.Check(served)
		if f.startSitemapWait(h, t, verdict.Robots, now) {
			return nil
		}
		if page := f.refusal(t, verdict); page != nil {
			h.take(t)
			f.completeUnfetched(&attempt{task: t, host: h, robots: verdict.Robots}, page, now)
			continue
		}
		if f.completeIfLoaded(h, t, now) {
			continue
		}
		if t.isCarriedNow(verdict) {
			f.completeCarried(h, t, ticket, verdict, now)
			continue
		}
		if t.notBefore.After(now) {
			f.wakeAt(h, t.notBefore)
			return nil
		}
		stalled := f.stalled(t, now)
		if stalled == nil {
			if permit := ticket.Redeem(verdict, t.method()); permit != nil {
				return f.start(h, t, verdict, permit)
			}
		}
		f.wait(h, ticket, served, stalled)
	}
	return nil
}

func (f *Frontier) start(h *host, t *task, verdict scheduler.Verdict, permit *scheduler.Permit) *attempt {
	h.take(t)
	if t.isNewPage() {
		f.coordinator.countPage()
	}
	t.requested = true
	f.inFlight++
	h.inFlight++
	if t.Role == queue.RolePage {
		f.openPages++
	}
	a := &attempt{task: t, host: h, robots: verdict.Robots, request: t.request(permit), began: time.Now()}
	if f.config.List != nil {
		a.request.Purpose = scheduler.ForStatus
		a.request.MayBeSitemap = false
	}
	a.trustsValidators = h.record.TrustsValidators(time.Now())
	return a
}

// wait lets go of the lock until a stall may have ended or, without one, until the scheduler has news.
func (f *Frontier) wait(h *host, ticket *scheduler.Ticket, url string, stalled <-chan struct{}) {
	ctx := h.waits
	f.mu.Unlock()
	defer f.mu.Lock()
	if stalled == nil {
		_ = ticket.Wait(ctx, url) // the caller looks again whatever ended it
		return
	}
	ticket.Cancel() // other crawls may want the host
	select {
	case <-stalled:
	case <-ctx.Done():
	}
}

func (f *Frontier) wakeAt(h *host, due time.Time) {
	if h.retryTimer == nil {
		h.retryTimer = stoppedTimer(func() {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.wake(h, time.Now())
		})
	}
	h.retryTimer.Reset(time.Until(due))
}

// stalled returns nil if a request for the task may go out. Otherwise the store,
// the consumer or the cluster must catch up first, and the channel is closed when
// they may have. A nil task stands for robots.txt.
func (f *Frontier) stalled(t *task, now time.Time) <-chan struct{} {
	isNewPage := t != nil && t.isNewPage()
	behind := f.unsaved.overdue(now) || f.outbox.full()
	awaitsOutageCheck := t != nil && f.withheld.checking
	awaitsBrowser := t != nil && t.Role == queue.RolePage && f.hasTooManyOpenPages()
	if !f.stopped && !behind && !awaitsOutageCheck && !awaitsBrowser && f.coordinator.mayRequest(isNewPage) {
		return nil
	}
	return f.nextChange()
}

// nextChange returns a channel that the next call of unstall closes.
func (f *Frontier) nextChange() <-chan struct{} {
	if f.unstalled == nil {
		f.unstalled = make(chan struct{})
	}
	return f.unstalled
}

func (f *Frontier) unstall() {
	if f.unstalled != nil {
		close(f.unstalled)
		f.unstalled = nil
	}
}

// refusal returns the result of a task that must not be requested, or nil.
func (f *Frontier) refusal(t *task, verdict scheduler.Verdict) *storage.Page {
	if t.filtered {
		return skipped(storage.ReasonFiltered, "")
	}
	if !recrawl.IsDue(t.Candidate) {
		return skipped(storage.ReasonUnlinked, "")
	}
	refusal := verdict.Refusal
	if refusal != nil && refusal.Outcome == storage.Disallowed {
		return &refusal.Page
	}
	if f.isUnsafe(t) {
		return skipped(storage.ReasonUnsafe, "")
	}
	if reason := t.pastLimit(); reason != storage.NoReason {
		return skipped(reason, "")
	}
	if !t.requested {
		if f.mayBeEndless(t.URL) && f.traps.Cuts(&t.Task) {
			return skipped(storage.ReasonTrap, trap.Pattern(t.URL))
		}
		mayCount := t.Role >= queue.RolePage && !t.plan.Carries()
		if mayCount && f.coordinator.pagesLeft() <= f.config.Baseline.ReservedForOthers(&t.Task) {
			return skipped(storage.ReasonMaxPages, "")
		}
	}
	if refusal != nil {
		return &refusal.Page
	}
	return nil
}

// isUnsafe reports a URL that must not be asked for with the user's login. One that the user named is theirs to judge.
func (f *Frontier) isUnsafe(t *task) bool {
	isStart := t.Role == queue.RolePage && t.Depth == 0 && t.Hops == 0
	return !isStart && !t.requested && f.signedIn(t.URL) && login.IsActionURL(t.URL)
}

func skipped(reason storage.Reason, detail string) *storage.Page {
	return &storage.Page{Outcome: storage.Skipped, Reason: reason, Detail: detail}
}

// fetch is the costly part of an attempt, and runs without the lock.
func (f *Frontier) fetch(a *attempt) {
	var earlier *storage.Record
	if !a.probe {
		earlier = f.config.Baseline.Earlier(&a.Task)
	}
	if earlier != nil && a.trustsValidators && !a.unconditional && !f.isOutdated(earlier) {
		recrawl.MakeConditional(a.request, earlier)
	}
	a.request.Memory = f.memory.NewClaim()
	if earlier != nil {
		a.request.WasRendered = earlier.Known().Rendering != nil
	}
	a.request.Keep = f.keeps(a)
	a.request.MayPack = f.mayPackLinks(&a.Task)
	a.response = f.exchange(a.request, a.failures)
	a.dropSession(&a.response)
	f.keep(a, earlier)
	if earlier != nil && a.request.Conditional() && a.response.NotModified() && f.isConfirmed(earlier) {
		if !a.request.Memory.Acquire(earlier.Size) { // its stored links are about to be read
			a.response = scheduler.Response{}
			return
		}
		f.carryOver(a, earlier)
	} else if earlier != nil {
		a.staleValidators = recrawl.Review(earlier, &a.response.Page, a.unconditional)
	}
	if f.config.List != nil {
		a.candidates = f.config.List.redirectCandidates(&a.Task, a.response.Links)
		return
	}
	a.candidates = f.scope.candidates(&a.Task, &a.response.Page, a.response.Links)
	a.sign = f.config.Watch.Judge(&a.Task, &a.response.Page)
	isAnswered := a.response.Page.Outcome == storage.Fetched && !a.response.NotModified()
	if a.Role == queue.RolePage && isAnswered && !a.probe {
		f.showTraps(a, earlier)
	}
}
