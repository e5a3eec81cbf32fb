package crawler

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/klauspost/compress/gzip"

	"github.com/politely/politely/frontier"
	"github.com/politely/politely/storage"
)

// Sizes after decompression. A longer body is cut and flagged as truncated.
const (
	maxPageSize   = 16 << 20
	maxRobotsSize = 4 << 20

	// An unwanted body of up to this size is read all the same, to keep the connection.
	maxDrainSize = 32 << 10
	sniffSize    = 512
)

// Pools hold no state, only memory to reuse.
var (
	bodyPool = sync.Pool{New: func() any { return new(bytes.Buffer) }}
	gzipPool = sync.Pool{New: func() any { return new(gzip.Reader) }}
)

// consume reads as much of the body as the permit's purpose needs.
func (x *exchange) consume(response *http.Response) error {
	page, purpose := &x.answer.Page, x.permit.Purpose
	if !page.OK() || purpose == frontier.ForStatus || purpose == frontier.ForPage && !page.MayBeHTML() {
		// A server's call for a pause must reach the frontier at once.
		if page.Outcome != storage.Failed && response.ContentLength <= maxDrainSize && (response.ContentLength > 0 || !page.OK()) {
			_, _ = io.CopyN(io.Discard, response.Body, maxDrainSize+1) // the status stands whatever happens
		}
		return nil
	}
	body := io.Reader(response.Body)
	switch encoding := strings.ToLower(strings.Join(response.Header["Content-Encoding"], ",")); encoding {
	case "gzip", "x-gzip":
		unzipped, _ := gzipPool.Get().(*gzip.Reader)
		defer gzipPool.Put(unzipped)
		if err := unzipped.Reset(body); err == nil {
			body = unzipped
		} else if !errors.Is(err, io.EOF) { // an empty body is no error
			return err
		}
	case "", "identity", "none", "binary", "utf-8", "utf8": // the last four are common slips that browsers pass over
	default:
		return fmt.Errorf("the server used Content-Encoding %.40q, which we did not ask for", encoding)
	}
	switch purpose {
	case frontier.ForSitemap:
		return x.readSitemap(body)
	case frontier.ForRobots:
		return x.readRobots(body)
	default:
		return x.readPage(body, response.ContentLength)
	}
}

func (x *exchange) readPage(body io.Reader, promisedSize int64) error {
	const trustedSize = 1 << 20 // a promise alone must not cost much memory
	page := &x.answer.Page
	x.body, _ = bodyPool.Get().(*bytes.Buffer)
	x.body.Grow(int(min(promisedSize, trustedSize)) + bytes.MinRead)
	if page.ContentType == "" {
		if _, err := x.body.ReadFrom(io.LimitReader(body, sniffSize)); err != nil {
			return err
		}
		if page.ContentType = mediaType(http.DetectContentType(x.body.Bytes())); !page.MayBeHTML() {
			x.release()
			return nil
		}
	}
	return x.readUpTo(x.body, body, maxPageSize)
}

func (x *exchange) readRobots(body io.Reader) error {
	var text bytes.Buffer
	err := x.readUpTo(&text, body, maxRobotsSize)
	if x.answer.Body = text.Bytes(); x.answer.Page.Truncated {
		// Half of an Allow line would allow too much.
		x.answer.Body = x.answer.Body[:bytes.LastIndexAny(x.answer.Body, "\r\n")+1]
	}
	return err
}

func (x *exchange) readUpTo(buffer *bytes.Buffer, body io.Reader, limit int) error {
	_, err := buffer.ReadFrom(io.LimitReader(body, int64(limit+1-buffer.Len())))
	x.answer.Page.Truncated = buffer.Len() > limit || err != nil
	buffer.Truncate(min(buffer.Len(), limit))
	x.answer.Page.Size = int64(buffer.Len())
	return err
}

func (x *exchange) release() {
	if x.body != nil {
		x.body.Reset()
		bodyPool.Put(x.body)
		x.body = nil
	}
}
