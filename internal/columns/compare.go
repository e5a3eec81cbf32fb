package columns

import (
	"slices"

	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

// A pairing picks the two versions of a page that a column is compared in. It returns false
// if a difference between them would prove nothing.
type pairing func(before, after *storage.Page) (earlier, later *storage.Page, ok bool)

// Compare calls differs for each column in which a reader or a search engine would notice a
// difference. Markup and the URLs of links have no such column, as nonces and tokens live there.
func Compare(before, after *storage.Page, differs func(name, before, after string)) {
	reread := OnlyReread(before.Known(), after.Known())
	var earlier, later Row
	for i := range table {
		column := &table[i]
		if column.pair == nil || reread && column.Name != "status" {
			continue
		}
		var ok bool
		if earlier.Page, later.Page, ok = column.pair(before, after); !ok {
			continue
		}
		was, is := column.Cell(&earlier).String(), column.Cell(&later).String()
		if was != is {
			differs(column.Name, was, is)
		}
	}
	if !reread {
		compareExtracted(before, after, differs)
	}
}

// OnlyOneRendered reports two pages that cannot be compared, as scripts were run for only one of them.
func OnlyOneRendered(before, after *storage.Page) bool {
	return before.HTML != nil && after.HTML != nil && before.Rendered() != after.Rendered()
}

// OnlyReread reports that what, by all signs, was one and the same response was read by two releases, or in two ways.
func OnlyReread(before, after *storage.Page) bool {
	if OnlyOneRendered(before, after) {
		return true
	}
	if before.ParserVersion == after.ParserVersion || before.Status != after.Status || before.Size != after.Size {
		return false
	}
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	if differ(before.ETag, after.ETag) {
		return false
	}
	return slices.Equal(headerDirectives(before), headerDirectives(after))
}

func headerDirectives(page *storage.Page) []facts.Directive {
	return slices.DeleteFunc(slices.Clone(page.Directives), func(d facts.Directive) bool { return !d.InHeader })
}

// answers pairs the responses themselves. A page that gives no answer, or works again after that, has not changed.
func answers(before, after *storage.Page) (earlier, later *storage.Page, ok bool) {
	if after.Outcome != storage.Fetched {
		return before, after, false
	}
	if before.Outcome == storage.Fetched {
		return before, after, true
	}
	return before.Known(), after, !after.OK()
}

// anyContent pairs the last content that each run knew.
func anyContent(before, after *storage.Page) (earlier, later *storage.Page, ok bool) {
	return before.Known(), after.Known(), true
}

func bothHTML(before, after *storage.Page) (earlier, later *storage.Page, ok bool) {
	earlier, later = before.Known(), after.Known()
	return earlier, later, earlier.HTML != nil && later.HTML != nil
}

// texts compares main text, so that a widget on every page changes none. If
// either record has no hash of that, or one of another release, all visible text has to do.
func texts(before, after *storage.Page) (earlier, later *storage.Page, ok bool) {
	earlier, later, ok = bothHTML(before, after)
	if !ok || HaveMainText(earlier, later) {
		return earlier, later, ok
	}
	return withAllTextAsMain(earlier), withAllTextAsMain(later), earlier.HTML.TextHash != later.HTML.TextHash
}

// HaveMainText reports whether the hashes of two HTML pages' main texts can be compared.
func HaveMainText(a, b *storage.Page) bool {
	return a.ParserVersion == b.ParserVersion && a.HTML.MainHash != 0 && b.HTML.MainHash != 0
}

func withAllTextAsMain(page *storage.Page) *storage.Page {
	html := *page.HTML
	html.MainHash = html.TextHash
	html.MainWords = html.Words
	return &storage.Page{Response: facts.Response{HTML: &html}}
}

// sizedFiles is for files whose text we do not have.
func sizedFiles(before, after *storage.Page) (earlier, later *storage.Page, ok bool) {
	earlier, later, haveText := bothHTML(before, after)
	return earlier, later, !haveText && earlier.Size > 0 && later.Size > 0
}
