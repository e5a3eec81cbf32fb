package postgres

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
)

const (
	recordsPerQuery = 500
	linksPerQuery   = 20_000
	maxCachedURLs   = 128 << 10
)

// A reader asks for many rows at once where its callers ask for one after another.
type reader struct {
	store *Store
	runRow
	siteKey string
	// snapshot is set for a run that may change while it is read. Its connection is its own.
	snapshot pgx.Tx

	records   readAhead[string, storage.Record] // by key
	links     readAhead[queue.ID, *linkColumns]
	lastLinks *linkColumns // their URLs are likely to be wanted next
	urls      map[queue.ID]string
}

// Open implements [storage.Store]. A run that is being written is read as it stands now.
func (s *Store) Open(ctx context.Context, runID string) (storage.Reader, error) {
	r := &reader{store: s}
	err := s.do(ctx, func(db *pgxpool.Pool) (err error) {
		r.runRow, err = s.findRun(ctx, db, runID)
		if err != nil || r.State.Finished() {
			return err
		}
		return r.takeSnapshot(ctx, db)
	})
	if err != nil {
		return nil, err
	}
	r.siteKey = r.Site.Key()
	return r, nil
}

func (r *reader) takeSnapshot(ctx context.Context, db *pgxpool.Pool) error {
	pooled, err := db.Acquire(ctx)
	if err != nil {
		return err
	}
	conn := pooled.Hijack()
	const begin = "begin isolation level repeatable read read only; set local idle_in_transaction_session_timeout = 0"
	r.snapshot, err = conn.BeginTx(ctx, pgx.TxOptions{BeginQuery: begin})
	if err == nil {
		r.runRow, err = r.store.findRun(ctx, r.snapshot, r.ID)
	}
	if err != nil {
		_ = conn.Close(ctx) // the other error says more
	}
	return err
}

func (r *reader) Close() error {
	if r.snapshot != nil {
		_ = r.snapshot.Conn().Close(context.Background()) // nothing was written
	}
	return nil
}

func (r *reader) Run() storage.Run { return r.runRow.Run }

func query[Row any](ctx context.Context, r *reader, scan pgx.RowToFunc[Row], sql string, args ...any) (rows []Row, err error) {
	if r.snapshot != nil {
		rows, err = collect(ctx, r.snapshot, scan, sql, args...)
		return rows, r.store.explain(ctx, err)
	}
	err = r.store.do(ctx, func(db *pgxpool.Pool) error {
		rows, err = collect(ctx, db, scan, sql, args...)
		return err
	})
	return rows, err
}

// queryOne returns the first row, or [storage.ErrNotFound].
func queryOne[Row any](ctx context.Context, r *reader, scan pgx.RowToFunc[Row], sql string, args ...any) (Row, error) {
	return firstOf(query(ctx, r, scan, sql, args...))
}

// vanished is for a row that the run's counts promise.
func (r *reader) vanished() error {
	return fmt.Errorf("run %s was deleted from %s while it was being read", r.ID, r.store)
}

// The shifts leave the run's part of a ref.
const urlsWithResults = "politely.url u left join politely.result p on p.ref = (u.ref >> 32 << 32) + slot "

const selectRecords = "select " + entryColumns + ", facts from " + urlsWithResults

// recordsFrom needs an ID that the run has.
func (r *reader) recordsFrom(ctx context.Context, first queue.ID, count int) ([]storage.Record, error) {
	count = min(count, r.Counts.URLs-int(first)+1)
	records, err := query(ctx, r, scanRecord, selectRecords+"where u.ref between $1 and $2 order by u.ref",
		r.ref(first), r.ref(first)+int64(count)-1)
	if err == nil && len(records) != count {
		err = r.vanished()
	}
	return records, err
}

func (r *reader) Records(ctx context.Context) iter.Seq2[storage.Record, error] {
	return func(yield func(storage.Record, error) bool) {
		for first := 1; first <= r.Counts.URLs; first += recordsPerQuery {
			records, err := r.recordsFrom(ctx, queue.ID(first), recordsPerQuery)
			if err != nil {
				yield(storage.Record{}, err)
				return
			}
			for _, record := range records {
				if !yield(record, nil) {
					return
				}
			}
		}
	}
}

