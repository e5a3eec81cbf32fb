// Package maintext finds a page's main content, and gives it as plain text and as Markdown.
//
// Package outline splits the page into blocks, package model scores them, and a [Chooser] decides
// from those scores and from what the markup declares.
//
// Texts are stored, so a change to what a page gives must raise pagefacts.Version.
package maintext

import (
	"github.com/politely/politely/internal/maintext/model"
	"github.com/politely/politely/internal/maintext/outline"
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
	page     outline.Page
	scorer   model.Scorer
	chooser  Chooser
	markdown markdownWriter
}

const (
	// maxScoredBlocks bounds the model's memory. On a longer page the markup alone decides.
	maxScoredBlocks = 50_000
	// maxIdleNodes is the size of page whose memory is still kept for the next.
	maxIdleNodes = 50_000
	maxIdleBytes = 2 << 20
)

// Read returns the main content of a page in UTF-8. It does not modify the page.
func (r *Reader) Read(page []byte, options Options) Content {
	r.page.Parse(page, options.XHTML)
	var scores []model.Score
	if len(r.page.Blocks) <= maxScoredBlocks {
		scores = r.scorer.Score(model.Embedded(), &r.page)
	}
	r.chooser.Choose(&r.page, scores)
	content := Content{Text: r.chooser.Text()}
	if options.Markdown {
		content.Markdown = r.markdown.write(&r.chooser, options.URL)
	}
	if len(r.page.Nodes) > maxIdleNodes || len(page) > maxIdleBytes {
		*r = Reader{}
	}
	return content
}
