package queue

import (
	"cmp"
	"slices"

	"github.com/zeebo/xxh3"
)

const maxSpareUpdates = 32 << 10

// A Merger gathers all that one batch says about URLs, and merges it with what
// is stored, so that a store has only to read and write entries.
//
// The zero value is ready. It remembers the URLs of earlier batches, so it must
// be replaced if their updates could not be written.
type Merger struct {
	seen    seenCache
	pending map[xxh3.Uint128]*Update
	updates []*Update
	links   []pendingLink
	hashes  []seenURL // of one page's links
	spare   []*Update // those of the last batch, for reuse
}

// A pendingLink learns its target's ID in Merge.
type pendingLink struct {
	to     *ID
	target *Update
}

// Begin starts a batch.
func (m *Merger) Begin() {
	if m.pending == nil {
		m.seen = newSeenCache()
		m.pending = map[xxh3.Uint128]*Update{}
	}
}

// Enqueue notes a URL that comes from no page.
func (m *Merger) Enqueue(task *Task) { m.mention(task) }

// Requeue is like Enqueue, but queues the URL even if it has a result.
func (m *Merger) Requeue(task *Task) {
	update := m.mention(task)
	update.After.URL = task.URL
	update.requeue = true
}

// Complete notes the result with the given index in the batch.
func (m *Merger) Complete(task *Task, completion Completion, index int) {
	update := m.mention(task)
	if update.HasResult() && task.ID != 0 && update.After.ID != task.ID { // a run of release 0.1.0 can have queued two spellings
		update = &Update{After: Entry{Task: *task}, hash: update.hash}
		m.updates = append(m.updates, update)
	}
	update.After.ID = cmp.Or(task.ID, update.After.ID)
	update.After.URL = task.URL
	update.After.Completion = completion
	update.Result = index
}

// Link notes a page's links. link returns the URL of one, and where to put that URL's ID.
func (m *Merger) Link(candidates []Candidate, link func(i int) (url string, to *ID)) {
	m.hashes = slices.Grow(m.hashes[:0], len(candidates))[:len(candidates)]
	for i := range candidates {
		url, _ := link(i)
		m.hashes[i].hash = m.seen.hash(Key(url, candidates[i].Role))
	}
	// This loop only fetches the slots from memory. With nothing between them, those waits overlap.
	for i := range m.hashes {
		m.hashes[i].id = m.seen.firstSlot(m.hashes[i].hash).id
	}
	for i, candidate := range candidates {
		url, to := link(i)
		seen := m.seen.recall(m.hashes[i].hash)
		*to = seen.id
		if seen.id == 0 || seen.candidate.Merge(candidate) != seen.candidate {
			m.links = append(m.links, pendingLink{to, m.update(url, candidate, seen)})
		}
	}
}

func (m *Merger) mention(task *Task) *Update {
	return m.update(task.URL, task.Candidate, m.seen.recall(m.seen.hash(task.Key())))
}

// update gathers in After what the batch says, until Merge adds what was stored.
func (m *Merger) update(url string, candidate Candidate, seen seenURL) *Update {
	update := m.pending[seen.hash]
	if update == nil {
		update = m.newUpdate()
		*update = Update{Result: NoResult, hash: seen.hash}
		update.After.URL = url
		m.pending[seen.hash] = update
		m.updates = append(m.updates, update)
	}
	update.After.ID = cmp.Or(update.After.ID, seen.id)
	update.After.Candidate = update.After.Merge(candidate)
	return update
}

func (m *Merger) newUpdate() *Update {
	if len(m.spare) == 0 {
		return new(Update)
	}
	update := m.spare[len(m.spare)-1]
	m.spare = m.spare[:len(m.spare)-1]
	return update
}

// Merge ends the batch, numbers new URLs from lastID on, and returns the updates
// in order of ID, which are valid until the next batch begins.
// It calls read once, to set Before in those of the updates whose
// URL is stored. Each is found by After's ID or, if that is 0, by its Key.
func (m *Merger) Merge(lastID ID, read func([]*Update) error) ([]*Update, error) {
	defer m.endBatch()
	if err := read(m.updates); err != nil {
		return nil, err
	}
	var changed, added []*Update
	for _, update := range m.updates {
		update.mergeWithStored()
		if update.IsNew() {
			lastID++
			update.After.ID = lastID
			added = append(added, update)
		} else if update.Before != update.After {
			changed = append(changed, update)
		}
		// Most URLs that are not wanted, such as those of other sites, are never mentioned again.
		if !update.IsNew() || update.After.Role != RoleNone {
			m.seen.remember(seenURL{update.hash, update.After.ID, update.After.Candidate})
		}
	}
	for _, link := range m.links {
		*link.to = link.target.After.ID
	}
	slices.SortFunc(changed, func(a, b *Update) int { return cmp.Compare(a.After.ID, b.After.ID) })
	return append(changed, added...), nil
}

func (m *Merger) endBatch() {
	clear(m.pending)
	clear(m.links)
	m.spare = append(m.spare, m.updates[:min(len(m.updates), maxSpareUpdates-len(m.spare))]...)
	clear(m.updates)
	m.updates = m.updates[:0]
	m.links = m.links[:0]
}

func (u *Update) mergeWithStored() {
	if !u.IsNew() {
		u.After.ID = u.Before.ID
		u.After.Candidate = u.Before.Merge(u.After.Candidate)
	}
	if onlyMentioned := !u.HasResult() && !u.requeue; onlyMentioned && !u.IsNew() {
		u.After.URL = u.Before.URL // the first spelling stands until the site redirects to another
	}
	if !u.HasResult() {
		u.After.Completion = u.Before.Completion
	}
	linkedAfterAll := u.Before.Unlinked > 0 && u.After.Unlinked == 0
	if u.requeue || linkedAfterAll {
		u.After.Serves = RoleNone
	}
}