func (r *reader) Record(ctx context.Context, id queue.ID) (storage.Record, error) {
	if id == 0 || int(id) > r.Counts.URLs {
		return storage.Record{}, storage.ErrNotFound
	}
	return firstOf(r.recordsFrom(ctx, id, 1))
}

func (r *reader) Find(ctx context.Context, url string) (storage.Record, error) {
	return r.find(ctx, url, queue.RolePage)
}

func (r *reader) FindSitemap(ctx context.Context, url string) (storage.Record, error) {
	return r.find(ctx, url, queue.RoleSitemap)
}

func (r *reader) find(ctx context.Context, url string, role queue.Role) (storage.Record, error) {
	spelled := queue.SpelledKey(url, role)
	if record, ok := r.records.get(spelled); ok {
		if record.HTML != nil {
			record.HTML = new(*record.HTML) // the caller may change it
		}
		return record, nil
	}
	found, err := queryOne(ctx, r, scanRecord, selectRecords+"where key = $1", r.key(spelled))
	if key := queue.Key(url, role); key != spelled && errors.Is(err, storage.ErrNotFound) {
		found, err = queryOne(ctx, r, scanRecord, selectRecords+"where key = $1", r.key(key))
	}
	if err != nil {
		return storage.Record{}, err
	}
	if r.State.Finished() && r.records.plan(found.ID) > 1 {
		ahead, _ := r.recordsFrom(ctx, found.ID, readAheadSize) // only a cache
		for _, record := range ahead {
			r.records.put(queue.SpelledKey(record.URL, record.Role), record)
		}
	}
	return found, nil
}

// Completed does not use the snapshot, which is for one goroutine. A run's commits take turns, so slots appear in order.
func (r *reader) Completed(ctx context.Context, after queue.Cursor, limit int) (records []storage.Record, next queue.Cursor, err error) {
	err = r.store.do(ctx, func(db *pgxpool.Pool) error {
		next = after
		scan := func(from pgx.CollectableRow) (record storage.Record, err error) {
			record, next, err = scanRecordAndSlot(from)
			return record, err
		}
		records, err = collect(ctx, db, scan, "select "+entryColumns+`, facts
			from (select ref, url, facts from politely.result where ref > $1 and ref <= $2 order by ref limit $3) p
			join politely.url u on u.ref = p.url order by p.ref`, r.slotRef(after), r.ref(lastID), limit)
		return err
	})
	return records, next, err
}

func (r *reader) Hosts(ctx context.Context) iter.Seq2[storage.Host, error] {
	return inOrder[storage.Host](ctx, r, recordsPerQuery,
		`select key from politely.host where run = $1 and record is not null order by name collate "C"`,
		`select record from unnest($1::uuid[]) with ordinality as k (key, n)
			join politely.host h on h.key = k.key and h.run = $2 order by n`)
}

func (r *reader) RobotsFiles(ctx context.Context) iter.Seq2[storage.RobotsFile, error] {
	const filesPerQuery = 8 // each can be large
	return inOrder[storage.RobotsFile](ctx, r, filesPerQuery,
		`select key from politely.robots where run = $1 order by origin collate "C"`,
		`select record from unnest($1::uuid[]) with ordinality as k (key, n)
			join politely.robots f on f.key = k.key where f.run + 0 = $2 order by n`)
}

// inOrder lists the keys, and then reads their records in steps.
func inOrder[R storage.Host | storage.RobotsFile](
	ctx context.Context, r *reader, step int, selectKeys, selectByKeys string,
) iter.Seq2[R, error] {
	return func(yield func(R, error) bool) {
		keys, err := query(ctx, r, pgx.RowTo[key], selectKeys, r.number)
		if err != nil {
			yield(*new(R), err)
			return
		}
		for chunk := range slices.Chunk(keys, step) {
			records, err := query(ctx, r, pgx.RowTo[R], selectByKeys, chunk, r.number)
			if err != nil {
				yield(*new(R), err)
				return
			}
			for _, record := range records {
				if !yield(record, nil) {
					return
				}
			}
		}
	}
}

func (r *reader) RobotsFile(ctx context.Context, origin string) (storage.RobotsFile, error) {
	return queryOne(ctx, r, pgx.RowTo[storage.RobotsFile], "select record from politely.robots where key = $1", r.key(origin))
}
