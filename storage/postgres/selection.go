package postgres

import (
	"context"
	"iter"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
)

func (r *reader) Answered(ctx context.Context) ([]queue.ID, error) {
	scanID := func(row pgx.CollectableRow) (queue.ID, error) {
		var ref int64
		err := row.Scan(&ref)
		return queue.ID(ref), err
	}
	return query(ctx, r, scanID, "select url from politely.result where ref between $1 and $2 order by url", r.ref(0), r.ref(lastID))
}

func (r *reader) RecordsOf(ctx context.Context, ids []queue.ID) iter.Seq2[*storage.Record, error] {
	return func(yield func(*storage.Record, error) bool) {
		for chunk := range slices.Chunk(ids, recordsPerQuery) {
			records, err := r.recordsOf(ctx, chunk)
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range records {
				if !yield(&records[i], nil) {
					return
				}
			}
		}
	}
}

func (r *reader) recordsOf(ctx context.Context, ids []queue.ID) ([]storage.Record, error) {
	refs := make([]int64, len(ids))
	for i, id := range ids {
		if id == 0 || int(id) > r.Counts.URLs {
			return nil, storage.ErrNotFound
		}
		refs[i] = r.ref(id)
	}
	records, err := query(ctx, r, scanRecord, selectRecords+"where u.ref = any($1) order by u.ref", refs)
	if err == nil && len(records) != len(ids) {
		err = r.vanished()
	}
	return records, err
}
