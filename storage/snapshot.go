package storage

import (
	"errors"
	"math/bits"
	"sync"

	"go.etcd.io/bbolt"

	"github.com/politely/politely/internal/bodypack"
)

var errSnapshotEnded = errors.New("the snapshot has given way to the crawl")

// A loan is a read transaction on a file that is being written. While it is open bbolt can neither
// reuse pages nor enlarge its memory map, so the writer ends it before either would matter.
type loan struct {
	mu       sync.Mutex // held for each short read, and to end the loan
	tx       *bbolt.Tx  // nil once it has ended
	fileSize int64      // when it began
}

func (l *loan) read(read func() error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tx == nil {
		return errSnapshotEnded
	}
	return read()
}

func (l *loan) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.tx != nil {
		_ = l.tx.Rollback() // cannot fail for a reader
		l.tx = nil
	}
}

// A lender gives out one loan at a time.
type lender struct {
	mu      sync.Mutex // also held during a commit that no loan may overlap
	current *loan

	largestValue int // that any commit has put
}

// Snapshot returns the run as of its last commit, and ends any earlier snapshot. Any goroutine may call it.
// A snapshot never holds up the writer: where it would, its reads fail from then on.
func (w *runWriter) Snapshot() (Reader, error) {
	loan, err := w.lender.lend(w.db)
	if err != nil {
		return nil, w.explain(err)
	}
	file := &runFile{path: w.path, db: w.db, loan: loan, bodyReader: bodypack.NewReader(bodiesBeside(w.path))}
	readHeader := func() error {
		file.snapshot = new(bucketsOf(loan.tx))
		return file.readHeader(loan.tx)
	}
	if err := file.guard(func() error { return loan.read(readHeader) }); err != nil {
		loan.end()
		return nil, err
	}
	return file, nil
}

func (l *lender) lend(db *bbolt.DB) (*loan, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.endLoan()
	tx, err := db.Begin(false)
	if err != nil {
		return nil, err
	}
	l.current = &loan{tx: tx, fileSize: tx.Size()}
	return l.current, nil
}

func (l *lender) endLoan() {
	if l.current != nil {
		l.current.end()
		l.current = nil
	}
}

// beforeCommit ends a loan that would hold up the commit, or has let the file grow too much. Call done after the commit.
func (l *lender) beforeCommit(tx *bbolt.Tx, c *commit) (done func()) {
	const (
		maxGrowth    = 64 << 20
		bytesPerNode = 32 << 10 // a generous bound on a rewritten node of small values
		slack        = 2 << 20  // for the list of free pages, hosts and robots.txt files
	)
	// A commit also rewrites the few values that share a node with a new one.
	l.largestValue = max(l.largestValue, c.largestValue)
	valueBytes := int64(2*c.valueBytes + 4*l.largestValue)
	stats := tx.Stats()
	size := tx.Size()
	sizeAfter := size + valueBytes + stats.GetNodeCount()*bytesPerNode + slack

	l.mu.Lock()
	if mayRemap(size, sizeAfter) {
		l.endLoan()
		return l.mu.Unlock
	}
	if l.current != nil && size-l.current.fileSize > max(maxGrowth, l.current.fileSize/4) {
		l.endLoan()
	}
	l.mu.Unlock()
	return func() {}
}

// mayRemap relies on bbolt's map being a power of two in size, or a multiple of 1 GiB.
func mayRemap(size, sizeAfter int64) bool {
	if sizeAfter < int64(initialMapSize()) {
		return false
	}
	return bits.Len64(uint64(size)) != bits.Len64(uint64(sizeAfter)) || size>>30 != sizeAfter>>30
}

func (l *lender) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.endLoan()
}
