package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/storage"
)

// A runRow is a run as the view run_status has it.
type runRow struct {
	storage.Run
	number int32
	open   bool // its config is set, so others may join
	live   bool // it is stored as running, and nobody has stopped it
}

const (
	runColumns = "number, open, live, writers, state, progress"
	noteColumn = "(select note from politely.audit_note where run = number)"
	selectRun  = "select " + runColumns + ", site, " + noteColumn + " from politely.run_status "
	// The site can be large, and never changes.
	selectRunWithoutSite = "select " + runColumns + ", null::json, " + noteColumn + " from politely.run_status "
)

func scanRun(from pgx.CollectableRow) (r runRow, err error) {
	var (
		writers  int
		state    storage.State
		site     *storage.Site
		findings *runstate.FindingCounts
	)
	if err := from.Scan(&r.number, &r.open, &r.live, &writers, &state, &r.Run, &site, &findings); err != nil {
		return r, err
	}
	r.State = state
	r.Findings = findings
	r.InferCause(string(state), r.Note)
	if site != nil {
		r.Site = *site
	}
	if state == storage.StateRunning && (!r.live || writers == 0) {
		r.State = storage.StateInterrupted
		r.Crashed = r.live
	}
	return r, nil
}

func (s *Store) findRun(ctx context.Context, db querier, id string) (runRow, error) {
	r, err := one(ctx, db, scanRun, selectRun+"where id = $1", storable(id))
	if errors.Is(err, storage.ErrNotFound) {
		err = fmt.Errorf("run %q %w in %s", id, err, s)
	}
	return r, err
}

func saveRun(ctx context.Context, tx pgx.Tx, run storage.Run) error {
	run.Site = storage.Site{} // it has a column of its own, which is written once
	_, err := tx.Exec(ctx, "update politely.run set state = $2, progress = $3, updated = $4 where id = $1",
		run.ID, run.State, &run, run.Updated)
	return err
}

func runsOf(rows []runRow) []storage.Run {
	runs := make([]storage.Run, len(rows))
	for i := range rows {
		runs[i] = rows[i].Run
	}
	return runs
}

func (s *Store) selectRuns(ctx context.Context, condition string) ([]storage.Run, error) {
	var rows []runRow
	err := s.do(ctx, func(db *pgxpool.Pool) (err error) {
		rows, err = collect(ctx, db, scanRun, selectRun+condition+` order by id collate "C"`)
		return err
	})
	return runsOf(rows), err
}

// Runs implements [storage.Store].
func (s *Store) Runs(ctx context.Context) ([]storage.Run, error) { return s.selectRuns(ctx, "") }

// Joinable implements [storage.SharedStore].
func (s *Store) Joinable(ctx context.Context) ([]storage.Run, error) {
	return s.selectRuns(ctx, "where state = 'running' and open and live")
}

// Delete implements [storage.Store].
func (s *Store) Delete(ctx context.Context, runID string) error {
	var siteKey string
	err := s.transact(ctx, func(tx pgx.Tx) error {
		r, err := s.findRun(ctx, tx, runID)
		if err != nil {
			return err
		}
		siteKey = r.Site.Key()
		names, err := collect(ctx, tx, pgx.RowTo[string], "select name from politely.host where run = $1 and queued > 0", r.number)
		if err != nil {
			return err
		}
		var batch pgx.Batch
		batch.Queue("delete from politely.run where number = $1", r.number)
		for _, name := range names {
			batch.Queue("delete from politely.queue where host = $1", r.key(name))
		}
		batch.Queue("delete from politely.url where ref between $1 and $2", r.ref(0), r.ref(lastID))
		batch.Queue("delete from politely.result where ref between $1 and $2", r.ref(0), r.ref(lastID))
		batch.Queue(sweepPaces)
		batch.Queue(`delete from politely.lease where host in (
			select host from politely.lease
			where owner is null and not unrecorded and wanted_by is null and not_before < now() for update skip locked)`)
		return tx.SendBatch(ctx, &batch).Close()
	})
	if err != nil {
		return err
	}
	return s.sweepBodies(ctx, siteKey)
}
