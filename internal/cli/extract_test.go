package cli_test

import (
	"encoding/csv"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/politely/politely/internal/dev/testsite"
)

type values = map[string][]string

type contentRow struct {
	URL, Markdown string
	Unchanged     bool
	Extracted     values
	Problems      []string `json:"extract_problems"`
	OptOuts       []string `json:"opt_outs"`
}

// pageWith serves a page that has more markup after its heading.
func (n *nights) pageWith(path, more string) {
	n.site.Handle(path, n.validated("text/html; charset=utf-8", markup(path)+more))
}

// content returns the rows that a command prints, by path.
func (n *nights) content(args ...string) map[string]contentRow {
	byPath := map[string]contentRow{}
	for _, row := range rows[contentRow](n.T, n.ok(args...)) {
		byPath[strings.TrimPrefix(row.URL, n.site.URL)] = row
	}
	return byPath
}

func cellOf(t *testing.T, table [][]string, url, column string) string {
	t.Helper()
	require.Contains(t, table[0], column)
	row := slices.IndexFunc(table, func(row []string) bool { return row[0] == url })
	return table[row][slices.Index(table[0], column)]
}

func TestExtractedValuesAreInEveryOutput(t *testing.T) {
	onBothStores(t, func(t *testing.T, n *nights) {
		n.page("/", "/a", "/latin", "/deep", "/missing")
		n.pageWith("/a", `<b>=1+1</b><b>two</b><a href="mailto:me@x.org">mail</a>`)
		n.site.Handle("/latin", testsite.Body("text/html; charset=latin1", "<b>caf\xe9</b>"))
		n.pageWith("/deep", strings.Repeat("<div>", 600)+"<b>lost</b>")
		streamed := n.content("crawl", n.site.URL, "--stream", "--extract", "bold=css:b, strong", "--extract", `mail=css:a[href$="@x.org"]@href`)

		for _, pages := range []map[string]contentRow{streamed, n.content("export", "pages")} {
			assert.Equal(t, values{"bold": {}, "mail": {}}, pages["/"].Extracted)
			assert.Equal(t, values{"bold": {"=1+1", "two"}, "mail": {"mailto:me@x.org"}}, pages["/a"].Extracted)
			assert.Equal(t, []string{"café"}, pages["/latin"].Extracted["bold"])
			assert.Equal(t, values{}, pages["/missing"].Extracted)
			assert.Equal(t, values{}, pages["/deep"].Extracted, "unknown is not the same as no match")
			assert.Len(t, pages["/deep"].Problems, 2)
		}

		table, err := csv.NewReader(strings.NewReader(n.ok("export", "pages", "--format", "csv"))).ReadAll()
		require.NoError(t, err)
		assert.Equal(t, "'=1+1 | two", cellOf(t, table, n.site.URL+"/a", "bold"))

		path := filepath.Join(t.TempDir(), "audit.xlsx")
		n.ok("report", "--out", path)
		book, err := excelize.OpenFile(path)
		require.NoError(t, err)
		table, err = book.GetRows("Pages")
		require.NoError(t, err)
		assert.Equal(t, "=1+1 | two", cellOf(t, table, n.site.URL+"/a", "bold"))
		assert.Contains(t, n.ok("report", "--format", "html", "--out", "-"), `data-column="page.bold"`)
	})
}

func TestExtractorsFromNightToNight(t *testing.T) {
	onBothStores(t, func(t *testing.T, n *nights) {
		const price, edited = "price=css:i@data-price", "price=css:i@data-currency"
		n.page("/", "/a")
		n.pageWith("/a", `<i data-price=10 data-currency=EUR></i>`)
		n.night(0)

		assert.Empty(t, n.night(0, "--extract", price), "a new extractor changes no page")
		assert.Equal(t, values{"price": {"10"}}, n.content("export", "pages")["/a"].Extracted, "it sees the pages that did not change")

		bodies := n.bodies.Load()
		assert.Empty(t, n.night(0, "--extract", price))
		assert.Equal(t, bodies, n.bodies.Load(), "a known extractor needs no body")
		assert.Equal(t, values{"price": {"10"}}, n.content("export", "pages")["/a"].Extracted)

		n.site.Handle("/a", testsite.Status(500))
		n.night(0, "--extract", price)
		n.pageWith("/a", `<i data-price=12 data-currency=EUR></i>`)
		assert.Contains(t, n.night(0, "--extract", price), "changed /a extracted.price", "across a night without an answer")
		assert.Contains(t, n.ok("diff"), "“10” → “12”")

		assert.Empty(t, n.night(0, "--extract", edited))
		assert.Equal(t, values{"price": {"EUR"}}, n.content("export", "pages")["/a"].Extracted)

		bodies = n.bodies.Load()
		assert.Empty(t, n.night(0))
		assert.Equal(t, bodies, n.bodies.Load())
		assert.Empty(t, n.content("export", "pages")["/a"].Extracted)
	})
}

