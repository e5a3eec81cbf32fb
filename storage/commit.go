package storage

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/zeebo/xxh3"
	"go.etcd.io/bbolt"
)

// A commit applies one batch within one transaction. Changes to entries are
// gathered first and written in key order, which bbolt needs to be fast.
type commit struct {
	buckets
	run    Run
	seen   *seenCache
	values []byte // bbolt refers to these until the transaction ends

	sightings []sighting // of one page's links

	changed map[ID]*change
	added   map[string]ID // by index key
	grown   map[string]struct{}
}

type change struct {
	before *entry // nil for a new URL
	after  entry
	host   string
}

// Commit finishes even if ctx is cancelled: that is when a crawl saves its last work.
func (w *runWriter) Commit(_ context.Context, batch *Batch) ([]string, error) {
	c := commit{
		run: w.run, seen: &w.seen, values: w.values[:0],
		changed: map[ID]*change{}, added: map[string]ID{}, grown: map[string]struct{}{},
	}
	err := w.update(func(tx *bbolt.Tx) error {
		c.buckets = bucketsOf(tx)
		c.pages.FillPercent, c.links.FillPercent, c.entries.FillPercent, c.queue.FillPercent = 1, 1, 0.9, 0.9
		if err := c.writeURLs(batch); err != nil {
			return err
		}
		return c.writeRun(tx, batch)
	})
	if err != nil {
		w.seen = newSeenCache() // it knows of URLs that were not stored
		return nil, err
	}
	w.run, w.values = c.run, c.values
	return slices.Sorted(maps.Keys(c.grown)), nil
}

func (c *commit) writeURLs(batch *Batch) error {
	for i := range batch.Results {
		if err := c.store(&batch.Results[i]); err != nil {
			return err
		}
	}
	for _, seed := range batch.Seeds {
		if err := c.sow(seed); err != nil {
			return err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.added)) {
		if err := c.index.Put([]byte(key), numberKey(c.added[key])); err != nil {
			return err
		}
	}
	return c.writeChanges()
}

func (c *commit) sow(seed Seed) error {
	id, err := c.claim(seed.URL, c.seen.hash(indexKey(seed.URL, seed.Role)), &seed.Offer)
	if err != nil || !seed.Again {
		return err
	}
	changed, err := c.change(id)
	if err == nil {
		changed.after.serves, changed.host = RoleNone, seed.Host
	}
	return err
}

// claimLinks sets each link's To.
func (c *commit) claimLinks(result *Result) (err error) {
	c.sightings = slices.Grow(c.sightings[:0], len(result.Links))[:len(result.Links)]
	for i := range result.Links {
		c.sightings[i].hash = c.seen.hash(indexKey(result.Links[i].URL, result.Offers[i].Role))
	}
	for i := range c.sightings { // only to fetch the slots from memory: in a tight loop, those waits overlap
		c.sightings[i].id = c.seen.firstSlot(c.sightings[i].hash).id
	}
	for i := range result.Links {
		link := &result.Links[i]
		if link.To, err = c.claim(link.URL, c.sightings[i].hash, &result.Offers[i]); err != nil {
			return err
		}
	}
	return nil
}

func (c *commit) store(result *Result) error {
	if err := c.claimLinks(result); err != nil {
		return err
	}
	changed, err := c.change(result.Task.ID)
	if err != nil {
		return err
	}
	e, page := &changed.after, &result.Page
	changed.host = result.Task.Host
	e.serves, e.outcome, e.reason, e.status = result.Serves, page.Outcome, page.Reason, uint16(page.Status)
	if e.slot != 0 {
		err = errors.Join(c.pages.Delete(numberKey(e.slot)), c.links.Delete(numberKey(e.slot)))
	}
	slot, numbered := c.pages.NextSequence()
	e.slot = uint32(slot)
	return errors.Join(err, numbered,
		c.put(c.pages, numberKey(e.slot), func(to *codec) { number(to, &e.id); page.code(to) }),
		c.put(c.links, numberKey(e.slot), func(to *codec) { to.data = appendLinks(to.data, result.Links) }),
	)
}

