package htmltoken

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
		ownBytes := uint64(1)<<(8*uint(len(name))) - 1
		return eightAt(name, 0)&ownBytes | lowerCaseBits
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
