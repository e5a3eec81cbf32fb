package postgres

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/politely/politely/internal/bodypack"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

// uuids gives IDs in the type that the driver takes without reflection.
func uuids(ids []facts.BodyID) []key {
	keys := make([]key, len(ids))
	for i, id := range ids {
		keys[i] = id
	}
	return keys
}

// Bodies does not use the snapshot, which is for one goroutine. A body never changes.
func (r *reader) Bodies(ctx context.Context, ids []facts.BodyID) ([]storage.Body, error) {
	var found [][]byte
	err := r.store.do(ctx, func(db *pgxpool.Pool) (err error) {
		found, err = collect(ctx, db, pgx.RowTo[[]byte], `select (select data from politely.body where site_key = $1 and id = wanted)
			from unnest($2::uuid[]) with ordinality as k (wanted, n) order by n`, r.siteKey, uuids(ids))
		return err
	})
	if err != nil {
		return nil, err
	}
	bodies := make([]storage.Body, len(ids))
	for i, id := range ids {
		bodies[i] = storage.Body{ID: id, Data: found[i]}
		if !bodies[i].IsSound() {
			return nil, r.explainLost(ctx, bodies[i])
		}
	}
	return bodies, nil
}

func (r *reader) explainLost(ctx context.Context, body storage.Body) error {
	var hasRun bool
	err := r.store.do(ctx, func(db *pgxpool.Pool) (err error) {
		hasRun, err = one(ctx, db, pgx.RowTo[bool], "select exists (select from politely.run where number = $1)", r.number)
		return err
	})
	switch {
	case err != nil:
		return err
	case !hasRun:
		return fmt.Errorf("the run was deleted from %s while it was being read", r.store)
	case body.Data == nil:
		return fmt.Errorf("%s is %w", r.store, storage.BodyError(body.ID, bodypack.ErrMissing))
	default:
		return fmt.Errorf("%s is %w", r.store, storage.BodyError(body.ID, bodypack.ErrChecksum))
	}
}

// saveBodies stores the bodies in the transaction of the records that refer to them.
func (c *commit) saveBodies() {
	used := c.batch.BodiesUsed()
	if len(used) == 0 {
		return
	}
	c.sql.Queue("insert into politely.body_use values ($1, $2, $3)", c.siteKey, c.number, uuids(used))

	var bodies []storage.Body
	for i := range c.batch.Results {
		bodies = append(bodies, c.batch.Results[i].Bodies...)
	}
	const bodiesPerStatement = 32 // a message may have 1 GB
	for some := range slices.Chunk(bodies, bodiesPerStatement) {
		ids := make([]key, len(some))
		data := make([][]byte, len(some))
		for i, body := range some {
			ids[i] = body.ID
			data[i] = body.Data
		}
		// The update mends a copy that is damaged.
		c.sql.Queue(`insert into politely.body as b select distinct on (id) $1, id, data from unnest($2::uuid[], $3::bytea[]) as n (id, data)
			on conflict (site_key, id) do update set data = excluded.data where b.data <> excluded.data`, c.siteKey, ids, data)
	}
}

const deletedRunsUses = "from politely.body_use u where site_key = $1 and not exists (select from politely.run where number = u.run)"

// sweepBodies frees the bodies that only deleted runs have used. While the site
// is being crawled it leaves that to the last writer, which may be about to refer to any of them.
func (s *Store) sweepBodies(ctx context.Context, siteKey string) error {
	freed := false
	err := s.transact(ctx, func(tx pgx.Tx) error {
		if err := lockSiteKey(ctx, tx, siteKey); err != nil {
			return err
		}
		isDue, err := one(ctx, tx, pgx.RowTo[bool], "select exists (select "+deletedRunsUses+`)
			and not exists (select from politely.run_status where site_key = $1 and (live or writers > 0))`, siteKey)
		if err != nil || !isDue {
			return err
		}
		var batch pgx.Batch
		batch.Queue("delete "+deletedRunsUses, siteKey)
		// A set operation is hashed or sorted, whatever the planner guesses about the sizes.
		batch.Queue(`delete from politely.body where site_key = $1 and id = any(array(
			select id from politely.body where site_key = $1
			except select unnest(ids) from politely.body_use where site_key = $1))`, siteKey)
		freed = true
		return tx.SendBatch(ctx, &batch).Close()
	})
	if err != nil || !freed {
		return err
	}
	// Autovacuum would wait for a fifth of the table to be dead.
	return s.do(ctx, func(db *pgxpool.Pool) error {
		_, err := db.Exec(ctx, "vacuum (skip_locked) politely.body, politely.body_use")
		return err
	})
}