func TestAChangedValueIsAChangeForTheStream(t *testing.T) {
	n := newNights(t)
	stream := func(flags ...string) contentRow {
		return n.content(append([]string{"crawl", n.site.URL, "--stream"}, flags...)...)["/"]
	}
	n.pageWith("/", `<i data-price=10></i>`)
	stream()
	assert.True(t, stream("--extract", "price=css:i@data-price").Unchanged)
	assert.Equal(t, values{"price": {"10"}}, stream("--extract", "price=css:i@data-price").Extracted, "after a 304")
	n.pageWith("/", `<i data-price=12></i>`)
	assert.False(t, stream("--extract", "price=css:i@data-price").Unchanged)
}

func TestMarkdownAndOptOutsAreInTheStream(t *testing.T) {
	n := newNights(t)
	n.site.Robots(everyone + "Content-Signal: search=yes, ai-train=no\nDisallow:")
	n.pageWith("/", "<meta name=robots content=noarchive><p>Run <a href=/>it</a> – now:</p><pre><code>all:\n\tmake</code></pre>")
	assert.Empty(t, n.content("crawl", n.site.URL, "--stream")["/"].Markdown)

	page := n.content("crawl", n.site.URL, "--stream", "--markdown")["/"]
	assert.False(t, page.Unchanged, "the reader has never had its Markdown")
	assert.Contains(t, page.Markdown, "[it]("+n.site.URL+"/)")
	assert.Contains(t, page.Markdown, "all:\n\tmake")
	assert.Equal(t, []string{"ai-train=no", "noarchive"}, page.OptOuts)
	assert.True(t, n.content("crawl", n.site.URL, "--stream", "--markdown")["/"].Unchanged)
}

func TestANewExtractorAndMarkdownReadAKeptBody(t *testing.T) {
	n := newNights(t)
	n.pageWith("/", "<p>It costs <b>10</b>.</p>")
	n.night(0, "--keep-bodies")
	page := n.content("crawl", n.site.URL, "--keep-bodies", "--stream", "--markdown", "--extract", "price=css:b")["/"]
	assert.Equal(t, values{"price": {"10"}}, page.Extracted)
	assert.Contains(t, page.Markdown, "It costs **10**.")
	assert.EqualValues(t, 1, n.bodies.Load())
}

func TestNoPageRestsOnTheFirstNightOfAnExtractor(t *testing.T) {
	n := newNights(t)
	n.environment["POLITELY_REVISIT_EVERY"] = "7"
	paths := []string{"/a", "/b", "/c", "/d"}
	n.page("/", paths...)
	for _, path := range paths {
		n.page(path)
	}
	for range 3 {
		n.night(0)
	}
	for range 2 {
		assert.Empty(t, n.night(0, "--extract", "heading=css:h1"))
		pages := n.content("export", "pages")
		for _, path := range paths {
			assert.Equal(t, values{"heading": {"Page " + path}}, pages[path].Extracted)
		}
	}
}

func TestExtractorsComeFromAVariableOrAFile(t *testing.T) {
	n := newNights(t)
	n.page("/")
	want := values{"a": {"Page /", "Page /"}, "b": {"1"}}
	for _, text := range []string{
		"extract:\n- a=css:title, h1\n- b=xpath:count(//h1)",
		"extract:\n  a: css:title, h1\n  b: xpath:count(//h1)",
		"extract:\n- a: css:title, h1\n- b: xpath:count(//h1)",
	} {
		assert.Equal(t, want, n.content("crawl", n.site.URL, "--stream", "--config", n.file("politely.yaml", text))["/"].Extracted, text)
	}
	n.environment["POLITELY_EXTRACT"] = "a=css:title, h1\nb=xpath:count(//h1)"
	assert.Equal(t, want, n.content("crawl", n.site.URL, "--stream")["/"].Extracted)
}

func TestAnExtractorMayHaveTheNameOfAColumn(t *testing.T) {
	n := newNights(t)
	n.pageWith("/", "<b>Mine</b>")
	n.ok("crawl", n.site.URL, "--extract", "title=css:b")
	assert.Equal(t, values{"title": {"Mine"}}, n.content("export", "pages")["/"].Extracted)
	table, err := csv.NewReader(strings.NewReader(n.ok("export", "pages", "--format", "csv"))).ReadAll()
	require.NoError(t, err)
	assert.Equal(t, "Mine", cellOf(t, table, n.site.URL+"/", "extracted.title"))
	assert.NotEqual(t, "Mine", cellOf(t, table, n.site.URL+"/", "title"))
}

func TestABadExtractorIsRefusedBeforeAnyRequest(t *testing.T) {
	n := newNights(t)
	out := n.run("crawl", n.site.URL, "--extract", "price=css:[")
	assert.Equal(t, 2, out.code)
	assert.Contains(t, out.stderr, `--extract: price: "[" is no CSS selector`)
	out = n.run("crawl", n.site.URL, "--config", n.file("politely.yaml", "\nextract: [a/b=css:b]"))
	assert.Equal(t, 2, out.code)
	assert.Contains(t, out.stderr, `line 2: extract: the name "a/b" must be 1 to 64 letters`)
	assert.Empty(t, n.site.Targets())
	assert.Equal(t, 2, n.run("serve", "--listen", "127.0.0.1:0", "--extract", "price=css:[").code)
}
