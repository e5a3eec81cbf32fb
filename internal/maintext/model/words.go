package model

import (
	"unicode"
	"unicode/utf8"

	"github.com/politely/politely/internal/maintext/outline"
)

// A style counts what one block's text is made of.
type style struct {
	bytes, words      int32
	capitalized       int32 // words
	capitals, digits  int32
	stops, commas     int32
	symbols, foreign  int32 // currency signs; letters outside ASCII
	common            int32 // words that every English sentence has some of
	personal          int32 // words by which reviewers and commenters speak of themselves
	last              rune
	hash              uint32 // of all its words
	firstWord, nWords int32  // the range of the hashes of its opening words
}

// maxWords is how many of a block's words are looked up.
const maxWords = 40

var commonWords = func() (set [256]uint32) {
	for _, word := range []string{"the", "of", "and", "to", "in", "is", "that", "it", "for", "with", "as", "are", "be", "this"} {
		set[outline.Hash(word)>>24] = outline.Hash(word)
	}
	return set
}()

var wordI, wordMy = outline.Hash("i"), outline.Hash("my")

func isCommon(word uint32) bool { return commonWords[word>>24] == word }

// measure returns the style of a text, and appends the hashes of its opening words.
func measure(text []byte, hashes []uint32) (style, []uint32) {
	s := style{bytes: int32(len(text)), firstWord: int32(len(hashes))}
	for i := 0; i < len(text); {
		word, end := s.readWord(text, i)
		if end == i {
			i += s.countMark(text[i:])
			continue
		}
		if text[i]-'A' < 26 {
			s.capitalized++
		}
		if isCommon(word) {
			s.common++
		}
		if word == wordI || word == wordMy {
			s.personal++
		}
		if s.words < maxWords {
			hashes = append(hashes, word)
		}
		s.words++
		s.hash = outline.HashNext(s.hash, word)
		i = end
	}
	s.nWords = min(s.words, maxWords)
	s.last, _ = utf8.DecodeLastRune(text)
	return s, hashes
}

// readWord hashes the word at start, if there is one. All numbers of one length have the same hash.
func (s *style) readWord(text []byte, start int) (hash uint32, end int) {
	// Where a script has no spaces, a word is taken to be two ideographs or five letters long.
	const wordLength, ideographLength, letterLength = 10, 5, 2
	hash = outline.HashStart
	length := 0
	for end = start; end < len(text) && length < wordLength; end++ {
		switch c := text[end]; {
		case c-'a' < 26:
			hash = outline.HashNext(hash, uint32(c))
		case c-'A' < 26:
			hash = outline.HashNext(hash, uint32(c|0x20))
			s.capitals++
		case c-'0' < 10:
			hash = outline.HashNext(hash, '0')
			s.digits++
		case c < utf8.RuneSelf:
			return hash, end
		default:
			r, width := utf8.DecodeRune(text[end:])
			if !isLetter(r) {
				return hash, end
			}
			if r >= 0x3040 && r < 0xA000 {
				length += ideographLength
			} else if r >= 0x0E00 && r < 0x10A0 || r >= 0x1780 && r < 0x1800 {
				length += letterLength
			}
			hash = outline.HashNext(hash, uint32(r))
			s.foreign++
			end += width - 1
		}
	}
	return hash, end
}

func isLetter(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) }

// countMark counts the character that text begins with, and returns its length.
func (s *style) countMark(text []byte) int {
	if text[0] == ' ' {
		return 1
	}
	r, width := utf8.DecodeRune(text)
	switch {
	case isStop(r):
		s.stops++
	case r == ',' || r == ';' || r == '，' || r == '、' || r == '،':
		s.commas++
	case r == '$' || r == '€' || r == '£' || r == '¥' || r == '₹':
		s.symbols++
	}
	return width
}

func isStop(r rune) bool {
	switch r {
	case '.', '!', '?', '。', '！', '？', '।', '؟':
		return true
	default:
		return false
	}
}
