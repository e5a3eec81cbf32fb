package recrawl

import (
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

// Suffices reports whether a page of the baseline holds all that this run would read from the same response.
// If it does not, neither a 304 nor a night without a request may pass it on: its body must be read again.
func (b *Baseline) Suffices(url string, page *storage.Page) bool {
	if !b.usable || page.Truncated || page.ParserVersion != b.options.ParserVersion {
		return false
	}
	return page.HTML == nil || b.options.Queries.IsAnsweredBy(url, page.HTML)
}

// dropUnwanted takes from an earlier page's facts what only that run asked for. They may be nil.
func (b *Baseline) dropUnwanted(url string, page *facts.HTML) {
	if page == nil {
		return
	}
	if !b.options.KeepText {
		page.Text = ""
	}
	if !b.options.KeepMarkdown {
		page.Markdown = ""
	}
	page.Extracted, page.Tested, _ = b.options.Queries.Pick(url, page)
}
