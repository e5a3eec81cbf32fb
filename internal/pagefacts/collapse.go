package pagefacts

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Masks for testing eight bytes of text at once. A test answers for a byte in that byte's high bit.
const (
	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// blanksIn finds the bytes that are a space or below.
func blanksIn(eight uint64) uint64 {
	return ^((eight | highBits) - (' '+1)*eachByte | eight) & highBits
}

// firstAmpersandIn finds that byte, and may be wrong about later ones.
func firstAmpersandIn(eight uint64) uint64 {
	differences := eight ^ '&'*eachByte
	return (differences - eachByte) &^ differences & highBits
}

// appendCollapsed appends text with each run of white space and control characters as one space.
func appendCollapsed(dst, text []byte) []byte {
	for {
		dst = slices.Grow(dst, len(text)+8)
		written, read := collapse(dst[:cap(dst)], len(dst), text)
		if read == len(text) {
			return dst[:written]
		}
		dst = append(dst[:written], '&')
		text = text[read+1:]
	}
}

// collapse writes to dst from offset n on, until text ends or has an "&". It returns where it got to in each.
// All visible text passes here, eight bytes at a time, so dst must have eight to spare.
func collapse(dst []byte, n int, text []byte) (written, read int) {
	var afterBlank uint64
	if n == 0 || dst[n-1] == ' ' {
		afterBlank = 0x80
	}
	at := 0
	for at < len(text) {
		eight := eightFrom(text, at)
		blanks := blanksIn(eight)
		stops := blanks&(blanks<<8|afterBlank) | firstAmpersandIn(eight)
		blankBytes := blanks >> 7 * 0xFF
		binary.LittleEndian.PutUint64(dst[n:n+8], eight&^blankBytes|blanks>>2)
		if stops == 0 && at+8 <= len(text) {
			n, at = n+8, at+8
			afterBlank = blanks >> 56
			continue
		}
		plain := min(bits.TrailingZeros64(stops)/8, len(text)-at)
		n, at = n+plain, at+plain
		if at == len(text) || text[at] == '&' {
			break
		}
		for run := 8; run == 8 && at < len(text); at += run {
			run = bits.TrailingZeros64(^blanksIn(eightFrom(text, at))&highBits) / 8
		}
	}
	return n, min(at, len(text))
}

// eightFrom may read past the length of text, but not past its capacity.
func eightFrom(text []byte, at int) uint64 {
	if at+8 <= cap(text) {
		return binary.LittleEndian.Uint64(text[at : at+8])
	}
	var padded [8]byte
	copy(padded[:], text[at:])
	return binary.LittleEndian.Uint64(padded[:])
}

func appendSpace(text []byte) []byte {
	if n := len(text); n > 0 && text[n-1] != ' ' {
		return append(text, ' ')
	}
	return text
}
