// Package maintext finds a page's main content, and gives it as plain text and as Markdown.
package maintext

import (
	"bytes"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/politely/politely/internal/pagefacts"
	"github.com/politely/politely/internal/weburl"
)

// Options describe a page and say what is wanted of it.
type Options struct {
	URL      string // of the page; links in the Markdown are resolved against it, or against the page's <base>
	XHTML    bool   // the page was served as application/xhtml+xml
	Markdown bool   // also convert the content to Markdown
}

// Content is the main content of a page. Its strings are valid UTF-8, and share no memory with the page or the Reader.
type Content struct {
	Text     string // a line for each block
	Markdown string // empty unless asked for
}

// A Reader reads one page at a time, and reuses its memory. The zero value is ready. It is not safe for concurrent use.
type Reader struct {
	scanner *pagefacts.Scanner
}

// Read returns the main content of a page in UTF-8. It does not modify the page.
func (r *Reader) Read(page []byte, options Options) Content {
	if r.scanner == nil {
		r.scanner = new(pagefacts.NewReadingScanner())
	}
	document := r.scanner.Scan(bytes.Clone(page), options.XHTML)
	content := Content{Text: document.MainText}
	if options.Markdown {
		baseURL, err := weburl.Resolve(options.URL, string(document.Base))
		if err != nil {
			baseURL = options.URL
		}
		content.Markdown = strings.ToValidUTF8(markdown(page, baseURL), "\uFFFD")
	}
	return content
}

func markdown(page []byte, baseURL string) string {
	root, err := html.Parse(bytes.NewReader(page))
	if err != nil {
		return ""
	}
	if main := cascadia.MustCompile("main").MatchFirst(root); main != nil {
		root = main
	}
	for _, node := range cascadia.MustCompile("nav, aside, footer, form, [hidden]").MatchAll(root) {
		node.Parent.RemoveChild(node)
	}
	plugins := converter.WithPlugins(base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), table.NewTablePlugin())
	converted, err := converter.NewConverter(plugins).ConvertNode(root, converter.WithDomain(baseURL))
	if err != nil {
		return ""
	}
	return string(converted)
}
