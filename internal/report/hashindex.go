package report

import "math/bits"

// A hashIndex numbers hashes in the order in which they are added.
// It is a table with linear probing: a map would hash them again, and takes several times as long to grow.
type hashIndex struct {
	slots []hashSlot // a power of two of them
	count int
}

type hashSlot struct {
	hash     [2]uint32 // in halves, or the slot would be padded; 0 if it is free
	position uint32
}

// add takes a hash that is not 0.
func (x *hashIndex) add(hash uint64) (position int, isNew bool) {
	if 3*x.count >= 2*len(x.slots) {
		x.grow()
	}
	halves := [2]uint32{uint32(hash >> 32), uint32(hash)}
	slot := x.slotOf(halves)
	if slot.hash == halves {
		return int(slot.position), false
	}
	*slot = hashSlot{halves, uint32(x.count)}
	x.count++
	return x.count - 1, true
}

// slotOf returns the slot that has the hash, or else the free one where it belongs.
func (x *hashIndex) slotOf(hash [2]uint32) *hashSlot {
	mask := uint32(len(x.slots) - 1)
	// By the leading bits, so that growing fills the new table in order.
	for at := hash[0] >> bits.LeadingZeros32(mask); ; at++ {
		if slot := &x.slots[at&mask]; slot.hash == hash || slot.hash == [2]uint32{} {
			return slot
		}
	}
}

func (x *hashIndex) grow() {
	const least = 1024
	old := x.slots
	x.slots = make([]hashSlot, max(2*len(old), least))
	for _, slot := range old {
		if slot.hash != [2]uint32{} {
			*x.slotOf(slot.hash) = slot
		}
	}
}
