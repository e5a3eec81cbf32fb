package postgres

import (
	"slices"
	"sync/atomic"

	"github.com/politely/politely/internal/queue"
)

const (
	// A block holds the rows of this many IDs, and is read with one query.
	blockSize = 256
	// recentBlocks lets a few scans of a large run go on side by side.
	recentBlocks = 4
	// cacheSize is what all of a store's readers together may keep, of each kind of row.
	cacheSize = 48 << 20
)

func blockOf(id queue.ID) (number, at int) { return int(id-1) / blockSize, int(id-1) % blockSize }

// A blockCache spares a query for each row, which would cost fifty times the row.
//
// It keeps the blocks that it is given until the store's room is used up, and
// evicts none: an audit goes through a run several times, and would always lack
// the block that it had evicted last. After that it holds only the latest few.
type blockCache[Row any] struct {
	// used counts the bytes of all caches of this kind. It is nil for a run that can change, of which nothing is kept.
	used   *atomic.Int64
	size   int64 // its own part of that
	blocks map[int][]Row
	recent []int // the blocks that are held without room, oldest first
	missed []int // the blocks of the latest rows that were read alone
}

// get returns nil unless the row's block is held.
func (c *blockCache[Row]) get(id queue.ID) *Row {
	number, at := blockOf(id)
	if rows := c.blocks[number]; at < len(rows) {
		return &rows[at]
	}
	return nil
}

func (c *blockCache[Row]) hasRoom() bool { return c.used != nil && c.used.Load() < cacheSize }

// wantsBlock takes a row that is not held, and reports whether to read its whole block: if
// that can be kept, or if the caller seems to go in order.
func (c *blockCache[Row]) wantsBlock(id queue.ID) bool {
	number, _ := blockOf(id)
	if c.hasRoom() || c.used != nil && slices.Contains(c.missed, number) {
		return true
	}
	if len(c.missed) == recentBlocks {
		c.missed = slices.Delete(c.missed, 0, 1)
	}
	c.missed = append(c.missed, number)
	return false
}

// put returns the rows of a block that has had to go, if any.
func (c *blockCache[Row]) put(number int, rows []Row, size int) (evicted []Row) {
	if c.used == nil {
		return rows
	}
	if c.blocks == nil {
		c.blocks = map[int][]Row{}
	}
	c.blocks[number] = rows
	if c.hasRoom() {
		c.size += int64(size)
		c.used.Add(int64(size))
		return nil
	}
	c.recent = append(c.recent, number)
	if len(c.recent) > recentBlocks {
		evicted = c.blocks[c.recent[0]]
		delete(c.blocks, c.recent[0])
		c.recent = slices.Delete(c.recent, 0, 1)
	}
	return evicted
}

func (c *blockCache[Row]) release() {
	if c.used != nil {
		c.used.Add(-c.size)
	}
	*c = blockCache[Row]{}
}

// refsOf returns the range of a block, as far as the run has URLs.
func (r *reader) refsOf(number int) (first, last int64) {
	return r.ref(queue.ID(number*blockSize + 1)), r.ref(queue.ID(min((number+1)*blockSize, r.Counts.URLs)))
}

func (r *reader) has(id queue.ID) bool { return id != 0 && int(id) <= r.Counts.URLs }
