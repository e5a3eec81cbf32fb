package postgres

import (
	"context"
	"errors"
	"iter"
	"slices"
	"unsafe"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
)

const (
	// isResultOfURL spares a search for the many URLs that have none. The shifts leave the run's part of a ref.
	isResultOfURL = "u.slot <> 0 and ref = (u.ref >> 32 << 32) + u.slot"
	selectRecords = "select " + entryColumns + ", case when u.slot <> 0 then (select facts from politely.result where " +
		isResultOfURL + ") end from politely.url u "
)

// A storedRecord takes less memory than a record, and shares none with those that are made from it.
type storedRecord struct {
	queue.Entry
	facts []byte
}

func scanStoredRecord(row pgx.CollectableRow) (storedRecord, error) {
	entry, rest, err := scanEntry(row)
	if err != nil {
		return storedRecord{}, err
	}
	return storedRecord{entry, slices.Clone(rest[0])}, nil
}

func (s *storedRecord) decode() (storage.Record, error) { return storage.NewRecord(&s.Entry, s.facts) }

func (s *storedRecord) key() string { return queue.SpelledKey(s.URL, s.Role) }

// recordBlock reads a block unless it is held.
func (r *reader) recordBlock(ctx context.Context, number int) ([]storedRecord, error) {
	if block := r.records.blocks[number]; block != nil {
		return block, nil
	}
	first, last := r.refsOf(number)
	block, err := query(ctx, r, scanStoredRecord, selectRecords+"where ref between $1 and $2 order by ref", inBinary, first, last)
	if err != nil {
		return nil, err
	}
	if len(block) != int(last-first+1) {
		return nil, r.vanished()
	}
	size := cap(block) * int(unsafe.Sizeof(storedRecord{}))
	for i := range block {
		size += len(block[i].URL) + len(block[i].facts)
		if block[i].Slot != 0 {
			r.heldIDs[block[i].key()] = block[i].ID
		}
	}
	for _, evicted := range r.records.put(number, block, size) {
		delete(r.heldIDs, evicted.key())
	}
	return block, nil
}

func (r *reader) Records(ctx context.Context) iter.Seq2[storage.Record, error] {
	return func(yield func(storage.Record, error) bool) {
		for number := 0; number*blockSize < r.Counts.URLs; number++ {
			block, err := r.recordBlock(ctx, number)
			if err == nil {
				err = ctx.Err()
			}
			if err != nil {
				yield(storage.Record{}, err)
				return
			}
			for i := range block {
				record, err := block[i].decode()
				if !yield(record, err) || err != nil {
					return
				}
			}
		}
	}
}

func (r *reader) Record(ctx context.Context, id queue.ID) (storage.Record, error) {
	if !r.has(id) {
		return storage.Record{}, storage.ErrNotFound
	}
	if err := r.holdRecordIfWorth(ctx, id); err != nil {
		return storage.Record{}, err
	}
	if held := r.records.get(id); held != nil {
		return held.decode()
	}
	alone, err := r.readRecords(ctx, []queue.ID{id})
	if err != nil {
		return storage.Record{}, err
	}
	return alone[0].decode()
}

func (r *reader) holdRecordIfWorth(ctx context.Context, id queue.ID) error {
	if r.records.get(id) != nil || !r.records.wantsBlock(id) {
		return nil
	}
	number, _ := blockOf(id)
	_, err := r.recordBlock(ctx, number)
	return err
}

// readRecords takes rising IDs that the run has.
func (r *reader) readRecords(ctx context.Context, ids []queue.ID) ([]storedRecord, error) {
	refs := make([]int64, len(ids))
	for i, id := range ids {
		refs[i] = r.ref(id)
	}
	records, err := query(ctx, r, scanStoredRecord, selectRecords+"where ref = any($1) order by ref", inBinary, refs)
	if err == nil && len(records) != len(ids) {
		err = r.vanished()
	}
	return records, err
}

