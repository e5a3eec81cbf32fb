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
	// What all of a store's readers together may keep.
	roomForRecords = 96 << 20
	roomForLinks   = 32 << 20
	roomForURLs    = 32 << 20
)

func blockOf(id queue.ID) (number, at int) { return int(id-1) / blockSize, int(id-1) % blockSize }

// A blockCache spares a query for each row, which would cost fifty times the row.
//
// It keeps the blocks that it is given until the store's room is used up, and
// evicts none: an audit goes through a run several times, and would always lack
// the block that it had evicted last. After that it holds only the latest few.
type blockCache[Row any] struct {
	// room is the bytes that all caches of this kind have left. It is nil for a run that can change, of which nothing is kept.
	room   *atomic.Int64
	size   int64 // what this one has taken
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

func (c *blockCache[Row]) hasRoom() bool { return c.room != nil && c.room.Load() > 0 }

// wantsBlock takes a row that is not held, and reports whether to read its whole block: if
// that can be kept, or if the caller seems to go in order.
func (c *blockCache[Row]) wantsBlock(id queue.ID) bool {
	number, _ := blockOf(id)
	if c.hasRoom() || c.room != nil && slices.Contains(c.missed, number) {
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
	if c.room == nil {
		return rows
	}
	if c.blocks == nil {
		c.blocks = map[int][]Row{}
	}
	c.blocks[number] = rows
	if c.hasRoom() {
		c.size += int64(size)
		c.room.Add(-int64(size))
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
	if c.room != nil {
		c.room.Add(c.size)
	}
	*c = blockCache[Row]{}
}

// refsOf returns the range of a block, as far as the run has URLs.
func (r *reader) refsOf(number int) (first, last int64) {
	return r.ref(queue.ID(number*blockSize + 1)), r.ref(queue.ID(min((number+1)*blockSize, r.Counts.URLs)))
}

func (r *reader) has(id queue.ID) bool { return id != 0 && int(id) <= r.Counts.URLs }
