package maintext

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/politely/politely/internal/weburl"
)

func (c *copier) setBase(pageURL string) {
	base, err := weburl.Resolve(pageURL, string(c.page.Base))
	if err != nil {
		base = pageURL
	}
	c.resolver.SetBase(base)
}

// linkURL returns a link's absolute URL as Markdown needs it, or "" if it leads to no page or person.
func (c *copier) linkURL(href []byte) string {
	href = bytes.TrimSpace(href)
	if len(href) == 0 || string(href) == "#" || c.spare <= 0 {
		return ""
	}
	url := href
	if scheme, _, _ := bytes.Cut(href, []byte(":")); !isContactScheme(scheme) {
		var ok bool
		url, ok = c.resolver.Append(nil, href)
		if !ok {
			return ""
		}
		if at := bytes.IndexByte(href, '#'); at >= 0 {
			url = append(url, href[at:]...)
		}
	}
	escaped := escapeURL(url)
	c.spare -= len(escaped)
	return escaped
}

func isContactScheme(scheme []byte) bool {
	switch string(bytes.ToLower(scheme)) {
	case "mailto", "tel", "ftp":
		return true
	default:
		return false
	}
}

// escapeURL escapes what would end a URL in Markdown, or be taken for markup.
func escapeURL(url []byte) string {
	var escaped strings.Builder
	escaped.Grow(len(url))
	for i, c := range url {
		switch {
		case c <= ' ' || c >= 0x7f || strings.IndexByte("()<>\\`|\"", c) >= 0:
			fmt.Fprintf(&escaped, "%%%02X", c)
		case c == '&' && entity.Match(url[i:min(len(url), i+36)]):
			escaped.WriteString("&amp;")
		default:
			escaped.WriteByte(c)
		}
	}
	return escaped.String()
}

// imageURL returns the URL of an image, or "" for a tracking pixel and for one that is only inline data.
// Where a script loads the image late, src is a placeholder.
func (c *copier) imageURL(image int32) string {
	if size := c.page.AnyAttribute(image, "width", "height"); size == "0" || size == "1" {
		return ""
	}
	if url := c.linkURL([]byte(c.page.AnyAttribute(image, "data-src", "data-lazy-src", "data-original", "src"))); url != "" {
		return url
	}
	candidates := strings.Fields(c.page.AnyAttribute(image, "data-srcset", "data-lazy-srcset", "srcset"))
	if len(candidates) == 0 {
		return ""
	}
	return c.linkURL([]byte(strings.TrimSuffix(candidates[0], ",")))
}
