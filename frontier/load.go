package frontier

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/recrawl"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

// These bound the frontier's memory. Further hosts and tasks wait in the store.
const (
	maxHosts       = 4096
	minWindow      = 8
	maxWindowTasks = 32 << 10 // over all hosts
)

// load brings hosts and tasks from the store into memory. It runs only between
// commits, so a task that it reads is either still to do or among the taken.
func (f *Frontier) load(ctx context.Context) error {
	if err := f.admitHosts(ctx); err != nil {
		return err
	}
	if err := f.followSitemapWaits(ctx); err != nil {
		return err
	}
	for _, h := range f.hostsToRefill() {
		err := f.loadRecord(ctx, h)
		if err == nil {
			err = f.refill(ctx, h)
		}
		if err != nil && !errors.Is(err, storage.ErrBusy) { // another process has the host
			return err
		}
	}
	return nil
}

func (f *Frontier) admitHosts(ctx context.Context) error {
	room, loaded := f.makeRoom()
	if room <= 0 {
		return nil
	}
	names, err := f.store.WaitingHosts(ctx, room, func(name string) bool { return loaded[name] })
	f.mu.Lock()
	defer f.mu.Unlock()
	f.hostsOnDisk = len(names) == room
	for _, name := range names {
		f.host(name).more = true
	}
	return err
}

// makeRoom forgets idle hosts only when others are waiting, as they may soon have work again.
func (f *Frontier) makeRoom() (room int, loaded map[string]bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.hostsOnDisk {
		return 0, nil
	}
	if len(f.hosts) >= maxHosts {
		f.coordinator.forgetIdleHosts()
	}
	room = maxHosts - len(f.hosts)
	if room <= 0 {
		return 0, nil
	}
	loaded = make(map[string]bool, len(f.hosts))
	for name, h := range f.hosts {
		loaded[name] = h.loaded
	}
	return room, loaded
}

// hostsToRefill also lets the other hosts of the last commit go on.
func (f *Frontier) hostsToRefill() (hosts []*host) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now := time.Now()
	for _, h := range f.hosts {
		runsLow := h.more && len(h.window) <= h.takenSince
		wanted := h.grown || runsLow || !h.loaded && h.robotsHops > 0
		switch {
		case wanted && f.outbox.full(): // tasks that need no request would pile up
			f.outbox.holdsRefill = true
		case wanted:
			hosts = append(hosts, h)
		case h.committed:
			h.advanceHorizon()
			f.wakeIfReady(h, now)
		}
	}
	slices.SortFunc(hosts, func(a, b *host) int { return strings.Compare(a.name, b.name) })
	return hosts
}

// wakeIfReady is for Run, which would spin if a host without work asked it for another round.
func (f *Frontier) wakeIfReady(h *host, now time.Time) {
	if h.more || h.hasWork(now) {
		f.wake(h, now)
	}
}

func (f *Frontier) loadRecord(ctx context.Context, h *host) error {
	if h.loaded { // only this goroutine sets it
		return nil
	}
	record, err := f.store.Host(ctx, h.name)
	if err != nil {
		return err
	}
	fromEarlierStart := record.Start != f.run.Starts
	if fromEarlierStart { // each start tries a lost host again
		record.Start = f.run.Starts
		record.SetAside = ""
		for i := range record.Origins {
			record.Origins[i].Abandoned = 0
		}
	}
	if record.StaleValidators.IsZero() {
		record.StaleValidators = f.staleValidators[h.name]
	}
	// After a crash, even a host with no record may just have been asked.
	h.scheduled.Restore(&record, fromEarlierStart && f.run.Crashed)

	f.mu.Lock()
	defer f.mu.Unlock()
	h.record = record
	h.loaded = true
	if record.Worked != "" {
		h.health.noteWorking(canary{Task: pageTask(record.Worked, queue.NoDepth)})
	}
	f.markDirty(h, time.Now())
	f.unstall()
	return nil
}

// refill replaces a host's window, so that it is in the queue's current order.
func (f *Frontier) refill(ctx context.Context, h *host) error {
	limit := f.refillSize(h)
	queued, err := f.store.Tasks(ctx, h.name, limit)
	if err != nil {
		return err
	}
	more := len(queued) == limit
	queued = f.putTroubledLast(queued)
	tasks := make([]task, len(queued))
	for i := range queued {
		tasks[i].Task = queued[i]
		tasks[i].filtered = f.isFiltered(&queued[i])
		if err := f.loadOrigin(ctx, h, weburl.Origin(queued[i].URL)); err != nil {
			return err
		}
	}

	f.mu.Lock()
	defer f.mu.Unlock()
	h.window = make([]*task, 0, len(tasks))
	for i := range tasks {
		if _, taken := h.taken[tasks[i].ID]; !taken {
			h.window = append(h.window, &tasks[i])
		}
	}
	if h.sitemapWait.over() {
		h.sitemapWait = nil
	}
	h.more = more
	h.grown = false
	h.takenSince = 0
	h.refilled = time.Now()
	h.advanceHorizon()
	f.wakeIfReady(h, h.refilled)
	return nil
}

// putTroubledLast moves to the end of the queue the URLs that troubled their host last time, and returns the other tasks.
func (f *Frontier) putTroubledLast(queued []queue.Task) []queue.Task {
	if len(f.troubles) == 0 {
		return queued
	}
	var moved []queue.Task
	queued = slices.DeleteFunc(queued, func(t queue.Task) bool {
		moves := f.troubles[t.URL] != recrawl.NoTrouble && t.Delay != queue.Last && t.Depth != 0
		if moves {
			t.Delay = queue.Last
			moved = append(moved, t)
		}
		return moves
	})
	f.enqueue(moved)
	slices.SortStableFunc(queued, func(a, b queue.Task) int {
		if a.Delay != queue.Last || b.Delay != queue.Last {
			return cmp.Compare(a.Rank(), b.Rank())
		}
		return cmp.Compare(f.troubles[a.URL], f.troubles[b.URL])
	})
	return queued
}

func (f *Frontier) isFiltered(t *queue.Task) bool {
	return f.config.Filter != nil && t.Role != queue.RoleSitemap && !f.config.Filter(t.URL)
}

// refillSize grows with the speed at which a host uses its tasks.
func (f *Frontier) refillSize(h *host) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	size := minWindow + 2*min(h.scheduled.MaxInFlight(), maxWindowTasks)
	if time.Since(h.refilled) < 3*commitInterval {
		size += min(2*h.takenSince, maxWindowTasks/len(f.hosts))
	}
	return size + len(h.taken)
}

// loadOrigin gives the scheduler the stored robots.txt. Its rules count only if they were fetched since this start.
func (f *Frontier) loadOrigin(ctx context.Context, h *host, name string) error {
	if h.origins[name] != nil { // only this goroutine adds to the map
		return nil
	}
	file, err := f.store.RobotsFile(ctx, f.scope.mapping.Served(name))
	if err == nil && f.scope.mapping.FromTwin(name) == "" {
		err = h.scheduled.Remember(file, file.Start == f.run.Starts)
	}
	if err != nil && !errors.Is(err, storage.ErrNotFound) {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	h.origins[strings.Clone(name)] = new(origin)
	return nil
}
