package recrawl

import (
	"slices"

	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

// mayLackContent reports whether a partly rendered page differs from the known one, and went without something
// that the known one had. So a page that always lacks the same widget can still be seen to change.
func mayLackContent(page, known *storage.Page) bool {
	if page.HTML == nil || known.HTML == nil || !known.Rendered() {
		return false
	}
	isBetterPartialView := known.PartlyRendered() && page.HTML.Words > known.HTML.Words
	return hasNewGap(page.Rendering, known.Rendering) && !isBetterPartialView && !hasLostNothing(page, known)
}

// hasNewGap passes over queries, which often hold the time.
func hasNewGap(now, before *facts.Rendering) bool {
	fileOf := func(gap facts.Gap) string {
		file := weburl.WithoutQuery(gap.URL)
		return file
	}
	return slices.ContainsFunc(now.Gaps, func(gap facts.Gap) bool {
		return !slices.ContainsFunc(before.Gaps, func(old facts.Gap) bool { return fileOf(old) == fileOf(gap) })
	})
}

func hasLostNothing(page, known *storage.Page) bool {
	const longerThanAnApology = 100 // words
	now, before := page.HTML, known.HTML
	if !page.Rendered() || now.Title != before.Title || now.Heading != before.Heading {
		return false
	}
	if page.Canonical != known.Canonical || !slices.Equal(page.Directives, known.Directives) {
		return false
	}
	return now.TextHash == before.TextHash || now.MainWords >= max(before.MainWords, longerThanAnApology)
}

// mayHaveScriptedLinks reports a page whose links this run cannot see, as they were last seen with a browser.
func (b *Baseline) mayHaveScriptedLinks(earlier *storage.Record) bool {
	if b.options.Render != "" {
		return false
	}
	return earlier.MayHaveScriptedLinks || b.rendered && earlier.Unlinked == 0
}
