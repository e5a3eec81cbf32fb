package recrawl

import (
	"slices"
	"strings"

	"github.com/politely/politely/internal/diff"
	"github.com/politely/politely/internal/indexing"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
)

// Supplement makes a result hold all that is known of its URL. One that proves nothing, because the
// URL was not asked or gave no clear answer, gets the last record that did. It gets that record's
// links too, or one time-out would hide everything behind it; Supplement then reports true.
func (b *Baseline) Supplement(result *storage.Result) (hasNewLinks bool) {
	task := &result.Task
	page := &result.Page
	if task.Unlinked > 0 {
		result.Links = nil
		result.Candidates = nil
		dropValidators(page)
		page.MayHaveScriptedLinks = b.mayHaveScriptedLinks(new(b.find(task.URL, task.Role)))
	}
	if isMissing(page) && task.Role == queue.RolePage {
		page.Lost = b.wasValued(task)
	}
	if page.Conclusive() && !page.PartlyRendered() || IsGivenUp(task.Candidate) {
		return false
	}
	run, record := b.lastEvidence(task)
	known := *record.Known()
	answered := page.Outcome == storage.Fetched
	if !isEvidence(&known) || answered && !known.OK() {
		return false
	}
	if page.PartlyRendered() && !mayLackContent(page, &known) {
		return false
	}
	page.LastGood = &known
	known.Lost = false
	if answered || !b.delivered { // the consumer has this answer, or has never had that one
		known.Undelivered = true
		dropValidators(&known)
	}
	if task.Unlinked > 0 || leftOutOnPurpose(page) {
		dropValidators(&known)
		return false
	}
	links, ok := b.linksIn(run, record.ID)
	if !ok {
		dropValidators(&known)
		return false
	}
	if known.OK() { // a redirect among its links was only that of an earlier night
		links = slices.DeleteFunc(links, func(link storage.Link) bool { return link.Kind == storage.LinkRedirect })
	}
	result.Links = append(result.Links, links...)
	return true
}

// dropValidators is for a record that no 304 may revive, as it lacks its links or has yet to be delivered.
func dropValidators(page *storage.Page) {
	page.ETag = ""
	page.LastModified = ""
}

// lastEvidence returns a URL's newest record that has an answer, or a zero record.
func (b *Baseline) lastEvidence(task *queue.Task) (storage.Reader, storage.Record) {
	for _, run := range b.interim {
		if !diff.MayHaveTold(run.Run()) {
			continue
		}
		if record := b.findIn(run, task.URL, task.Role); record.Conclusive() {
			return run, record
		}
	}
	return b.run, b.find(task.URL, task.Role)
}

func isEvidence(page *storage.Page) bool {
	return page.Outcome == storage.Fetched || page.Outcome == storage.Disallowed
}

func isMissing(page *storage.Page) bool {
	const notFound, gone = 404, 410
	return page.Status == notFound || page.Status == gone
}

func leftOutOnPurpose(page *storage.Page) bool {
	return page.Reason == storage.ReasonTrap || page.Reason == storage.ReasonFiltered
}

// wasValued reports that a page was indexable, and linked or in a sitemap.
func (b *Baseline) wasValued(task *queue.Task) bool {
	record := b.find(task.URL, task.Role)
	record.Page = *record.Known()
	// A link that only has a new query, such as ?v=2, has lost nothing.
	mayBeRenamed := task.Unlinked > 0 && !record.InSitemap && strings.Contains(task.URL, "?")
	return record.Unlinked <= unlinkedSoFar && !mayBeRenamed && indexing.WantsIndexing(&record, b.options.Agent)
}
