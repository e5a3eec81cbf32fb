package htmltoken

import (
	"encoding/binary"
	"math/bits"
)

// A nameTable finds the index of a name in a list, in any letter case. Index 0 stands for all other names.
type nameTable struct {
	names []string
	keys  [256]uint64          // of each name: its first eight bytes
	slots [1 << slotBits]uint8 // indexes, by the hash of the key, with linear probing
}

const slotBits = 12

// slotOf has a multiplier under which no two shortcuts collide. If they do, one of them is only slower.
func slotOf(key uint64) uint64 { return key * 0x5C3E95827016E9F >> (64 - slotBits) }

func newNameTable(names []string) *nameTable {
	table := &nameTable{names: names}
	for index := 1; index < len(names); index++ {
		key := keyOf([]byte(names[index]))
		slot := slotOf(key)
		for table.slots[slot] != 0 {
			slot = (slot + 1) % (1 << slotBits)
		}
		table.keys[index] = key
		table.slots[slot] = uint8(index)
	}
	return table
}

// keyOf is the same for a name in any letter case.
func keyOf(name []byte) uint64 {
	const lowerCaseBits = 0x20 * eachByte
	if cap(name) >= 8 {
		return eightAt(name, 0)&(1<<(8*uint(len(name)))-1) | lowerCaseBits
	}
	return pack(name) | lowerCaseBits
}

// pack takes up to eight bytes.
func pack(text []byte) (eight uint64) {
	for i, c := range text {
		eight |= uint64(c) << (8 * i % 64)
	}
	return eight
}

// read takes the name at an offset, up to a byte of the given class.
func (n *nameTable) read(page []byte, start int, ends class) (index uint8, end int) {
	end = start + 1 // the first byte belongs to it, even if it is "="
	for end < len(page) && classes[page[end]]&ends == 0 {
		end++
	}
	name := page[start:end]
	key := keyOf(name)
	for slot := slotOf(key); n.slots[slot] != 0; slot = (slot + 1) % (1 << slotBits) {
		index = n.slots[slot]
		if n.keys[index] == key && isName(name, n.names[index]) {
			return index, end
		}
	}
	return 0, end
}

// isName compares as HTML does, which folds only ASCII letters.
func isName(text []byte, lowerCase string) bool {
	if len(text) != len(lowerCase) {
		return false
	}
	for i, c := range text {
		if lower(c) != lowerCase[i] {
			return false
		}
	}
	return true
}

// A class is a set of the kinds of byte that have a meaning in markup.
type class uint8

const (
	space class = 1 << iota
	slash
	closer
	equals
	encoded // is rewritten in text and values

	endsTagName  = space | slash | closer
	endsAttrName = endsTagName | equals
)

var classes = [256]class{
	' ': space, '\t': space, '\n': space, '\r': space | encoded, '\f': space, '/': slash, '>': closer, '=': equals,
	'&': encoded, 0: encoded,
}

func skip(page []byte, at int, skipped class) int {
	for at < len(page) && classes[page[at]]&skipped != 0 {
		at++
	}
	return at
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func isDigit(c byte) bool { return c-'0' < 10 }

func lower(c byte) byte {
	if c-'A' < 26 {
		return c | 0x20
	}
	return c
}

// These are for testing eight bytes at once.
const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

func eightAt(page []byte, at int) uint64 { return binary.LittleEndian.Uint64(page[at : at+8]) }

// zerosIn sets the high bit of the first byte that is zero, and of none before it. Other bits mean nothing.
func zerosIn(eight uint64) uint64 { return (eight - eachByte) &^ eight }

// firstEqual returns the position of the first c in eight bytes, or else 8.
func firstEqual(eight uint64, c byte) int {
	return bits.TrailingZeros64(zerosIn(eight^uint64(c)*eachByte)&highBits) / 8
}