func (c *commit) put(bucket table, key []byte, code func(*codec)) error {
	// Appending to a full buffer would copy all the values so far, which stay in use where they are.
	const room = 256 << 10
	if cap(c.values)-len(c.values) < room {
		c.values = make([]byte, 0, max(2*cap(c.values), 4*room))
	}
	start, encoder := len(c.values), codec{data: c.values}
	code(&encoder)
	c.values = seal(encoder.data, start)
	return bucket.Put(key, c.values[start:])
}

// claim merges an offer into a URL's entry, which it creates if need be.
func (c *commit) claim(url string, hash xxh3.Uint128, offer *Offer) (ID, error) {
	seen := c.seen.recall(hash)
	if seen.id != 0 && seen.claim.Merge(offer.Claim) == seen.claim {
		return seen.id, nil
	}
	if seen.id == 0 {
		seen.id = c.identify(indexKey(url, offer.Role), url, offer.Claim)
	}
	changed, err := c.change(seen.id)
	if err != nil {
		return 0, err
	}
	changed.after.Claim = changed.after.Merge(offer.Claim)
	if offer.Role != RoleNone {
		changed.host = offer.Host
	}
	c.seen.remember(sighting{hash, seen.id, changed.after.Claim})
	return seen.id, nil
}

func (c *commit) identify(key, url string, claim Claim) ID {
	if id, ok := c.added[key]; ok {
		return id
	}
	if value := c.index.Get([]byte(key)); value != nil {
		return idOf(value)
	}
	id := ID(c.run.Counts.URLs + len(c.added) + 1)
	c.added[key], c.changed[id] = id, &change{after: entry{id: id, url: url, Claim: claim}}
	return id
}

func (c *commit) change(id ID) (*change, error) {
	if changed, ok := c.changed[id]; ok {
		return changed, nil
	}
	before, err := c.entry(id)
	if err != nil {
		return nil, err
	}
	c.changed[id] = &change{before: &before, after: before}
	return c.changed[id], nil
}

// writeChanges writes the entries, and keeps the queue and the counts in step with them.
func (c *commit) writeChanges() error {
	var enqueued [][]byte
	for _, id := range slices.Sorted(maps.Keys(c.changed)) {
		before, after, host := c.changed[id].before, &c.changed[id].after, c.changed[id].host
		if before != nil && *before == *after {
			continue
		}
		if before != nil {
			c.run.Counts.add(before, -1)
		}
		c.run.Counts.add(after, 1)
		if err := c.put(c.entries, numberKey(id), after.code); err != nil {
			return err
		}
		wasQueued := before != nil && before.queued()
		if after.queued() && host != "" {
			c.grown[host] = struct{}{}
		}
		if wasQueued && after.queued() && before.Want == after.Want {
			continue
		}
		if wasQueued {
			if err := c.queue.Delete(queueKey(host, before.Depth, id)); err != nil {
				return err
			}
		}
		if after.queued() {
			enqueued = append(enqueued, queueKey(host, after.Depth, id))
		}
	}
	slices.SortFunc(enqueued, bytes.Compare)
	for _, key := range enqueued {
		if err := c.queue.Put(key, []byte{}); err != nil {
			return err
		}
	}
	return nil
}

func (c *commit) writeRun(tx *bbolt.Tx, batch *Batch) error {
	for i := range batch.Hosts {
		host := &batch.Hosts[i]
		c.run.NotBefore = later(c.run.NotBefore, host.NotBefore)
		if err := putJSON(tx.Bucket([]byte(hostsBucket)), host.Name, host); err != nil {
			return err
		}
	}
	for i := range batch.Robots {
		if err := putJSON(tx.Bucket([]byte(robotsBucket)), batch.Robots[i].Origin, &batch.Robots[i]); err != nil {
			return err
		}
	}
	if batch.Terms != nil {
		c.run.Terms = *batch.Terms
	}
	if batch.State != "" {
		c.run.State, c.run.Note = batch.State, batch.Note
	}
	c.run.Updated = time.Now().UTC()
	return putJSON(tx.Bucket([]byte(metaBucket)), runKey, &c.run)
}
