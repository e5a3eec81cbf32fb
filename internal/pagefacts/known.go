package pagefacts

import (
	"bytes"

	"github.com/zeebo/xxh3"
)

const maxKnownTag = 61 // which makes an entry 64 bytes

// A knownTag is one that the lexer has read before, and whose attributes were
// of no use. A site has a few hundred such, like `<span class="name">` and
// `</p>`, and they make up most of its markup.
type knownTag struct {
	text [maxKnownTag]byte
	size uint8
	kind element
}

type knownTags [1024]knownTag

// lookUp takes what is ahead, up to the first ">", for a tag. If that cannot be known, the entry is nil.
func (k *knownTags) lookUp(ahead []byte) (tag []byte, entry *knownTag) {
	if bytes.HasPrefix(ahead, []byte("<a ")) { // the commonest of those that never are
		return nil, nil
	}
	end := bytes.IndexByte(ahead[:min(len(ahead), maxKnownTag)], '>')
	if end < 0 {
		return nil, nil
	}
	tag = ahead[:end+1]
	return tag, &k[xxh3.Hash(tag)%uint64(len(k))]
}

func (t *knownTag) is(tag []byte) bool { return t != nil && bytes.Equal(t.text[:t.size], tag) }

func (t *knownTag) set(tag []byte, kind element) { t.size, t.kind = uint8(copy(t.text[:], tag)), kind }
