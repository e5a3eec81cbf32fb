package fetch

import (
	"io"
	"math/bits"
	"sync"

	"github.com/politely/politely/internal/budget"
)

// A buffer's size is a power of two, from the least to the largest.
const (
	leastBufferBits   = 14
	largestBufferBits = 22
)

// These hold no state, only memory to reuse.
var (
	bufferPools [largestBufferBits + 1]sync.Pool // of *buffer, by the bits of their size
	// largeBuffers has a place for each buffer over budget.FreeSize that may be in use. Nothing waits for one.
	largeBuffers = make(chan struct{}, 8)
)

// A buffer is reused memory for a body. colly would allocate twice its size.
type buffer struct{ data []byte }

// newBuffer returns an empty buffer of at least the size, or nil if the process can spare none so large.
func newBuffer(size int64) *buffer {
	sizeBits := max(bits.Len64(uint64(max(size, 1)-1)), leastBufferBits)
	if sizeBits > largestBufferBits {
		return nil
	}
	if 1<<sizeBits > budget.FreeSize {
		select {
		case largeBuffers <- struct{}{}:
		default:
			return nil
		}
	}
	if b, ok := bufferPools[sizeBits].Get().(*buffer); ok {
		return b
	}
	return &buffer{make([]byte, 0, 1<<sizeBits)}
}

func (b *buffer) release() {
	if b == nil {
		return
	}
	if cap(b.data) > budget.FreeSize {
		<-largeBuffers
	}
	b.data = b.data[:0]
	bufferPools[bits.Len(uint(cap(b.data)-1))].Put(b)
}

// fill reads until the buffer is full, which gives no error, or the source ends, which gives io.EOF.
func (b *buffer) fill(source io.Reader) error {
	for len(b.data) < cap(b.data) {
		n, err := source.Read(b.data[len(b.data):cap(b.data)])
		b.data = b.data[:len(b.data)+n]
		if err != nil {
			return err
		}
	}
	return nil
}
