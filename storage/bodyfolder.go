package storage

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"github.com/politely/politely/internal/bodypack"
	"github.com/politely/politely/storage/facts"
)

// A site's bodies lie in one folder beside its runs. It has the packs, a lock that a crawl
// or a sweep holds, and an empty mark for each run that uses it. A mark without a run calls for a sweep.
const (
	bodiesFolder = "bodies"
	markSuffix   = ".run"

	// bodiesBucket is in a run's file, if that has bodies: a sequence number → the IDs that one commit referred to.
	bodiesBucket = "bodies"
)

func bodiesBeside(runPath string) string { return filepath.Join(filepath.Dir(runPath), bodiesFolder) }

// Bodies implements [Reader].
func (f *runFile) Bodies(ctx context.Context, ids []facts.BodyID) ([]Body, error) {
	return f.readBodies(ctx, ids, f.bodyReader.Read)
}

func (f *runFile) readBodies(ctx context.Context, ids []facts.BodyID, read func(facts.BodyID) (Body, error)) ([]Body, error) {
	bodies := make([]Body, len(ids))
	for i, id := range ids {
		var err error
		bodies[i], err = read(id)
		if err != nil {
			return nil, f.explainBody(id, err)
		}
	}
	return bodies, ctx.Err()
}

func (f *runFile) explainBody(id facts.BodyID, err error) error {
	switch {
	case !bodypack.IsLost(err):
		return fmt.Errorf("state folder: %w", err)
	case !exists(f.path):
		return fmt.Errorf("run %s was deleted while it was being read", runIDOf(f.path))
	default:
		return fmt.Errorf("state folder %s is %w", bodiesBeside(f.path), BodyError(id, err))
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// keptBodies is a writer's hold on its site's bodies. No sweep can run meanwhile, so a body that it has seen stays.
type keptBodies struct {
	folder string
	marked bool // the run has its mark

	mu    sync.Mutex // guards the taking of these
	lock  *flock.Flock
	packs *bodypack.Writer
}

// hold waits for any sweep to end. A site without bodies gets no folder for them until it needs one.
func (k *keptBodies) hold(ctx context.Context) error {
	if k.lock != nil || !exists(k.folder) {
		return nil
	}
	lock := flock.New(filepath.Join(k.folder, lockName))
	if _, err := lock.TryLockContext(ctx, lockRetryDelay); err != nil {
		return fmt.Errorf("state folder: %w", err)
	}
	k.lock = lock
	return nil
}

func (k *keptBodies) open() (*bodypack.Writer, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.packs != nil {
		return k.packs, nil
	}
	if err := os.MkdirAll(k.folder, 0o750); err != nil {
		return nil, err
	}
	bodypack.SyncFolder(filepath.Dir(k.folder))
	err := k.hold(context.Background())
	if err == nil {
		k.packs, err = bodypack.OpenWriter(k.folder)
	}
	return k.packs, err
}

func (k *keptBodies) read(id facts.BodyID) (Body, error) {
	packs, err := k.open()
	if err != nil {
		return Body{}, err
	}
	return packs.Read(id)
}

// save makes a batch's bodies durable. It comes before the records that refer to them.
func (k *keptBodies) save(runID string, batch *Batch) error {
	packs, err := k.open()
	if err != nil {
		return err
	}
	if !k.marked {
		if err := os.WriteFile(filepath.Join(k.folder, runID+markSuffix), nil, fileMode); err != nil {
			return err
		}
		k.marked = true
	}
	for i := range batch.Results {
		for _, body := range batch.Results[i].Bodies {
			if err := packs.Add(body); err != nil {
				return err
			}
		}
	}
	return packs.Sync()
}

// close also frees what was deleted during the crawl. The run's file must have been closed.
func (k *keptBodies) close() (err error) {
	if k.packs != nil {
		err = k.packs.Close()
		k.packs = nil
	}
	if k.lock != nil {
		err = errors.Join(err, k.lock.Close())
		k.lock = nil
		_ = sweepBodies(k.folder) // the next deletion tries again, and tells
	}
	return err
}

// Bodies implements [Reader].
func (w *runWriter) Bodies(ctx context.Context, ids []facts.BodyID) ([]Body, error) {
	return w.readBodies(ctx, ids, w.bodies.read)
}

// saveBodies returns the IDs that the commit must note.
func (w *runWriter) saveBodies(batch *Batch) ([]facts.BodyID, error) {
	used := batch.BodiesUsed()
	if len(used) == 0 {
		return nil, nil
	}
	if err := w.bodies.save(w.run.ID, batch); err != nil {
		return nil, fmt.Errorf("state folder: %w", err)
	}
	return used, nil
}

func (c *commit) writeBodiesUsed(ids []facts.BodyID) error {
	if len(ids) == 0 {
		return nil
	}
	bucket, err := c.tx.CreateBucketIfNotExists([]byte(bodiesBucket))
	if err != nil {
		return err
	}
	bucket.FillPercent = 1
	sequence, err := bucket.NextSequence()
	if err != nil {
		return err
	}
	return c.put(table{Bucket: bucket}, numberKey(uint32(sequence)), func(data []byte) []byte {
		start := len(data)
		for _, id := range ids {
			data = append(data, id[:]...)
		}
		return appendChecksum(data, start)
	})
}

// eachBodyUsed reports whether use has asked for more to the end.
func (f *runFile) eachBodyUsed(use func(facts.BodyID) bool) (more bool, err error) {
	more = true
	err = f.view(context.Background(), func(b *buckets) error {
		bucket := b.tx.Bucket([]byte(bodiesBucket))
		if bucket == nil {
			return nil
		}
		// Counting finds lists that a damaged tree leaves out. Their bodies must not pass for unused.
		var lists uint64
		cursor := bucket.Cursor()
		for key, value := cursor.First(); key != nil; key, value = cursor.Next() {
			lists++
			ids, err := verify(value)
			if err != nil {
				return err
			}
			for id := range slices.Chunk(ids, len(facts.BodyID{})) {
				more = use(facts.BodyID(id))
				if !more {
					return nil
				}
			}
		}
		if lists != bucket.Sequence() {
			return fmt.Errorf("%w: its list of bodies has gaps", ErrDamaged)
		}
		return nil
	})
	return more, err
}
