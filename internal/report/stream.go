package report

import (
	"slices"
	"strings"

	"github.com/politely/politely/storage"
)

// A LiveRow is a page as it is known during a crawl: a [PageRow] without what
// takes the whole link graph, and with the text.
type LiveRow struct {
	URL         string   `json:"url"`
	Outcome     string   `json:"outcome"`
	Reason      string   `json:"reason"`
	Detail      string   `json:"detail"`
	RobotsLine  int      `json:"robots_line"`
	Status      int      `json:"status"`
	ContentType string   `json:"content_type"`
	RedirectTo  string   `json:"redirect_to"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Heading     string   `json:"h1"`
	Lang        string   `json:"lang"`
	Canonical   string   `json:"canonical"`
	Words       int      `json:"words"`
	FetchedAt   string   `json:"fetched_at"`
	Truncated   bool     `json:"truncated"`
	NotModified bool     `json:"not_modified"`
	Robots      []string `json:"robots"`
	Signals     []string `json:"signals"`
	Text        string   `json:"text"`
}

// NewLiveRow gives the directives that apply to agent. All text is [Plain], but for the line breaks in Text.
func NewLiveRow(r *storage.Record, agent, text string) LiveRow {
	row := LiveRow{
		URL: r.URL, Outcome: r.Outcome.String(), Reason: r.Reason.String(), Detail: Plain(r.Detail), RobotsLine: r.RobotsLine,
		Status: r.Status, ContentType: Plain(r.ContentType), RedirectTo: r.RedirectTo, Canonical: r.Canonical,
		FetchedAt: timestamp(r.FetchedAt), Truncated: r.Truncated, NotModified: r.NotModified,
		Robots: append([]string{}, r.Restrictions(agent)...), Signals: []string{}, Text: plainLines(text),
	}
	for _, signal := range slices.Concat(r.RobotsSignals, r.HeaderSignals) {
		row.Signals = append(row.Signals, Plain(signal))
	}
	if html := r.HTML; html != nil {
		row.Title, row.Description, row.Heading, row.Lang, row.Words = Plain(html.Title), Plain(html.Description), Plain(html.Heading), Plain(html.Lang), html.Words
	}
	return row
}

// plainLines takes main text, which has no C0 control character but the line feed.
func plainLines(text string) string {
	if !strings.Contains(text, "\x7F") && !strings.Contains(text, "\xC2") && !strings.Contains(text, "\xE2") { // these lead all the others
		return text
	}
	lines := strings.Split(text, "\n")
	for i := range lines {
		lines[i] = Plain(lines[i])
	}
	return strings.Join(lines, "\n")
}
