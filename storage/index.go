package storage

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/zeebo/xxh3"

	"github.com/politely/politely/internal/queue"
)

const (
	idsPerSegment = 1 << 18
	slotSize      = 8
	leastSlots    = 1 << 8
)

// A urlIndex finds a URL's entry. A tree of URLs would have most of its pages rewritten by
// every commit, so the index is a hash table for each span of IDs, called a segment.
//
// A segment is stored once, when it is full. The others are kept in memory, and
// made again from the entries when a file is first searched. The zero value is ready.
type urlIndex struct {
	seed    uint64
	stored  int       // how many segments the file has
	recent  []segment // those that follow the stored ones
	last    queue.ID  // the highest that is indexed
	isBegun bool
}

// A segment's slots each hold 32 bits of a key's hash, and an ID or 0. At most half are in use.
type segment []byte

func (s segment) slots() uint32 { return uint32(len(s) / slotSize) }

func (s segment) slot(n uint32) (hash uint32, id queue.ID) {
	both := binary.LittleEndian.Uint64(s[n*slotSize:])
	return uint32(both >> 32), queue.ID(both)
}

func (s segment) insert(hash uint32, id queue.ID) {
	mask := s.slots() - 1
	for n := hash & mask; ; n = (n + 1) & mask {
		if _, taken := s.slot(n); taken == 0 {
			binary.LittleEndian.PutUint64(s[n*slotSize:], uint64(hash)<<32|uint64(id))
			return
		}
	}
}

// appendMatches appends the IDs that have the hash.
func (s segment) appendMatches(ids []queue.ID, hash uint32) []queue.ID {
	mask := s.slots() - 1
	for n := hash & mask; ; n = (n + 1) & mask {
		found, id := s.slot(n)
		if id == 0 {
			return ids
		}
		if found == hash {
			ids = append(ids, id)
		}
	}
}

// withRoomFor returns the segment, or a larger copy, with room for so many IDs in all.
func (s segment) withRoomFor(count uint32) segment {
	if 2*count <= s.slots() {
		return s
	}
	larger := make(segment, slotSize*max(leastSlots, 1<<bits.Len32(2*count-1)))
	clear(larger) // fresh memory that is read before it is written costs two page faults
	for n := range s.slots() {
		if hash, id := s.slot(n); id != 0 {
			larger.insert(hash, id)
		}
	}
	return larger
}

func (x *urlIndex) hash(key string) uint32 { return uint32(xxh3.HashStringSeed(key, x.seed)) }

// add takes the entry that follows the last.
func (x *urlIndex) add(e *queue.Entry) {
	before := uint32(x.last % idsPerSegment)
	if before == 0 {
		x.recent = append(x.recent, nil)
	}
	newest := &x.recent[len(x.recent)-1]
	*newest = newest.withRoomFor(before + 1)
	newest.insert(x.hash(e.Key()), e.ID)
	x.last++
}

// prepare brings the index up to date with a run, and finds its stored segments in the transaction.
func (x *urlIndex) prepare(b *buckets, run *Run) error {
	if b.segments == nil || !x.isBegun {
		if err := x.readSegments(b); err != nil {
			return err
		}
	}
	if !x.isBegun {
		*x = urlIndex{seed: xxh3.HashString(run.ID), stored: len(b.segments), isBegun: true}
		x.last = queue.ID(x.stored * idsPerSegment)
	}
	for int(x.last) < run.Counts.URLs {
		e, err := b.entry(x.last + 1)
		if err != nil {
			return err
		}
		x.add(&e)
	}
	return nil
}

// readSegments looks at the checksums only the first time.
func (x *urlIndex) readSegments(b *buckets) error {
	b.segments = make([]segment, 0, x.stored)
	if b.index.Bucket == nil { // format 1 has none
		return nil
	}
	return b.index.ForEach(func(key, value []byte) error {
		isNext := bytes.Equal(key, numberKey(uint32(len(b.segments))))
		if !isNext || len(value) != 2*idsPerSegment*slotSize+checksumSize {
			return fmt.Errorf("%w: a part of its index is missing", ErrDamaged)
		}
		b.segments = append(b.segments, value[:len(value)-checksumSize])
		if x.isBegun {
			return nil
		}
		_, err := verify(value)
		return err
	})
}

// find returns an entry with no ID if the run does not know the URL. A run of
// release 0.1.0 can have an entry for each spelling; the one that is spelled alike comes first.
func (x *urlIndex) find(b *buckets, url string, role queue.Role) (found queue.Entry, err error) {
	key := queue.Key(url, role)
	hash := x.hash(key)
	matches := make([]queue.ID, 0, 4)
	for _, s := range b.segments {
		matches = s.appendMatches(matches, hash)
	}
	for _, s := range x.recent {
		matches = s.appendMatches(matches, hash)
	}
	for _, id := range matches {
		e, err := b.entry(id)
		if err != nil {
			return found, err
		}
		if e.Key() == key && (found.ID == 0 || e.URL == url) {
			found = e
		}
	}
	return found, nil
}

// writeIndex takes the updates in order of ID.
func (c *commit) writeIndex(x *urlIndex, updates []*queue.Update) error {
	for _, update := range updates {
		if update.IsNew() {
			x.add(&update.After)
		}
	}
	for ; x.stored < int(x.last/idsPerSegment); x.stored++ {
		full := appendChecksum(x.recent[0], 0)
		if err := c.putAsItIs(c.index, numberKey(uint32(x.stored)), full); err != nil {
			return err
		}
		x.recent[0] = nil
		x.recent = x.recent[1:]
	}
	return nil
}
