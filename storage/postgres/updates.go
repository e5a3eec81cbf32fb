package postgres

import (
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/politely/politely/internal/queue"
)

// read sets Before in the updates whose URL is stored.
func (c *commit) read(all []*queue.Update) error {
	var (
		updates []*queue.Update
		keys    []key
		refs    []int64 // 0 if unknown
	)
	for _, update := range all {
		var k key
		var ref int64
		if id := update.After.ID; id != 0 {
			ref = c.ref(id)
		} else {
			k = c.urlKey(update.After.Key())
		}
		if ref != 0 || !c.knowsAllURLs || !c.stored.lacks(k) {
			updates = append(updates, update)
			keys = append(keys, k)
			refs = append(refs, ref)
		}
	}
	if len(updates) == 0 {
		return nil
	}
	_, err := collect(c.ctx, c.tx, func(from pgx.CollectableRow) (n int, err error) {
		e, rest, err := scanEntry(from)
		if err == nil {
			n = int(integerIn(rest[0]))
			updates[n-1].Before = e
		}
		return n, err
	}, "select "+entryColumns+`, n from unnest($1::uuid[], $2::int8[]) with ordinality as k (wanted, known, n)
		join politely.url u on u.ref = coalesce(nullif(k.known, 0), (select ref from politely.url where key = k.wanted))`, inBinary, keys, refs)
	return err
}

func (c *commit) insertRows(updates []*queue.Update) error {
	if err := c.copyInto("url", "ref, key, url, "+stateColumns, queue.Select(updates, (*queue.Update).IsNew), c.urlRow); err != nil {
		return err
	}
	if err := c.copyInto("queue", "host, rank, ref", queue.Select(updates, (*queue.Update).Joins), c.queueRow); err != nil {
		return err
	}
	return c.copyInto("result", resultColumns, queue.Select(updates, (*queue.Update).HasResult), c.resultRow)
}

func (c *commit) copyInto(table, columns string, updates []*queue.Update, rowOf func(*queue.Update) []any) error {
	if len(updates) == 0 {
		return nil
	}
	rows := pgx.CopyFromSlice(len(updates), func(i int) ([]any, error) { return rowOf(updates[i]), nil })
	_, err := c.tx.CopyFrom(c.ctx, pgx.Identifier{"politely", table}, strings.Split(columns, ", "), rows)
	return err
}

func (c *commit) urlRow(update *queue.Update) []any {
	e := &update.After
	k := c.urlKey(e.Key())
	c.stored.add(k)
	return append([]any{c.ref(e.ID), k, e.URL}, stateOf(e)...)
}

func (c *commit) queueRow(update *queue.Update) []any {
	e := &update.After
	return []any{c.key(e.Host()), int64(e.Rank()), c.ref(e.ID)}
}

// updateEntries also deletes the results that new ones replace.
func (c *commit) updateEntries(updates []*queue.Update) {
	var refs, replaced []int64
	columns := make([][]any, len(stateOf(new(queue.Entry))))
	for _, update := range updates {
		if update.IsNew() {
			continue
		}
		refs = append(refs, c.ref(update.Before.ID))
		for i, value := range stateOf(&update.After) {
			columns[i] = append(columns[i], value)
		}
		if update.After.URL != update.Before.URL {
			c.sql.Queue("update politely.url set url = $2 where ref = $1", c.ref(update.Before.ID), update.After.URL)
		}
		if update.HasResult() && update.Before.Slot != 0 {
			replaced = append(replaced, c.slotRef(update.Before.Slot))
		}
	}
	if len(refs) == 0 {
		return
	}
	args := []any{refs}
	for _, column := range columns {
		args = append(args, column)
	}
	newValues := "b." + strings.ReplaceAll(stateColumns, ", ", ", b.")
	c.sql.Queue("update politely.url u set ("+stateColumns+") = ("+newValues+") "+
		"from unnest($1::int8[], "+stateArrays+") as b (ref, "+stateColumns+") where u.ref = b.ref", args...)
	c.sql.Queue("delete from politely.result where ref = any($1)", replaced)
}

func (c *commit) dequeue(updates []*queue.Update) {
	var (
		hosts       []key
		ranks, refs []int64
	)
	for _, update := range queue.Select(updates, (*queue.Update).Leaves) {
		hosts = append(hosts, c.key(update.Before.Host()))
		ranks = append(ranks, int64(update.Before.Rank()))
		refs = append(refs, c.ref(update.Before.ID))
	}
	c.sql.Queue(`delete from politely.queue q using unnest($1::uuid[], $2::int8[], $3::int8[]) as b (host, rank, ref)
		where (q.host, q.rank, q.ref) = (b.host, b.rank, b.ref)`, hosts, ranks, refs)
}

// countQueues keeps each host's count of tasks, and marks the grown hosts of other writers, so that they hear of it.
func (c *commit) countQueues(updates []*queue.Update, grown []string) {
	deltas := map[string]int32{}
	marks := map[string]int32{}
	for _, host := range grown {
		deltas[host] = 0
		if c.leases[host] == nil {
			marks[host] = 1
		}
	}
	for _, update := range updates {
		if update.Leaves() {
			deltas[update.After.Host()]--
		}
		if update.Joins() {
			deltas[update.After.Host()]++
		}
	}
	var (
		keys          []key
		names         []string
		added, marked []int32
	)
	for name, delta := range deltas {
		keys = append(keys, c.hostKey(name))
		names = append(names, name)
		added = append(added, delta)
		marked = append(marked, marks[name])
	}
	c.sql.Queue(`insert into politely.host as h (run, key, name, queued, grown)
		select $1, * from unnest($2::uuid[], $3::text[], $4::int4[], $5::int4[])
		on conflict (key, run) do update set queued = h.queued + excluded.queued, grown = h.grown + excluded.grown`,
		c.number, keys, names, added, marked)
}
