package fetch

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/politely/politely/internal/budget"
	"github.com/politely/politely/internal/scheduler"
)

// beginKeeping reports whether it has read a body that is wanted only to be kept.
// Trouble with such a body cuts it, and changes nothing that the crawl finds.
func (x *exchange) beginKeeping() (hasRead bool) {
	x.response.Raw = &scheduler.Raw{Sent: x.sent, Cut: x.body.declaredSize != 0}
	if x.wantsBody() || !x.isWorthKeeping() {
		return false
	}
	limit := sizeLimits[scheduler.ForPage]
	if !x.response.Page.OK() {
		limit = budget.FreeSize
	}
	x.body.open(x.response.Header, limit)
	x.body.readAhead()
	_, err := x.body.decoded.Read(nil)
	x.body.truncated = x.body.truncated || !errors.Is(err, io.EOF)
	x.body.decoded = nil
	x.isOnlyKept = true
	return true
}

// isWorthKeeping spares the site the download of each large image, film and archive that it links to.
func (x *exchange) isWorthKeeping() bool {
	page := &x.response.Page
	size := x.body.declaredSize
	switch {
	case x.response.Throttled() || x.response.RetryAfter != nil: // a call for a pause must reach the scheduler at once
		return false
	case !page.OK():
		return true
	case isDocument(page.ContentType):
		return size <= sizeLimits[scheduler.ForPage]
	default:
		return 0 <= size && size <= maxDrainSize
	}
}

func isDocument(mediaType string) bool {
	if strings.HasPrefix(mediaType, "text/") {
		return mediaType != "text/event-stream"
	}
	return mediaType == "application/pdf" || strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "xml")
}

func (x *exchange) receiveOnlyKept() error {
	body, err := x.body.load(&x.request.Memory)
	if err != nil {
		return err
	}
	x.response.Page.IsSitemap = x.mayBeUnannouncedSitemap() && x.isSitemap(bytes.NewReader(body))
	x.keep(body)
	return nil
}

func (x *exchange) keep(body []byte) {
	if raw := x.response.Raw; raw != nil {
		raw.Body = bytes.Clone(body) // it outlives the buffer
		raw.Cut = x.body.truncated
	}
}
