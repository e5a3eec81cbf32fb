package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/politely/politely/internal/cluster"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/storage"
)

// A commit writes one batch within one transaction, in a fixed number of statements.
type commit struct {
	*writer
	ctx       context.Context
	tx        pgx.Tx
	sessionID int64
	batch     *storage.Batch
	sql       pgx.Batch // statements that are sent together at the end

	knowsAllURLs bool // the writer's filter has every URL of the run
}

// Commit goes on even if ctx is cancelled, and through an outage until the leases expire.
// Should an outage hide that it succeeded, its results are stored twice, which only moves their slots.
func (w *writer) Commit(ctx context.Context, batch *storage.Batch) (grown []string, err error) {
	var r runRow
	isRetry := false
	knowsAllURLs := false
	err = w.transact(context.WithoutCancel(ctx), func(ctx context.Context, tx pgx.Tx, sessionID int64) (err error) {
		if isRetry { // the merger knows of changes that may not have been written
			w.merger = queue.Merger{}
		}
		isRetry = true
		c := commit{writer: w, ctx: ctx, tx: tx, sessionID: sessionID, batch: batch}
		r, grown, err = c.run()
		knowsAllURLs = c.knowsAllURLs
		return err
	})
	if err != nil {
		w.merger = queue.Merger{}
		for i := range batch.Hosts {
			w.unsavedWaits[w.hostKey(batch.Hosts[i].Name)] = batch.Hosts[i].NotBefore
		}
		return nil, err
	}
	if knowsAllURLs {
		w.stored.urls = r.Counts.URLs
	}
	r.Starts = w.Starts // Heartbeat tells of another start
	if batch.State == storage.StateInterrupted && !r.State.Finished() {
		r.State = storage.StateInterrupted // for this writer, even if others go on
	}
	w.adopt(r)
	w.allRecorded = batch.State != "" && batch.State != storage.StateRunning
	return grown, nil
}

func (c *commit) run() (r runRow, grown []string, err error) {
	if err := c.fence(); err != nil {
		return r, nil, err
	}
	r, err = c.lockRun(c.ctx, c.tx)
	if err != nil || r.State.Finished() {
		return r, nil, err
	}
	before := r
	c.knowsAllURLs = c.stored.urls == r.Counts.URLs
	changes, err := c.batch.Apply(&r.Run, &c.merger, c.read)
	if err != nil {
		return r, nil, err
	}
	c.updateState(&r, &before)
	if err := c.insertRows(changes); err != nil {
		return r, nil, err
	}
	grown = queue.GrownHosts(changes)
	c.updateEntries(changes)
	c.dequeue(changes)
	c.countQueues(changes, grown)
	c.saveHosts()
	c.saveBodies()
	if err := c.tx.SendBatch(c.ctx, &c.sql).Close(); err != nil {
		return r, nil, err
	}
	return r, grown, saveRun(c.ctx, c.tx, r.Run)
}

// fence makes sure that every host in the batch is still this writer's, under
// the same epoch, and stores the waits that a new owner must keep.
func (c *commit) fence() error {
	records := map[string]*storage.Host{} // nil for a host that only has results
	for i := range c.batch.Results {
		records[c.batch.Results[i].Task.Host()] = nil
	}
	for i := range c.batch.Hosts {
		records[c.batch.Hosts[i].Name] = &c.batch.Hosts[i]
	}
	var (
		hosts       []key
		epochs      []int64
		waits, gaps []*time.Duration
	)
	for name, record := range records {
		lease := c.leases[name]
		if lease == nil {
			return cluster.ErrLeaseExpired
		}
		var wait, gap *time.Duration
		if record != nil {
			wait = new(max(time.Until(record.NotBefore), 0) + time.Microsecond) // the column is coarser
			gap = &record.Gap
		}
		hosts = append(hosts, c.hostKey(name))
		epochs = append(epochs, lease.epoch)
		waits = append(waits, wait)
		gaps = append(gaps, gap)
	}
	// "+ 0" makes the planner use the index on host.
	fenced, err := c.tx.Exec(c.ctx, `
		update politely.lease l set not_before = coalesce(clock_timestamp() + b.wait, not_before), gap = coalesce(b.gap, l.gap)
		from unnest($2::uuid[], $3::bigint[], $4::interval[], $5::interval[]) as b (host, epoch, wait, gap)
		where l.host = b.host and l.epoch = b.epoch and l.owner + 0 = $1`, c.sessionID, hosts, epochs, waits, gaps)
	if err == nil && int(fenced.RowsAffected()) != len(records) {
		return cluster.ErrLeaseExpired
	}
	return err
}

// updateState sees that a writer that merely leaves does not stop the others. Once no starter is left, the run stops.
func (c *commit) updateState(r, before *runRow) {
	interrupted := c.batch.State == storage.StateInterrupted
	leaves := interrupted && c.batch.Cause == runstate.NoCause
	if leaves || c.batch.State == "" {
		r.State = before.storedState()
		r.Cause = before.Cause
		r.Note = before.Note
	}
	if leaves && c.starter {
		// A starter that has missed two renewals is taken for dead.
		c.sql.Queue(`update politely.run set stop_wanted = true where number = $1 and not exists (
			select from politely.writer where run = $1 and id <> $2 and starter and expires > clock_timestamp() + $3)`,
			c.number, c.sessionID, c.store.lease*3/4)
	}
	if c.batch.Config != nil {
		c.sql.Queue("update politely.run set open = true where number = $1", c.number)
	}
	if interrupted {
		c.sql.Queue("update politely.writer set starter = false where id = $1", c.sessionID)
	}
}

// storedState is that of an unfinished run. Only a run that stopped for a cause is stored as interrupted.
func (r *runRow) storedState() storage.State {
	if !r.live && r.Cause != runstate.NoCause {
		return storage.StateInterrupted
	}
	return storage.StateRunning
}

func (c *commit) saveHosts() {
	for i := range c.batch.Hosts {
		host := &c.batch.Hosts[i]
		c.sql.Queue(`insert into politely.host (run, key, name, record) values ($1, $2, $3, $4)
			on conflict (key, run) do update set record = excluded.record`, c.number, c.hostKey(host.Name), host.Name, host)
	}
	for i := range c.batch.Robots {
		file := &c.batch.Robots[i]
		c.sql.Queue(`insert into politely.robots values ($1, $2, $3, clock_timestamp(), $4)
			on conflict (key) do update set saved = excluded.saved, record = excluded.record`,
			c.key(file.Origin), c.number, file.Origin, file)
	}
}
