// Package bodypack compresses the bodies that a crawl keeps, and stores those of one site in a folder.
//
// Bodies are appended to numbered packs, and a pack is never changed in place. Each has an
// index, which is only a cache: a pack without one is read from end to end. Any number of
// processes may read a folder while one writes it.
package bodypack

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/politely/politely/storage/facts"
)

var (
	// ErrMissing reports a body that the store does not have.
	ErrMissing = errors.New("is missing")
	// ErrChecksum reports a body that is not as it was written.
	ErrChecksum = errors.New("fails its checksum")
)

const (
	checksumSize = 4
	// maxContent is far above the size at which a crawl cuts a body. It bounds what a damaged length can cost.
	maxContent = 64 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// A Body is content in its stored form.
type Body struct {
	ID facts.BodyID
	// Data is a zstd frame, followed by a CRC-32 of the ID and the frame.
	Data []byte
}

// The coders hold no state, only memory to reuse. Their options are valid.
var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20), zstd.WithEncoderCRC(false))
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecoderMaxMemory(maxContent))
		return d
	})
)

// Pack compresses content that is not empty, and whose ID is known.
func Pack(id facts.BodyID, content []byte) Body {
	const usualRatio = 4
	frame := encoder().EncodeAll(content, make([]byte, 0, len(content)/usualRatio+512))
	return Body{ID: id, Data: binary.LittleEndian.AppendUint32(frame, checksum(id, frame))}
}

func checksum(id facts.BodyID, frame []byte) uint32 {
	return crc32.Update(crc32.Checksum(id[:], castagnoli), castagnoli, frame)
}

func (b Body) frame() []byte { return b.Data[:len(b.Data)-checksumSize] }

// IsSound reports whether the body is as it was packed. That costs far less than unpacking it.
func (b Body) IsSound() bool {
	if len(b.Data) <= checksumSize {
		return false
	}
	return checksum(b.ID, b.frame()) == binary.LittleEndian.Uint32(b.Data[len(b.frame()):])
}

// Unpack appends the content to a buffer, which may be nil.
func (b Body) Unpack(buffer []byte) ([]byte, error) {
	if !b.IsSound() {
		return nil, ErrChecksum
	}
	return decoder().DecodeAll(b.frame(), buffer)
}