func (r *reader) RecordsOf(ctx context.Context, ids []queue.ID) iter.Seq2[*storage.Record, error] {
	return func(yield func(*storage.Record, error) bool) {
		var record storage.Record
		for rest := ids; len(rest) > 0; {
			some, err := r.firstRecordsOf(ctx, rest)
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range some {
				record, err = some[i].decode()
				if !yield(&record, err) || err != nil {
					return
				}
			}
			rest = rest[len(some):]
		}
	}
}

// firstRecordsOf returns the records of at least the first of the IDs.
func (r *reader) firstRecordsOf(ctx context.Context, ids []queue.ID) ([]storedRecord, error) {
	if !r.has(ids[0]) || !r.has(ids[len(ids)-1]) {
		return nil, storage.ErrNotFound
	}
	number, at := blockOf(ids[0])
	if r.records.get(ids[0]) == nil {
		const denseCount = blockSize / 8 // a block is worth reading if this many of its rows are wanted
		isDense := len(ids) >= denseCount && ids[denseCount-1]-ids[0] < blockSize
		if !isDense || !r.records.hasRoom() {
			return r.readRecords(ctx, ids[:min(len(ids), blockSize)])
		}
	}
	block, err := r.recordBlock(ctx, number)
	if err != nil {
		return nil, err
	}
	return block[at : at+1], ctx.Err()
}

func (r *reader) Answered(ctx context.Context) ([]queue.ID, error) {
	scanID := func(row pgx.CollectableRow) (queue.ID, error) {
		return queue.ID(integerIn(row.RawValues()[0])), nil
	}
	ids, err := query(ctx, r, scanID, "select url from politely.result where ref between $1 and $2", inBinary, r.ref(0), r.ref(lastID))
	slices.Sort(ids)
	return ids, err
}

func (r *reader) Find(ctx context.Context, url string) (storage.Record, error) {
	return r.find(ctx, url, queue.RolePage)
}

func (r *reader) FindSitemap(ctx context.Context, url string) (storage.Record, error) {
	return r.find(ctx, url, queue.RoleSitemap)
}

func (r *reader) find(ctx context.Context, url string, role queue.Role) (storage.Record, error) {
	spelled := queue.SpelledKey(url, role)
	if id := r.heldIDs[spelled]; id != 0 {
		return r.Record(ctx, id)
	}
	found, err := queryOne(ctx, r, scanStoredRecord, selectRecords+"where key = $1", inBinary, r.urlKey(spelled))
	if key := queue.Key(url, role); key != spelled && errors.Is(err, storage.ErrNotFound) {
		found, err = queryOne(ctx, r, scanStoredRecord, selectRecords+"where key = $1", inBinary, r.urlKey(key))
	}
	if err == nil {
		err = r.holdRecordIfWorth(ctx, found.ID) // its neighbours are likely to be wanted next
	}
	if err != nil {
		return storage.Record{}, err
	}
	return found.decode()
}

// Completed does not use the snapshot, which is for one goroutine. A run's commits take turns, so slots appear in order.
func (r *reader) Completed(ctx context.Context, after queue.Cursor, limit int) (records []storage.Record, next queue.Cursor, err error) {
	err = r.store.do(ctx, func(db *pgxpool.Pool) error {
		next = after
		scan := func(row pgx.CollectableRow) (storage.Record, error) {
			stored, err := scanStoredRecord(row)
			if err != nil {
				return storage.Record{}, err
			}
			next = stored.Slot
			return stored.decode()
		}
		records, err = collect(ctx, db, scan, "select "+entryColumns+`, facts
			from (select ref, url, facts from politely.result where ref > $1 and ref <= $2 order by ref limit $3) p
			join politely.url u on u.ref = p.url order by p.ref`, inBinary, r.slotRef(after), r.ref(lastID), limit)
		return err
	})
	return records, next, err
}
