package storage

import (
	"context"
	"iter"
	"slices"

	"github.com/politely/politely/internal/queue"
)

// Most URLs of a run may be other sites', which were only linked to. These methods pass over them.

func (f *runFile) Answered(ctx context.Context) ([]queue.ID, error) {
	ids := make([]queue.ID, 0, f.run.Counts.Fetched)
	idOfPage := func(_ *buckets, _, value []byte) (queue.ID, error) { return decodePageID(value) }
	for id, err := range scan(ctx, f, pagesBucket, recordsPerTransaction, idOfPage) {
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	slices.Sort(ids)
	return ids, nil
}

func (f *runFile) RecordsOf(ctx context.Context, ids []queue.ID) iter.Seq2[*Record, error] {
	const step = 32 // few enough to stay in the processor's cache
	return func(yield func(*Record, error) bool) {
		room := make([]Record, min(len(ids), step))
		for chunk := range slices.Chunk(ids, step) {
			records := room[:len(chunk)]
			if err := f.view(ctx, func(b *buckets) error { return f.readRecords(b, chunk, records) }); err != nil {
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

func (f *runFile) readRecords(b *buckets, ids []queue.ID, into []Record) error {
	for i, id := range ids {
		if id == 0 || int(id) > f.run.Counts.URLs {
			return ErrNotFound
		}
		e, err := b.entry(id)
		if err != nil {
			return err
		}
		if err := into[i].set(&e, b.pageOf(&e)); err != nil {
			return err
		}
	}
	return nil
}
