package storage

import (
	"cmp"
	"slices"
	"time"

	"github.com/zeebo/xxh3"
)

// A Ledger works out what a batch does to a run, so that a store has only to
// read and write. The zero value is ready. It remembers the URLs that it has
// posted, so it must be replaced if their changes could not be written.
type Ledger struct {
	seen    seenCache
	pending map[xxh3.Uint128]*Change
	changes []*Change
	waiting []waitingLink
	hashes  []sighting // of one page's links
}

// A Change is what a batch does to one URL.
type Change struct {
	// Before has no ID if the URL is new.
	Before, After Entry
	// Host has the queue that the URL is in, or joins or leaves.
	Host string
	// Result, if not nil, belongs in After's slot. Before's is then void.
	Result *Result

	hash  xxh3.Uint128
	again bool
}

// Leaves reports whether the URL gives up its place in the queue, which is ordered by depth and ID.
func (c *Change) Leaves() bool { return c.Before.Queued() && !c.staysPut() }

// Joins is the counterpart of [Change.Leaves]. A task that moves does both.
func (c *Change) Joins() bool { return c.After.Queued() && !c.staysPut() }

func (c *Change) staysPut() bool {
	return c.Before.Queued() && c.After.Queued() && c.Before.Depth == c.After.Depth
}

// A waitingLink gets its To once its target has an ID.
type waitingLink struct {
	link   *Link
	target *Change
}

// Post applies a batch to run, sets each link's To, and returns the changes in
// order of ID. It calls read once, to set Before in those of the changes whose URL
// is stored. Each can be found by After's Key, and by its ID if that is not 0.
func (l *Ledger) Post(run *Run, batch *Batch, read func([]*Change) error) ([]*Change, error) {
	if l.pending == nil {
		l.seen, l.pending = newSeenCache(), map[xxh3.Uint128]*Change{}
	}
	defer func() {
		clear(l.pending)
		clear(l.waiting)
		l.changes, l.waiting = nil, l.waiting[:0]
	}()
	for i := range batch.Results {
		l.noteResult(&batch.Results[i], &run.Cursor)
	}
	for i := range batch.Seeds {
		seed := &batch.Seeds[i]
		change := l.change(seed.URL, l.seen.recall(l.seen.hash(indexKey(seed.URL, seed.Role))))
		change.claim(&seed.Offer)
		change.again = change.again || seed.Again
	}
	if err := read(l.changes); err != nil {
		return nil, err
	}
	for _, change := range l.changes {
		change.settle(&run.Counts)
		l.seen.remember(sighting{change.hash, change.After.ID, change.After.Claim})
	}
	for _, w := range l.waiting {
		w.link.To = w.target.After.ID
	}
	run.apply(batch)
	changes := slices.DeleteFunc(l.changes, func(c *Change) bool { return c.Before == c.After })
	slices.SortFunc(changes, func(a, b *Change) int { return cmp.Compare(a.After.ID, b.After.ID) })
	return changes, nil
}

func (l *Ledger) noteResult(result *Result, cursor *Cursor) {
	l.hashes = slices.Grow(l.hashes[:0], len(result.Links))[:len(result.Links)]
	for i := range result.Links {
		l.hashes[i].hash = l.seen.hash(indexKey(result.Links[i].URL, result.Offers[i].Role))
	}
	for i := range l.hashes { // only to fetch the slots from memory: in a tight loop, those waits overlap
		l.hashes[i].id = l.seen.firstSlot(l.hashes[i].hash).id
	}
	for i := range result.Links {
		link, offer, seen := &result.Links[i], &result.Offers[i], l.seen.recall(l.hashes[i].hash)
		if link.To = seen.id; seen.id == 0 || seen.claim.Merge(offer.Claim) != seen.claim {
			change := l.change(link.URL, seen)
			change.claim(offer)
			l.waiting = append(l.waiting, waitingLink{link, change})
		}
	}
	task := &result.Task
	change := l.change(task.URL, sighting{hash: l.seen.hash(indexKey(task.URL, task.Role)), id: task.ID})
	change.claim(&Offer{Claim{Want: task.Want}, task.Host})
	*cursor++
	change.Result, change.After.Slot = result, *cursor
}

// change gathers in After what the batch claims, until settle adds what was stored.
func (l *Ledger) change(url string, seen sighting) *Change {
	change := l.pending[seen.hash]
	if change == nil {
		change = &Change{After: Entry{URL: url}, hash: seen.hash}
		l.pending[seen.hash], l.changes = change, append(l.changes, change)
	}
	change.After.ID = max(change.After.ID, seen.id)
	return change
}

func (c *Change) claim(offer *Offer) {
	if c.After.Claim = c.After.Merge(offer.Claim); offer.Role != RoleNone {
		c.Host = offer.Host
	}
}

func (c *Change) settle(counts *Counts) {
	claimed, after := c.After, &c.After
	if c.Before.ID == 0 {
		after.ID = ID(counts.URLs + 1)
	} else {
		counts.add(&c.Before, -1)
		*after = c.Before
		after.Claim = after.Merge(claimed.Claim)
	}
	if r := c.Result; r != nil {
		after.Serves, after.Outcome, after.Reason, after.Status, after.Slot = r.Serves, r.Page.Outcome, r.Page.Reason, uint16(r.Page.Status), claimed.Slot
	}
	if c.again {
		after.Serves = RoleNone
	}
	counts.add(after, 1)
}

func (r *Run) apply(batch *Batch) {
	for i := range batch.Hosts {
		r.NotBefore = later(r.NotBefore, batch.Hosts[i].NotBefore)
	}
	if batch.Terms != nil {
		r.Terms = *batch.Terms
	}
	if batch.State != "" {
		r.State, r.Note = batch.State, batch.Note
	}
	r.Updated = time.Now().UTC()
}

// NewRun returns a run whose ID sorts after that of the site's last, which may be "", even if the clock has gone back.
func NewRun(site Site, lastID, baseline string) Run {
	now := time.Now().UTC()
	stamp := now
	if lastID != "" {
		stamp = later(now, startOf(lastID).Add(time.Millisecond))
	}
	return Run{ID: stamp.Format(runIDLayout) + "-" + site.Key()[:4], Site: site, State: StateInterrupted, Started: now, Updated: now, Baseline: baseline}
}
