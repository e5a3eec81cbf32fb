// Package kept turns a response into what a store keeps of it, and that back into a response.
package kept

import (
	"bufio"
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/textproto"

	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

// A Response is a kept response, unpacked. Its headers describe its body, which has no content coding.
type Response struct {
	Header http.Header
	Body   []byte
	DOM    []byte // if the page was rendered
}

// Head returns a status line and headers as HTTP/1.1 sends them, whichever version they came by.
func Head(status int, header http.Header) []byte {
	var head bytes.Buffer
	fmt.Fprintf(&head, "HTTP/1.1 %03d %s\r\n", status, http.StatusText(status))
	_ = header.Write(&head) // a buffer cannot fail
	head.WriteString("\r\n")
	return head.Bytes()
}

func parseHead(head []byte) (http.Header, error) {
	_, fields, _ := bytes.Cut(head, []byte("\r\n"))
	header, err := textproto.NewReader(bufio.NewReaderSize(bytes.NewReader(fields), len(fields))).ReadMIMEHeader()
	return http.Header(header), err
}

// Unpack takes what the store has given for some of kept's IDs, and leaves the other parts empty. The head must be among them.
func Unpack(kept *facts.Kept, parts []storage.Body) (*Response, error) {
	contents := map[facts.BodyID][]byte{}
	for _, part := range parts {
		content, err := part.Unpack(nil)
		if err != nil {
			return nil, storage.BodyError(part.ID, err)
		}
		contents[part.ID] = content
	}
	header, err := parseHead(contents[kept.Head])
	if err != nil {
		return nil, storage.BodyError(kept.Head, fmt.Errorf("has unreadable headers: %w", err))
	}
	return &Response{Header: header, Body: contents[kept.Body], DOM: contents[kept.DOM]}, nil
}

// IDsToRead returns the parts that [Response.Read] needs.
func IDsToRead(page *storage.Page) []facts.BodyID {
	needed := *page.Kept
	if page.Rendered() || !isRead(page) {
		needed.Body = facts.BodyID{}
	}
	return needed.IDs()
}

// isRead reports whether a crawl looks into such a page's body.
func isRead(page *storage.Page) bool { return page.HTML != nil || page.LoadsFiles() }

// A ReadFunc adds the facts and the links to a response.
type ReadFunc func(*scheduler.Request, *scheduler.Response)

// Read gives the response of a page that is OK to the code that reads a crawl's responses. Of a rendered page it reads the DOM.
func (r *Response) Read(request *scheduler.Request, stored *storage.Page, extract ReadFunc) scheduler.Response {
	response := scheduler.Response{Page: *stored, Header: r.Header}
	page := &response.Page
	page.HTML = nil
	page.Canonical = ""
	page.LinkHeader = 0
	page.Truncated = stored.Kept.Cut
	switch {
	case stored.Rendered():
		response.Header = maps.Clone(r.Header)
		response.Header["Content-Type"] = []string{"text/html; charset=utf-8"}
		page.ContentType = "text/html"
		response.Body = orEmpty(r.DOM)
	case isRead(stored):
		response.Body = orEmpty(r.Body)
	}
	extract(request, &response)

	// These are facts of the response, whatever the scripts do.
	response.Header = r.Header
	page.ContentType = stored.ContentType
	if stored.Rendered() && page.HTML != nil {
		page.HTML.CharsetMissing = stored.HTML.CharsetMissing
	}
	return response
}

// orEmpty is for a body that was read, as nil stands for one that was not.
func orEmpty(body []byte) []byte {
	if body == nil {
		return []byte{}
	}
	return body
}
