package postgres

import (
	"cmp"
	"time"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

// The columns from robots_line on are copies of facts, for the views.
const resultColumns = "ref, url, facts, link_heads, link_texts, link_fragments, link_extra, " +
	"robots_line, content_type, redirect_to, canonical, title, description, h1, lang, words, bytes, fetched_at, not_modified, truncated"

// resultRow returns the values of resultColumns.
func (c *commit) resultRow(update *queue.Update) []any {
	result := &c.batch.Results[update.Result]
	entry, page := &update.After, &result.Page
	heads, texts, fragments, extra := linkValues(result)
	html := cmp.Or(page.HTML, new(facts.HTML))
	var fetchedAt *time.Time
	if !page.FetchedAt.IsZero() {
		fetchedAt = &page.FetchedAt
	}
	return []any{
		c.slotRef(entry.Slot), c.ref(entry.ID), storage.AppendFacts(nil, entry.ID, page),
		heads, texts, fragments, extra,
		page.RobotsLine, storable(page.ContentType), page.RedirectTo, page.Canonical,
		storable(html.Title), storable(html.Description), storable(html.Heading), storable(html.Lang), html.Words,
		page.Size, fetchedAt, page.NotModified, page.Truncated,
	}
}
