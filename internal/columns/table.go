package columns

import (
	"fmt"
	"slices"
	"strings"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage/facts"
)

const (
	everywhere = Export | Stream | Service
	live       = Stream | Service
	diffOnly   = Output(0)
)

// table lists the columns in the order of every output. docs/exports.md describes those of the
// export, and docs/embedding.md the rest. A column with a pairing is compared by the diff too.
// Scripts read CSV by position, so a new column goes after those that have been released.
var table = []Column{
	{"url", line(func(r *Row) string { return r.URL }), everywhere, nil},
	{"kind", line(kind), Export, nil},
	{"outcome", line(func(r *Row) string { return r.Outcome.String() }), everywhere, nil},
	{"reason", line(func(r *Row) string { return r.Reason.String() }), everywhere, nil},
	{"detail", line(func(r *Row) string { return r.Detail }), everywhere, nil},
	{"robots_line", integer(func(r *Row) int { return r.RobotsLine }), everywhere, nil},
	{"status", integer(func(r *Row) int { return r.Status }), everywhere, answers},
	{"content_type", line(func(r *Row) string { return r.ContentType }), everywhere, anyContent},
	{"redirect_to", line(func(r *Row) string { return r.RedirectTo }), everywhere, nil},
	{"depth", depth, Export, nil},
	{"in_sitemap", boolean(func(r *Row) bool { return r.InSitemap }), everywhere, nil},
	{"inlinks", integer(func(r *Row) int { return r.Inlinks }), Export, nil},
	{"title", line(func(r *Row) string { return r.html().Title }), everywhere, bothHTML},
	{"description", line(func(r *Row) string { return r.html().Description }), everywhere, bothHTML},
	{"h1", line(func(r *Row) string { return r.html().Heading }), everywhere, bothHTML},
	{"lang", line(func(r *Row) string { return r.html().Lang }), everywhere, bothHTML},
	{"canonical", line(func(r *Row) string { return r.Canonical }), everywhere, anyContent},
	{"indexable", boolean(func(r *Row) bool { return r.Indexable }), Export, nil},
	{"words", integer(func(r *Row) int { return r.html().Words }), everywhere, nil},
	{"bytes", size, Export, sizedFiles},
	{"first_byte_ms", decimal(func(r *Row) float64 { return Milliseconds(r.FirstByte) }), Export, nil},
	{"fetched_at", line(func(r *Row) string { return Timestamp(r.FetchedAt) }), everywhere, nil},
	{"truncated", boolean(func(r *Row) bool { return r.Truncated }), everywhere, nil},
	{"not_modified", boolean(func(r *Row) bool { return r.NotModified }), everywhere, nil},
	{"link_score", integer(func(r *Row) int { return r.LinkScore }), Export, nil},
	{"main_words", integer(func(r *Row) int { return r.html().MainWords }), Export, nil},
	{"checked_at", line(func(r *Row) string { return Timestamp(r.CheckedAt()) }), everywhere, nil},
	{"carried", integer(func(r *Row) int { return r.Carried }), everywhere, nil},
	{"rendered", boolean(func(r *Row) bool { return r.Rendered() }), everywhere, nil},
	{"partly_rendered", boolean(func(r *Row) bool { return r.PartlyRendered() }), everywhere, nil},
	{extractedColumn, extracted, everywhere, nil}, // see compareExtracted
	{problemsColumn, list(extractProblems), everywhere, nil},
	{"robots", list(func(r *Row) []string { return r.Robots }), live, nil},
	{"signals", list(func(r *Row) []string { return slices.Concat(r.RobotsSignals, r.HeaderSignals) }), live, nil},
	{"opt_outs", list(func(r *Row) []string { return r.OptOuts }), live, nil},
	{"text", lines(func(r *Row) string { return r.Text }), live, nil},
	{"markdown", lines(func(r *Row) string { return r.Markdown }), live, nil},
	{"unchanged", boolean(func(r *Row) bool { return r.Unchanged }), Stream, nil},
	{"directives", line(directives), diffOnly, anyContent},
	{"text", line(textFingerprint), diffOnly, texts},
}

func line(read func(*Row) string) func(*Row) Cell {
	return func(r *Row) Cell { return Cell{Type: Line, Text: read(r)} }
}

func lines(read func(*Row) string) func(*Row) Cell {
	return func(r *Row) Cell { return Cell{Type: Lines, Text: read(r)} }
}

func integer(read func(*Row) int) func(*Row) Cell {
	return func(r *Row) Cell { return Cell{Type: Integer, Whole: int64(read(r))} }
}

func decimal(read func(*Row) float64) func(*Row) Cell {
	return func(r *Row) Cell { return Cell{Type: Decimal, Number: read(r)} }
}

func boolean(read func(*Row) bool) func(*Row) Cell {
	return func(r *Row) Cell { return Cell{Type: Boolean, True: read(r)} }
}

func list(read func(*Row) []string) func(*Row) Cell {
	return func(r *Row) Cell { return Cell{Type: List, Items: read(r)} }
}

// noHTML gives empty cells to a row that is no HTML page. It is never written to.
var noHTML facts.HTML

func (r *Row) html() *facts.HTML {
	if r.HTML == nil {
		return &noHTML
	}
	return r.HTML
}

func kind(r *Row) string {
	if r.IsAsset {
		return "asset"
	}
	return "page"
}

func depth(r *Row) Cell {
	if r.Depth == queue.NoDepth {
		return Cell{Type: Null}
	}
	return Cell{Type: Integer, Whole: int64(r.Depth)}
}

func size(r *Row) Cell { return Cell{Type: Integer, Whole: r.Size} }

func directives(r *Row) string {
	var words []string
	for _, d := range r.Directives {
		words = append(words, strings.TrimPrefix(d.Agent+": "+d.Value, ": "))
	}
	slices.Sort(words)
	return strings.Join(slices.Compact(words), ", ")
}

func textFingerprint(r *Row) string {
	return fmt.Sprintf("%d words (%016x)", r.HTML.MainWords, r.HTML.MainHash)
}
