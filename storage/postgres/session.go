package postgres

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/politely/politely/internal/cluster"
	"github.com/politely/politely/internal/queue"
)

// A session is the life of one row in the table writer, as far as this process can vouch for it.
// The writer's leases last as long.
type session struct {
	id       int64
	joined   time.Time // by the database's clock
	deadline atomic.Pointer[time.Time]
	ctx      context.Context // ends, for good, at the deadline
	cancel   context.CancelCauseFunc
	renewer  sync.WaitGroup
}

// startSession adds this writer to the run that choose returns, which must have locked it.
func (w *writer) startSession(ctx context.Context, choose func(pgx.Tx) (runRow, error)) error {
	var (
		s     session
		r     runRow
		asked time.Time
	)
	register := func(tx pgx.Tx) (err error) {
		r, err = choose(tx)
		if err != nil {
			return err
		}
		if err := saveNames(ctx, tx); err != nil {
			return err
		}
		asked = time.Now()
		const insert = "insert into politely.writer (run, starter, expires) values ($1, $2, clock_timestamp() + $3) returning id, joined"
		return tx.QueryRow(ctx, insert, r.number, w.starter, w.store.lease).Scan(&s.id, &s.joined)
	}
	err := w.store.do(ctx, func(db *pgxpool.Pool) error {
		if err := db.SendBatch(ctx, w.saveWaits()).Close(); err != nil {
			return err
		}
		if err := reap(ctx, db); err != nil {
			return err
		}
		return pgx.BeginFunc(ctx, db, register)
	})
	if err != nil {
		return err
	}
	w.adopt(r)
	w.leases = map[string]*lease{}
	w.unsavedWaits = map[key]time.Time{}
	w.merger = queue.Merger{}
	w.allRecorded = false

	s.ctx, s.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	s.extend(asked, w.store.lease)
	s.renewer.Go(func() { s.keepRenewing(w.store) })
	w.session.Store(&s)
	return nil
}

// extend stops short of the row's expiry, so that the last requests end before another writer has their hosts.
func (s *session) extend(asked time.Time, lease time.Duration) {
	s.deadline.Store(new(asked.Add(lease * 2 / 3)))
}

func (s *session) expire() { s.cancel(cluster.ErrLeaseExpired) }

// isValid consults both clocks: the monotonic one stands still while a machine sleeps, and the other can be set back.
func (s *session) isValid() bool {
	now := time.Now()
	deadline := *s.deadline.Load()
	if !now.Before(deadline) || !now.Round(0).Before(deadline.Round(0)) {
		s.expire()
	}
	return s.ctx.Err() == nil
}

func (s *session) keepRenewing(store *Store) {
	alarm := time.AfterFunc(time.Until(*s.deadline.Load()), s.expire)
	defer alarm.Stop()
	ticks := time.Tick(store.lease / 10)
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-ticks:
			s.renew(store, alarm)
		}
	}
}

// renew reports no error, as the next tick tries again.
func (s *session) renew(store *Store, alarm *time.Timer) {
	ctx, cancel := context.WithTimeout(s.ctx, store.lease/5)
	defer cancel()
	asked := time.Now()
	renewed, err := store.renewals.Exec(ctx, "update politely.writer set expires = clock_timestamp() + $2 where id = $1", s.id, store.lease)
	if err != nil {
		return
	}
	if renewed.RowsAffected() == 0 {
		s.expire()
	}
	if s.isValid() {
		s.extend(asked, store.lease)
		alarm.Reset(time.Until(*s.deadline.Load()))
		_ = reap(ctx, store.renewals)
	}
}

// reap frees the leases of the writers that have expired. One that froze within
// a transaction still has its locks, so its connection is ended first.
func reap(ctx context.Context, db *pgxpool.Pool) error {
	expired, err := one(ctx, db, pgx.RowTo[bool], "select exists (select from politely.writer where expires < clock_timestamp())")
	if err != nil || !expired {
		return err
	}
	if _, err := db.Exec(ctx, `select pg_terminate_backend(pid) from pg_stat_activity
		where usename = current_user and datname = current_database()
		and application_name in (select 'politely writer ' || id from politely.writer where expires < clock_timestamp())`); err != nil {
		return err
	}
	// Their leases are kept back for a moment, in case they come back with a pause that they could not store.
	_, err = db.Exec(ctx, `with dead as (
			delete from politely.writer
			where id in (select id from politely.writer where expires < clock_timestamp() for update skip locked) returning id
		) update politely.lease set owner = null, wanted_by = owner, changed = clock_timestamp() where owner in (select id from dead)`)
	return err
}

func (w *writer) saveWaits() *pgx.Batch {
	batch := new(pgx.Batch)
	for host, until := range w.unsavedWaits {
		if wait := time.Until(until); wait > 0 {
			batch.Queue("update politely.lease set not_before = greatest(not_before, clock_timestamp() + $2) where host = $1", host, wait)
		}
	}
	return batch
}

// endSession frees the leases. The hosts pass on at once only if all their requests are on record.
// It reports whether the database was told. If not, the row expires by itself.
func (w *writer) endSession() (told bool) {
	s := w.session.Swap(nil)
	if s == nil {
		return false
	}
	s.expire()
	s.renewer.Wait()
	ctx, cancel := context.WithTimeout(context.Background(), w.store.lease/6)
	defer cancel()
	err := w.store.transact(ctx, func(tx pgx.Tx) error {
		batch := w.saveWaits()
		batch.Queue("update politely.lease set owner = null, changed = clock_timestamp(), unrecorded = $2 where owner = $1",
			s.id, !w.allRecorded)
		batch.Queue("delete from politely.writer where id = $1", s.id)
		return tx.SendBatch(ctx, batch).Close()
	})
	return err == nil
}

// Holds implements [cluster.Member].
func (w *writer) Holds() bool {
	s := w.session.Load()
	return s != nil && s.isValid()
}

// Expired implements [cluster.Member].
func (w *writer) Expired() <-chan struct{} { return w.session.Load().ctx.Done() }
