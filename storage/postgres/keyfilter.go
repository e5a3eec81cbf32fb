package postgres

import "encoding/binary"

const filterBits = 1 << 22

// A keyFilter is a Bloom filter of the URLs that a writer has stored. While no other
// writer has stored any, it spares a search for most new ones. The zero value is empty.
type keyFilter struct {
	words []uint64
	urls  int // that the run had after this writer's last commit, if all of them have been added
}

// bitsOf takes the part of a URL's key that is a hash.
func bitsOf(k key) [2]uint32 {
	return [2]uint32{binary.BigEndian.Uint32(k[8:]) % filterBits, binary.BigEndian.Uint32(k[12:]) % filterBits}
}

func (f *keyFilter) add(k key) {
	if f.words == nil {
		f.words = make([]uint64, filterBits/64)
	}
	for _, bit := range bitsOf(k) {
		f.words[bit/64] |= 1 << (bit % 64)
	}
}

func (f *keyFilter) lacks(k key) bool {
	for _, bit := range bitsOf(k) {
		if f.words == nil || f.words[bit/64]&(1<<(bit%64)) == 0 {
			return true
		}
	}
	return false
}
