package pagefacts

import (
	"bytes"
	"encoding/binary"
	"unicode"
	"unicode/utf8"
)

// spacedWords counts what spaces separate in collapsed text.
func spacedWords(text []byte) int {
	if len(text) == 0 {
		return 0
	}
	return bytes.Count(text, []byte(" ")) + 1
}

// unspacedWords counts in the scripts that are written without spaces. Each Chinese or Japanese
// character is a word, as in word processors, and so are every four letters of Thai and its kin.
func unspacedWords(text []byte) int {
	const (
		lettersPerWord = 4
		firstLeadByte  = 0xE0 // in UTF-8, these scripts start with this byte or a higher one
		symbolLeadByte = 0xE2 // starts punctuation and symbols
	)
	var ideographs, letters int
	for len(text) > 0 {
		for len(text) > 32 && isASCII((*[32]byte)(text)) {
			text = text[32:]
		}
		some := text[:min(len(text), 32)]
		for i, c := range some {
			if c < firstLeadByte || c == symbolLeadByte {
				continue
			}
			r, _ := utf8.DecodeRune(text[i:])
			if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) {
				ideographs++
			} else if unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.Tibetan) {
				letters++
			}
		}
		text = text[len(some):]
	}
	return ideographs + letters/lettersPerWord
}

func isASCII(text *[32]byte) bool {
	order := binary.LittleEndian
	return (order.Uint64(text[:])|order.Uint64(text[8:])|order.Uint64(text[16:])|order.Uint64(text[24:]))&highBits == 0
}
