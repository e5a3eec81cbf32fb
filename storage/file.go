package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"time"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

const (
	fileMode       = 0o644
	sealedFileMode = 0o444

	// A resume waits this long for a reader, such as an export, to let go of the run.
	readerPatience = 10 * time.Second
)

// A runFile is the bbolt file of one run. Its errors name the file.
type runFile struct {
	path string
	db   *bbolt.DB
	run  Run

	// A file that is only read keeps one transaction, as no writer can be held up by it.
	snapshot *buckets

	urls []cachedURL // the targets of recently read links, by ID modulo the length
}

// createRunFile builds the file under another name, so that a run's file is never half made.
func createRunFile(path string, run *Run) (err error) {
	draft := runFile{path: path + draftSuffix}
	if err := draft.connect(&bbolt.Options{}); err != nil {
		return err
	}
	err = draft.update(func(tx *bbolt.Tx) error {
		for _, name := range []string{metaBucket, indexBucket, entriesBucket, queueBucket, pagesBucket, linksBucket, hostsBucket, robotsBucket} {
			if _, err := tx.CreateBucket([]byte(name)); err != nil {
				return err
			}
		}
		meta := tx.Bucket([]byte(metaBucket))
		return errors.Join(meta.Put([]byte(formatKey), []byte(strconv.Itoa(formatVersion))), putJSON(meta, runKey, run))
	})
	if err = errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.path, path)
}

// openRunFile opens a run for reading. That is also the only safe way to examine
// a file that may be damaged: a writable open reads more before it can be checked.
func openRunFile(path string) (*runFile, error) {
	file := &runFile{path: path}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.Size() == 0 {
		return nil, file.explain(fmt.Errorf("%w: it is empty", ErrDamaged))
	}
	if err := file.connect(&bbolt.Options{ReadOnly: true, Timeout: time.Nanosecond}); err != nil {
		return nil, err
	}
	if err := file.guard(file.takeSnapshot); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	if file.run.State == StateRunning { // yet nobody holds the lock
		file.run.State, file.run.Crashed = StateInterrupted, true
	}
	return file, nil
}

func (f *runFile) takeSnapshot() error {
	tx, err := f.db.Begin(false)
	if err != nil {
		return err
	}
	f.snapshot = &buckets{tx: tx}
	if err := f.readHeader(tx); err != nil {
		return err
	}
	*f.snapshot = bucketsOf(tx)
	return nil
}

func (f *runFile) readHeader(tx *bbolt.Tx) error {
	info, err := os.Stat(f.path)
	if err != nil {
		return err
	}
	if info.Size() < tx.Size() {
		return fmt.Errorf("%w: it is cut short, at %d of %d bytes", ErrDamaged, info.Size(), tx.Size())
	}
	meta := tx.Bucket([]byte(metaBucket))
	if meta == nil {
		return fmt.Errorf("%w: it holds no run", ErrDamaged)
	}
	switch version, _ := strconv.Atoi(string(meta.Get([]byte(formatKey)))); {
	case version > formatVersion:
		return fmt.Errorf("%w (format %d; this one reads %d): upgrade to open it", ErrNewerFormat, version, formatVersion)
	case version != formatVersion:
		return fmt.Errorf("%w: it has no format version", ErrDamaged)
	}
	f.run, err = decodeJSON[Run](meta.Get([]byte(runKey)))
	return err
}

// makeWritable reopens a file that openRunFile has examined.
func (f *runFile) makeWritable() error {
	if err := f.Close(); err != nil {
		return err
	}
	options := &bbolt.Options{Timeout: readerPatience, FreelistType: bbolt.FreelistMapType, NoStatistics: true}
	// Growing the map copies the whole transaction. On Windows, the file is as large as its map.
	if runtime.GOOS != "windows" {
		options.InitialMmapSize = 256 << 20
	}
	if err := f.connect(options); err != nil {
		return err
	}
	f.db.AllocSize = 2 << 20
	return nil
}

func (f *runFile) connect(options *bbolt.Options) error {
	return f.guard(func() (err error) {
		f.db, err = bbolt.Open(f.path, fileMode, options)
		var systemError *fs.PathError
		var syscallError interface{ Temporary() bool }
		switch {
		case errors.Is(err, bolterrors.ErrTimeout):
			return ErrBusy
		case err == nil || errors.As(err, &systemError) || errors.As(err, &syscallError):
			return err
		default:
			return fmt.Errorf("%w: %w", ErrDamaged, err)
		}
	})
}

func (f *runFile) view(ctx context.Context, read func(*buckets) error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return f.guard(func() error {
		if f.snapshot != nil {
			return read(f.snapshot)
		}
		return f.db.View(func(tx *bbolt.Tx) error { return read(new(bucketsOf(tx))) })
	})
}

func (f *runFile) update(write func(*bbolt.Tx) error) error {
	return f.guard(func() error { return f.db.Update(write) })
}

// guard turns the panics and memory faults that bbolt meets in a damaged file into errors.
func (f *runFile) guard(access func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", ErrDamaged, cause)
		}
		err = f.explain(err)
	}()
	return access()
}

func (f *runFile) explain(err error) error {
	switch {
	case err == nil || errors.Is(err, ErrNotFound):
		return err
	case errors.Is(err, ErrDamaged):
		return fmt.Errorf("state file %s is %w; restore or delete it", f.path, err)
	default:
		return fmt.Errorf("state file %s: %w", f.path, err)
	}
}

func (f *runFile) Close() error {
	if f.db == nil {
		return nil
	}
	if f.snapshot != nil {
		_ = f.snapshot.tx.Rollback() // cannot fail for a reader
		f.snapshot = nil
	}
	return f.explain(f.db.Close())
}

func putJSON[R jsonRecord](bucket *bbolt.Bucket, key string, record *R) error {
	value, err := encodeJSON(record)
	if err != nil {
		return err
	}
	return bucket.Put([]byte(key), value)
}
