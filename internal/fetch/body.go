package fetch

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"net/http"

	"github.com/politely/politely/internal/budget"
	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/internal/sitemap"
	"github.com/politely/politely/storage"
)

// sizeLimits are sizes after decompression, by purpose. A longer body is cut, and flagged as truncated.
var sizeLimits = [...]int64{
	scheduler.ForPage:     16 << 20,
	scheduler.ForAsset:    16 << 20,
	scheduler.ForResource: 16 << 20,
	scheduler.ForRobots:   4 << 20,
	scheduler.ForSitemap:  sitemap.MaxSize + 1, // so that its parser sees that it is too large
}

// An unwanted body of up to this size is read all the same, to keep the connection.
const maxDrainSize = 32 << 10

// A body is what colly reads in place of a response's own: decoded, and cut at a
// limit. colly itself would gunzip without a limit, and by the URL's name.
type body struct {
	raw          io.ReadCloser
	declaredSize int64 // -1 if unknown

	decoded  io.Reader // nil if the body is not wanted
	decoders []io.Closer
	limit    int64

	size      int64 // that has been read
	truncated bool
	buffer    *buffer // has the whole body, if that was read ahead
	spill     *spill  // has it instead, if no buffer would hold it
}

func (b *body) wanted() bool { return b.decoded != nil }

// open makes the body readable. Any error comes with the first Read.
func (b *body) open(header http.Header, limit int64) {
	b.decoded, b.limit = b.raw, limit
	decoders, err := decodersFor(header)
	if err != nil {
		b.decoded = failingReader{err}
	}
	for _, open := range decoders {
		decoded, err := open(b.decoded)
		if err != nil {
			b.decoded = failingReader{err} // an empty body gives io.EOF, and so is no failure
			return
		}
		b.decoded = decoded
		b.decoders = append(b.decoders, decoded)
	}
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

// sniff returns the type that the start of the body suggests.
func (b *body) sniff() string {
	const sniffSize = 512
	start, err := io.ReadAll(io.LimitReader(b.decoded, sniffSize))
	if err != nil {
		b.decoded = failingReader{err}
		return ""
	}
	b.decoded = io.MultiReader(bytes.NewReader(start), b.decoded)
	return http.DetectContentType(start)
}

// measure reads the body as it is sent, and keeps none of it. If it is cut, it is at least that large.
func (b *body) measure(limit int64) (size int64, isCut bool) {
	size, err := io.CopyN(io.Discard, b.raw, limit)
	return size, !errors.Is(err, io.EOF)
}

// discard leaves colly nothing to read.
func (b *body) discard(page *storage.Page) {
	b.decoded = nil
	mayBeShort := b.declaredSize <= maxDrainSize && (b.declaredSize > 0 || !page.OK())
	// A server's call for a pause must reach the scheduler at once.
	if mayBeShort && page.Outcome != storage.Failed {
		_, _ = io.CopyN(io.Discard, b.raw, maxDrainSize+1) // the status stands whatever happens
	}
}

// readAhead takes in the whole body, and leaves colly only the error, if any.
func (b *body) readAhead() {
	err := b.fillBuffer()
	if err == nil {
		err = b.spillOver()
	}
	b.decoded = failingReader{cmp.Or(err, io.EOF)}
}

// fillBuffer returns nil if the body goes on past the largest buffer that is to be had.
func (b *body) fillBuffer() error {
	expected := b.declaredSize + 1 // the read that finds the end needs room too
	if len(b.decoders) > 0 {
		const usualRatio = 4
		expected = min(expected*usualRatio, budget.FreeSize)
	}
	b.buffer = newBuffer(expected)
	for b.buffer != nil {
		if err := b.buffer.fill(b); err != nil {
			return err
		}
		larger := newBuffer(2 * int64(len(b.buffer.data)))
		if larger == nil {
			break
		}
		larger.data = append(larger.data, b.buffer.data...)
		b.buffer.release()
		b.buffer = larger
	}
	return nil
}

// spillOver moves what has been read to a spill, and adds the rest.
func (b *body) spillOver() error {
	b.spill = newSpill()
	if b.buffer != nil {
		_, _ = b.spill.Write(b.buffer.data) // a spill takes everything
		b.buffer.release()
		b.buffer = nil
	}
	_, err := io.Copy(b.spill, b)
	return err
}

// load returns a body that was read ahead, once the budget has room for what will be made of it.
func (b *body) load(memory *budget.Claim) ([]byte, error) {
	if !memory.Acquire(b.size) {
		return nil, errStopped
	}
	if b.spill != nil {
		return b.spill.load()
	}
	return b.buffer.data, nil
}

// release ends the life of what was read ahead.
func (b *body) release() {
	if b == nil {
		return
	}
	b.buffer.release()
	if b.spill != nil {
		b.spill.close()
	}
}

func (b *body) Read(p []byte) (int, error) {
	if !b.wanted() || b.truncated {
		return 0, io.EOF
	}
	n, err := b.decoded.Read(p)
	if room := b.limit - b.size; int64(n) > room {
		b.truncated = true
		n, err = int(room), io.EOF
	}
	b.size += int64(n)
	return n, err
}

func (b *body) Close() error {
	for _, decoder := range b.decoders {
		_ = decoder.Close() // Read has reported any fault
	}
	b.decoders = nil
	return b.raw.Close()
}
