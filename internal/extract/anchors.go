package extract

import (
	"bytes"

	"github.com/zeebo/xxh3"
)

// recentAnchors remembers the targets of one page's anchors as they are written, so that
// each is resolved, offered to the queue and numbered once. A new target replaces the one in its slot.
type recentAnchors struct {
	page  uint64 // counts them, so that no slot needs clearing
	slots [512]recentAnchor
}

type recentAnchor struct {
	page   uint64
	target []byte
	link   int // its index among the page's links
}

func (a *recentAnchors) forget() { a.page++ }

func (a *recentAnchors) slotFor(target []byte) *recentAnchor {
	return &a.slots[xxh3.Hash(target)%uint64(len(a.slots))]
}

func (a *recentAnchors) holds(slot *recentAnchor, target []byte) bool {
	return slot.page == a.page && bytes.Equal(slot.target, target)
}

func (a *recentAnchors) put(slot *recentAnchor, target []byte, link int) {
	const longest = 256
	if len(target) <= longest {
		*slot = recentAnchor{a.page, append(slot.target[:0], target...), link}
	}
}
