package postgres

import (
	"crypto/sha256"
	"encoding/binary"
	"math"
	"strings"

	"github.com/politely/politely/internal/queue"
)

const lastID = math.MaxUint32

// A key is a hash that stands for a name in an index, as names can be too long for one.
type key = [16]byte

func keyOf(name string) key {
	sum := sha256.Sum256([]byte(name))
	return key(sum[:len(key{})])
}

// key is like keyOf, but unique to the run.
func (r *runRow) key(name string) key {
	var room [256]byte
	sum := sha256.Sum256(append(binary.BigEndian.AppendUint32(room[:0], uint32(r.number)), name...))
	return key(sum[:len(key{})])
}

// urlKey begins with the run's number. So a run's keys lie together, and the other runs do not slow their index.
func (r *runRow) urlKey(name string) key {
	k := r.key(name)
	binary.BigEndian.PutUint32(k[:], uint32(r.number))
	return k
}

// hostKey is the same in all runs, so that they share a host's lease. A run that only stands in for the host has a key of its own.
func (w *writer) hostKey(name string) key {
	if w.Site.Mapping().Hides(name) {
		return keyOf(name + " at " + w.Site.Source)
	}
	return keyOf(name)
}

// A ref is a row's primary key: the run's number times 2^32, plus an ID or a slot. So a run's rows lie together.
func (r *runRow) ref(id queue.ID) int64 { return int64(r.number)<<32 | int64(id) }

func (r *runRow) slotRef(slot queue.Cursor) int64 { return r.ref(queue.ID(slot)) }

// storable replaces what a text column cannot hold. Facts are kept apart, byte for byte.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
