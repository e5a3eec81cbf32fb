package frontier

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/politely/politely/internal/cluster"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/recrawl"
	"github.com/politely/politely/storage"
)

// Run commits results and feeds the workers. It returns nil when nothing is left.
// If the frontier's context is cancelled or another process ends the run, it
// waits for the requests in flight, commits, and returns that cause; likewise a [*recrawl.Outage]. Any other
// error is the store's. No goroutine outlives it.
func (f *Frontier) Run() error {
	defer f.stopRequests()
	defer f.forgetAllHosts()
	err := f.crawl(f.requests)
	toldToStop := f.requests.Err() != nil || errors.Is(err, storage.ErrEnded) || errors.Is(err, cluster.ErrLeaseExpired)
	isHeld := errors.As(err, new(*recrawl.Outage))
	if err == nil || !toldToStop && !isHeld {
		f.stopRequests() // if the store has failed, nothing in flight can be saved
		f.stop()
		return err
	}
	f.stop()
	// Even a commit that is refused tells the store of pauses, which it can pass on later.
	return cmp.Or(f.commit(context.WithoutCancel(f.requests)), err)
}

func (f *Frontier) crawl(ctx context.Context) error {
	deadline := newDeadline(ctx)
	ticks := f.coordinator.ticks()
	f.troubles = f.config.Baseline.Troubles(ctx)
	f.staleValidators = f.config.Baseline.StaleValidators(ctx)
	if err := f.begin(ctx); err != nil {
		return err
	}
	for ctx.Err() == nil {
		more, err := f.round(ctx)
		if err != nil || !more {
			return err
		}
		f.warnIfTooShort(&deadline)
		select {
		case <-ctx.Done():
		case <-f.kick:
		case <-ticks:
			f.coordinator.tick()
		}
	}
	return ctx.Err()
}

// begin stores the config only once the queue agrees with it.
func (f *Frontier) begin(ctx context.Context) error {
	if f.run.Joined {
		return nil
	}
	if f.run.Counts.URLs > 0 {
		if err := f.requeueOnResume(ctx); err != nil {
			return err
		}
	}
	if err := f.enqueueStarts(ctx); err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unsaved.batch.Config = &f.config.Config.Config // the run's, within the scheduler's, within the frontier's
	f.unsaved.note(time.Now())
	return nil
}

func (f *Frontier) enqueueStarts(ctx context.Context) error {
	if f.config.List != nil {
		return f.enqueueList(ctx)
	}
	if f.run.Counts.URLs > 0 {
		return nil
	}
	starts := make([]queue.Task, len(f.run.Site.URLs))
	for i, url := range f.run.Site.URLs {
		starts[i] = pageTask(url, 0)
		starts[i].SitemapsFirst = f.config.SitemapsFirst
	}
	f.enqueue(starts)
	return nil
}

// round writes what is unsaved, and reads what is needed next.
func (f *Frontier) round(ctx context.Context) (more bool, err error) {
	if err := f.commit(context.WithoutCancel(ctx)); err != nil {
		return false, err
	}
	if err := f.load(ctx); err != nil {
		return false, err
	}
	mayFinish, err := f.coordinator.heartbeat(ctx)
	if err == nil {
		err = f.reviewWithheld()
	}
	if err != nil || !mayFinish || !f.drained() {
		return true, err
	}
	if reopened, err := f.reopenTraps(ctx); reopened || err != nil {
		return true, err
	}
	if requeued, err := f.reviewCarried(ctx); requeued || err != nil {
		return true, err
	}
	tasks, err := f.lateTasks(ctx)
	f.enqueue(tasks)
	return len(tasks) > 0, err
}

// enqueue adds URLs that come from no page.
func (f *Frontier) enqueue(tasks []queue.Task) {
	if len(tasks) == 0 {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unsaved.batch.Enqueue = append(f.unsaved.batch.Enqueue, tasks...)
	f.unsaved.note(time.Now())
	f.commitSoon()
}

func (f *Frontier) drained() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, h := range f.hosts {
		if !h.idle() {
			return false
		}
	}
	return !f.hostsOnDisk && f.unsaved.empty()
}

// stop returns once no worker and no consumer is busy.
func (f *Frontier) stop() {
	f.mu.Lock()
	f.stopped = true
	f.stopWaits()
	f.memory.Close() // no commit would make room before the workers have ended
	f.outbox.changed.Broadcast()
	for f.outbox.delivering {
		f.outbox.changed.Wait()
	}
	f.mu.Unlock()
	f.workers.Wait()
	f.client.Close()
}

func (f *Frontier) forgetAllHosts() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.unsaved.timer.Stop()
	for _, h := range f.hosts {
		f.forget(h)
	}
}
