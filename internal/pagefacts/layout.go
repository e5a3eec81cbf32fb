package pagefacts

import (
	"bytes"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/politely/politely/internal/htmltoken"
)

// A block is an element that shapes the layout.
type block struct {
	tag     htmltoken.Tag
	classes []byte
}

// name is a hash of the tag and the first class. It passes over classes with digits, which number a post or a build.
func (b block) name() uint16 {
	hash := xxh3.HashString(b.tag.String())
	for class := range bytes.FieldsSeq(b.classes) {
		if !bytes.ContainsAny(class, "0123456789") {
			return uint16(xxh3.HashSeed(class, hash))
		}
	}
	return uint16(hash)
}

// A layout works out a signature that the pages of one template share, whatever they say. It is made of
// the body's class, the first blocks directly in the body, and the blocks around the first h1, main and article.
// The blocks within and after those are left out, as authors write them.
type layout struct {
	open      []block
	tooDeep   int             // open blocks that are not in open
	landmarks []htmltoken.Tag // the elements whose first has been seen
	features  []uint64
	topDivs   int // plain blocks directly in the body
}

const maxLayoutDepth, maxLayoutFeatures = 256, 64

func (l *layout) reset() {
	*l = layout{open: l.open[:0], landmarks: l.landmarks[:0], features: l.features[:0]}
}

func (l *layout) start(b block) {
	if l.isFirstLandmark(b.tag) || len(l.open) == 0 && l.framesPage(b.tag) {
		l.addPathTo(b)
	}
	if !holdsBlocks(b.tag) {
		return
	}
	if len(l.open) == maxLayoutDepth {
		l.tooDeep++
		return
	}
	l.open = append(l.open, b)
}

func (l *layout) end(tag htmltoken.Tag) {
	if !holdsBlocks(tag) {
		return
	}
	if l.tooDeep > 0 {
		l.tooDeep--
	} else if len(l.open) > 0 {
		l.open = l.open[:len(l.open)-1]
	}
}

// holdsBlocks is false for the layout elements whose end tag cannot be relied on.
func holdsBlocks(tag htmltoken.Tag) bool { return tag != htmltoken.Body && tag != htmltoken.H1 }

// framesPage takes a block directly in the body. On a page with no wrapper, the later divs and headings are content.
func (l *layout) framesPage(tag htmltoken.Tag) bool {
	const maxTopDivs = 2
	if tag != htmltoken.Div && tag != htmltoken.Section {
		return tag != htmltoken.H1
	}
	l.topDivs++
	return l.topDivs <= maxTopDivs
}

func (l *layout) isFirstLandmark(tag htmltoken.Tag) bool {
	isLandmark := tag == htmltoken.H1 || tag == htmltoken.Main || tag == htmltoken.Article
	if !isLandmark || slices.Contains(l.landmarks, tag) {
		return false
	}
	l.landmarks = append(l.landmarks, tag)
	return true
}

func (l *layout) addPathTo(last block) {
	const prime = 0x100000001B3
	var path uint64
	for _, b := range append(l.open, last) {
		path = path*prime + uint64(b.name()) + 1
	}
	if len(l.features) < maxLayoutFeatures && !slices.Contains(l.features, path) {
		l.features = append(l.features, path)
	}
}

// signature is never 0, and does not depend on the order or number of like blocks.
func (l *layout) signature() uint32 {
	var sum uint64
	for _, feature := range l.features {
		sum += xxh3.HashSeed(nil, feature)
	}
	return max(uint32(sum), 1)
}
