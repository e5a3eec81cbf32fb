package postgres

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/politely/politely/storage"
)

var errNotOpen = errors.New("another process is starting the run")

// Begin implements [storage.Store]. If the site's run has a live writer, it joins that run.
func (s *Store) Begin(ctx context.Context, site storage.Site, fresh bool) (storage.Writer, error) {
	w := &writer{reader: newReader(s), starter: true}
	for {
		err := w.startSession(ctx, func(tx pgx.Tx) (runRow, error) { return s.begin(ctx, tx, site, fresh) })
		if err == nil {
			return w, nil
		}
		if !errors.Is(err, errNotOpen) {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
}

func (s *Store) begin(ctx context.Context, tx pgx.Tx, site storage.Site, fresh bool) (runRow, error) {
	siteKey := site.Key()
	last, earlier, err := s.lockSite(ctx, tx, siteKey)
	if err != nil {
		return runRow{}, err
	}
	if last.State == storage.StateRunning && !fresh {
		if !last.open {
			return runRow{}, errNotOpen
		}
		last.Joined = true
		return last, nil
	}
	run, abandoned := storage.NextRun(site, slices.Values(earlier), fresh)
	if abandoned != nil {
		if err := saveRun(ctx, tx, *abandoned); err != nil {
			return runRow{}, err
		}
	}
	r := runRow{Run: run, number: last.number}
	if run.ID == last.ID {
		_, err = tx.Exec(ctx, "update politely.run set open = false, stop_wanted = false where number = $1", r.number)
	} else {
		r.number, err = one(ctx, tx, pgx.RowTo[int32], `
			insert into politely.run (id, site_key, site, state, open, stop_wanted, progress, started, updated)
			values ($1, $2, $3, $4, false, false, '{}', $5, $5) returning number`, r.ID, siteKey, site, r.State, r.Started)
	}
	if err != nil {
		return runRow{}, err
	}
	return r, saveRun(ctx, tx, r.Run)
}

// lockSiteKey keeps any run of the site from beginning until the transaction ends.
func lockSiteKey(ctx context.Context, tx pgx.Tx, siteKey string) error {
	_, err := tx.Exec(ctx, "select pg_advisory_xact_lock(hashtextextended('politely: site ' || $1, 0))", siteKey)
	return err
}

// lockSite locks the site and its last run, which is zero if there is none. It
// lists the runs newest first; only the first has its Site.
func (s *Store) lockSite(ctx context.Context, tx pgx.Tx, siteKey string) (last runRow, runs []storage.Run, err error) {
	const newestFirst = `where site_key = $1 order by id collate "C" desc`
	if err := lockSiteKey(ctx, tx, siteKey); err != nil {
		return last, nil, err
	}
	ids, err := collect(ctx, tx, pgx.RowTo[string], "select id from politely.run "+newestFirst+" limit 1 for no key update", siteKey)
	if err != nil || len(ids) == 0 {
		return last, nil, err
	}
	last, err = s.findRun(ctx, tx, ids[0])
	if err != nil {
		return last, nil, err
	}
	older, err := collect(ctx, tx, scanRun, selectRunWithoutSite+newestFirst+" offset 1", siteKey)
	return last, append([]storage.Run{last.Run}, runsOf(older)...), err
}

// Join implements [storage.SharedStore]. It returns [storage.ErrEnded] if the run is not under way.
func (s *Store) Join(ctx context.Context, runID string) (storage.Writer, error) {
	w := &writer{reader: newReader(s)}
	w.ID = runID
	if err := w.Rejoin(ctx); err != nil {
		return nil, err
	}
	return w, nil
}

// Rejoin implements [cluster.Member].
func (w *writer) Rejoin(ctx context.Context) error {
	w.endSession()
	return w.startSession(ctx, func(tx pgx.Tx) (runRow, error) {
		if _, err := tx.Exec(ctx, "select from politely.run where id = $1 for no key update", w.ID); err != nil {
			return runRow{}, err
		}
		r, err := w.store.findRun(ctx, tx, w.ID)
		if err != nil {
			return r, err
		}
		r.Joined = r.open
		r.Crashed = false
		if !w.mayJoin(&r) {
			w.adopt(r)
			return r, storage.ErrEnded
		}
		r.State = storage.StateRunning
		return r, nil
	})
}

func (w *writer) mayJoin(r *runRow) bool {
	// After another start the config may differ.
	restarted := w.Starts != 0 && r.Starts != w.Starts
	// A starter whose session expired before it had set the config must still do so.
	return r.live && !restarted && (r.open || w.starter)
}
