package queue

// An IDSet has a bit for each ID. The zero value is empty.
type IDSet []byte

// Add grows the set as needed.
func (s *IDSet) Add(id ID) {
	if lacking := int(id/8) + 1 - len(*s); lacking > 0 {
		*s = append(*s, make([]byte, lacking)...)
	}
	(*s)[id/8] |= 1 << (id % 8)
}

// Has reports whether the ID was added.
func (s IDSet) Has(id ID) bool { return int(id/8) < len(s) && s[id/8]&(1<<(id%8)) != 0 }
