package fetch

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

const (
	maxCodings    = 3       // on top of each other; each takes memory
	maxZstdWindow = 8 << 20 // RFC 9659
)

// A decoder undoes one content coding. Closing it does not close its source.
type decoder func(source io.Reader) (io.ReadCloser, error)

// decodersFor returns the decoders for a response, outermost first. We ask only
// for gzip and zstd, but servers send what browsers take. Like them, we pass over a label
// that is no coding, such as "none" or "utf-8".
func decodersFor(header http.Header) (decoders []decoder, err error) {
	for label := range strings.SplitSeq(strings.Join(header["Content-Encoding"], ","), ",") {
		label = strings.ToLower(strings.TrimSpace(label))
		switch label {
		case "gzip", "x-gzip":
			decoders = append(decoders, openGzip)
		case "deflate":
			decoders = append(decoders, openDeflate)
		case "br":
			decoders = append(decoders, openBrotli)
		case "zstd":
			decoders = append(decoders, openZstd)
		case "compress", "x-compress", "dcb", "dcz", "aes128gcm", "exi", "pack200-gzip":
			// Read as it is, such a robots.txt would seem to forbid nothing.
			return nil, fmt.Errorf("the server used Content-Encoding %q, which we did not ask for", label)
		}
	}
	if len(decoders) > maxCodings {
		return nil, fmt.Errorf("the server used more than %d content codings at once", maxCodings)
	}
	slices.Reverse(decoders)
	return decoders, nil
}

// openDeflate takes zlib, as the standard says, and a bare stream, as some servers send.
func openDeflate(source io.Reader) (io.ReadCloser, error) {
	buffered := bufio.NewReader(source)
	start, err := buffered.Peek(2)
	if err != nil {
		if len(start) > 0 {
			err = io.ErrUnexpectedEOF
		}
		return nil, err
	}
	const deflateMethod, headerDivisor = 8, 31 // RFC 1950, 2.2
	if start[0]&15 == deflateMethod && (int(start[0])<<8|int(start[1]))%headerDivisor == 0 {
		return zlib.NewReader(buffered)
	}
	return flate.NewReader(buffered), nil
}

func openBrotli(source io.Reader) (io.ReadCloser, error) {
	return io.NopCloser(brotliReader{brotli.NewReader(source)}), nil
}

// A brotliReader passes over whatever follows the stream.
type brotliReader struct{ io.Reader }

// errAfterBrotli provokes the library's error for that, which it does not export.
var errAfterBrotli = sync.OnceValue(func() error {
	const emptyStream = "\x06"
	_, err := io.ReadAll(brotli.NewReader(strings.NewReader(emptyStream + "more")))
	return err
})

func (r brotliReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && errors.Is(err, errAfterBrotli()) {
		err = io.EOF
	}
	return n, err
}

// The pools hold no state, only memory to reuse.
var (
	gzipPool = sync.Pool{New: func() any { return new(gzipReader) }}
	zstdPool sync.Pool // of *zstd.Decoder
)

// A zstdReader has no goroutine, so one that the pool drops needs no closing.
type zstdReader struct{ *zstd.Decoder }

func openZstd(source io.Reader) (io.ReadCloser, error) {
	if decoder, ok := zstdPool.Get().(*zstd.Decoder); ok {
		return zstdReader{decoder}, decoder.Reset(source)
	}
	decoder, err := zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	return zstdReader{decoder}, err
}

func (r zstdReader) Close() error {
	err := r.Reset(nil)
	zstdPool.Put(r.Decoder)
	return err
}

// A gzipReader passes over whatever follows the last member, such as a script's final newline.
type gzipReader struct {
	source bufio.Reader
	member gzip.Reader
}

func openGzip(source io.Reader) (io.ReadCloser, error) {
	r, _ := gzipPool.Get().(*gzipReader)
	r.source.Reset(source)
	if err := r.beginMember(); err != nil {
		_ = r.Close()
		return nil, err
	}
	return r, nil
}

func (r *gzipReader) beginMember() error {
	err := r.member.Reset(&r.source)
	r.member.Multistream(false)
	return err
}

func (r *gzipReader) Read(p []byte) (int, error) {
	const magic = "\x1f\x8b"
	n, err := r.member.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	next, err := r.source.Peek(len(magic))
	switch {
	case string(next) == magic:
		return n, r.beginMember()
	case err != nil:
		return n, err
	default:
		return n, io.EOF
	}
}

func (r *gzipReader) Close() error {
	r.source.Reset(nil)
	gzipPool.Put(r)
	return nil
}
