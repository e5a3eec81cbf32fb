package trap

import (
	"encoding/binary"
	"math/bits"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

const (
	featureSize = 4 // bytes
	maxPhrases  = 2048
	maxFiles    = 512
	odd         = 0x9E3779B97F4A7C15
)

// A Sampler reduces a page to its features: a hash for each phrase, image and file that it shows.
// It reuses its buffers, and is not safe for concurrent use.
type Sampler struct {
	url         urlWords
	isVariant   bool
	phraseWords int // the most in a phrase of the current text; 0 for no limit
	features    []byte

	phrase   uint64 // so far
	unnamed  uint64 // all of the page but noise and what its URL says
	named    uint64 // all of the page but noise
	pending  word   // a number that the next word may yet show to be noise
	cueReach int    // for how many more words a number is noise
}

// A Place is where the crawl has found a page.
type Place struct {
	URL    string
	Depth  queue.Depth
	IsLent bool
}

// A Text is a page's main text, in the pieces that its tags make.
type Text struct {
	Bytes []byte
	Ends  []int // of the pieces
}

// A skim reads only this many bytes at the ends of a text word by word.
const head, tail = 512, 256

// Describe sets the page's fingerprints, and puts all its features in Novelty for [Detector.Observe] to sift.
func (s *Sampler) Describe(place Place, page *storage.Page, text Text, links []storage.Link) {
	s.url.read(place.URL, place.Depth)
	variant := isVariant(place.URL, page)
	read := func(addText func(Text), asVariant bool) (fingerprint uint64) {
		*s = Sampler{url: s.url, features: s.features[:0], isVariant: asVariant}
		s.addText([]byte(page.HTML.Title))
		addText(text)
		s.addPending()
		if repeatedSegment(place.URL) == "" && !isPastBelief(place.URL, place.Depth) {
			s.addFiles(place.URL, links)
		}
		return s.unnamed>>32<<32 | s.named>>32
	}
	switch {
	case len(text.Bytes) <= head+tail:
		page.HTML.Fingerprint = read(s.addWhole, variant)
	case place.IsLent || variant || mayBeMadeUp(place.URL):
		page.HTML.SkimFingerprint = read(s.skim, false)
		page.HTML.Fingerprint = read(s.addWhole, variant)
	default:
		page.HTML.Fingerprint = read(s.skim, false)
	}
	page.HTML.Novelty = string(s.features)
}

// mayBeMadeUp reports a URL with a query or a generated ID, of which a site can give new ones each night.
func mayBeMadeUp(url string) bool {
	for segment := range strings.SplitSeq(weburl.Target(url), "/") {
		if isToken(segment) {
			return true
		}
	}
	return strings.Contains(url, "?")
}

func (s *Sampler) addWhole(text Text) { s.addPieces(text.Bytes, 0, text.Ends) }

func (s *Sampler) addPieces(text []byte, start int, ends []int) {
	for _, end := range ends {
		s.addText(text[start:end])
		start = end
	}
}

// skim reads only the ends of a long text word by word, as clocks and echoes are mostly there.
// It may overlook content: the page's links are then lent, and those pages are read in full.
func (s *Sampler) skim(text Text) {
	first, _ := slices.BinarySearch(text.Ends, head)
	last, _ := slices.BinarySearch(text.Ends, len(text.Bytes)-tail)
	start := 0
	if first > 0 {
		start = text.Ends[first-1]
	}
	s.addPieces(text.Bytes, 0, text.Ends[:first])
	s.addParagraphs(text.Bytes, start, text.Ends[first:last+1])
	middle := xxh3.Hash(text.Bytes[start:text.Ends[last]])
	s.unnamed = mix(s.unnamed, middle)
	s.named = mix(s.named, middle)
	s.addPieces(text.Bytes, text.Ends[last], text.Ends[last+1:])
}

// addParagraphs takes the opening of the first long pieces as phrases, but not one with a number, which may be noise.
func (s *Sampler) addParagraphs(text []byte, start int, ends []int) {
	const openingSize, maxParagraphs = 96, 24
	taken := 0
	for _, end := range ends {
		if end-start >= openingSize && !holdsDigit(text[start:start+openingSize]) {
			s.addPhrase(xxh3.Hash(text[start : start+openingSize]))
			taken++
		}
		if taken == maxParagraphs {
			return
		}
		start = end
	}
}

// holdsDigit tests eight bytes at once. The length of text must be a multiple of that.
func holdsDigit(text []byte) bool {
	const eachByte, highBits = 0x0101010101010101, 0x8080808080808080
	var found uint64
	for ; len(text) >= 8; text = text[8:] {
		values := binary.LittleEndian.Uint64(text) ^ '0'*eachByte
		found |= ^((values | highBits) - 10*eachByte | values)
	}
	return found&highBits != 0
}

func mix(sum, hash uint64) uint64 { return (bits.RotateLeft64(sum, 29) ^ hash) * odd }

func (s *Sampler) addFeature(hash uint64) {
	s.features = binary.LittleEndian.AppendUint32(s.features, uint32(hash>>32))
}

func (s *Sampler) addPhrase(hash uint64) {
	if len(s.features) < maxPhrases*featureSize {
		s.addFeature(hash)
	}
}

func (s *Sampler) addFiles(pageURL string, links []storage.Link) {
	folder := weburl.Folder(pageURL)
	files := make([]uint64, 0, maxFiles)
	for i := 0; i < len(links) && len(files) < maxFiles; i++ {
		if !isFile(&links[i]) {
			continue
		}
		// Each counts once, as the links may have come without their repeats.
		if hash := fileHash(links[i].URL, folder); !slices.Contains(files, hash) {
			s.addFeature(hash)
			s.unnamed = mix(s.unnamed, hash)
			files = append(files, hash)
		}
	}
}

func isFile(link *storage.Link) bool {
	switch link.Kind {
	case storage.LinkImage, storage.LinkMedia:
		return !strings.Contains(link.URL, "captcha")
	case storage.LinkAnchor:
		return isDownload(link.URL)
	default:
		return false
	}
}

func isDownload(url string) bool {
	switch path.Ext(url[max(len(url)-len(".docx"), 0):]) {
	case ".pdf", ".doc", ".docx", ".odt", ".rtf", ".epub", ".xls", ".xlsx", ".ods", ".csv", ".ppt", ".pptx",
		".zip", ".gz", ".xz", ".bz2", ".jpg", ".jpeg", ".png", ".gif", ".webp", ".mp3", ".mp4":
		return true
	default:
		return false
	}
}

// fileHash leaves out the parts of a file's URL that may be new on each page while the file is not.
func fileHash(url, pageFolder string) (hash uint64) {
	address, query, _ := strings.Cut(url, "?")
	if strings.HasPrefix(address, pageFolder) { // a relative link, which gives a new URL in each folder
		const keptSegments = 3
		fromEnd := strings.Count(address, "/") + 1
		for segment := range strings.SplitSeq(address, "/") {
			mayNameFile := fromEnd <= keptSegments || hasDigit(segment)
			if fromEnd == 1 || mayNameFile && !isToken(segment) {
				hash = mix(hash, xxh3.HashString(segment))
			}
			fromEnd--
		}
	} else {
		hash = mix(hash, xxh3.HashString(address))
	}
	for parameter := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		if !slices.Contains(cacheBusters, name) && !isToken(name) && !isToken(value) {
			hash = mix(hash, xxh3.HashString(parameter))
		}
	}
	return hash
}

var cacheBusters = []string{"_", "cb", "nocache", "r", "rand", "random", "rnd", "t", "time", "timestamp", "ts", "v", "ver"}

// isToken reports whether text seems to be a generated ID, such as a session's.
func isToken(text string) bool {
	const minLength = 10
	return len(text) >= minLength && hasDigit(text) && !strings.ContainsAny(text, "-_./%")
}
