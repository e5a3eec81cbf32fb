package pagefacts

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/politely/politely/storage/facts"
)

// minSketchWords is the length of the shortest text for which "90% alike" means something.
const minSketchWords = 50

// sketchOf sums up the pairs of neighbouring words in collapsed text.
func (s *Scanner) sketchOf(text []byte, hasUnspaced bool) facts.Sketch {
	var sketch facts.SketchBuilder
	s.padded = append(roomFor(s.padded, len(text)+2*stride), margin[:8]...)
	s.padded = append(s.padded, text...)
	s.padded = append(append(s.padded, ' '), margin...)
	addWordPairs(&sketch, s.padded)
	if hasUnspaced {
		addCharacterPairs(&sketch, text)
	}
	return sketch.Sketch()
}

const stride = 64

// margin lets the first and the last word be read like any other.
var margin = bytes.Repeat([]byte("."), stride)

// addWordPairs sees all main text, so for speed it finds the spaces of a stride at once, and knows a word by its last eight bytes.
func addWordPairs(sketch *facts.SketchBuilder, text []byte) {
	const salt = 0x6C078965 // tells a pair from its reverse
	var previous uint64
	for ; len(text) >= 8+stride; text = text[stride:] {
		window := (*[8 + stride]byte)(text)
		for spaces := spacesIn((*[stride]byte)(window[8:])); spaces != 0; spaces &= spaces - 1 {
			end := bits.TrailingZeros64(spaces) % stride
			before := binary.BigEndian.Uint64(window[end : end+8])
			earlier := blanksIn(before)
			word := before & (earlier ^ (earlier - 1)) // without the words before it
			sketch.Add((previous ^ salt) * word)
			previous = word
		}
	}
}

// spacesIn returns a bit for each byte, which is set for a space.
func spacesIn(text *[stride]byte) (spaces uint64) {
	const gather = 0x0002040810204081 // moves the high bits of all bytes into the top byte
	for at := 0; at < stride; at += 8 {
		spaces = spaces>>8 | blanksIn(binary.LittleEndian.Uint64(text[at:at+8]))*gather&(0xFF<<56)
	}
	return spaces
}

// addCharacterPairs is for the scripts that have no spaces, such as Chinese and Thai. Their characters take three bytes.
func addCharacterPairs(sketch *facts.SketchBuilder, text []byte) {
	const firstLeadByte, pairMask = 0xE0, 1<<48 - 1
	for ; len(text) >= 8; text = text[1:] {
		if text[0] >= firstLeadByte {
			sketch.Add(binary.LittleEndian.Uint64(text) & pairMask)
		}
	}
}
