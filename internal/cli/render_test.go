//go:build unix

package cli_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/dev/testsite"
)

func TestRenderingAnApp(t *testing.T) {
	findChromium(t)
	s := newShell(t)
	const start = `<!doctype html><title>App</title><body><script>`
	site := s.Site().Robots("User-agent: *\nDisallow: /api", "/api").
		Handle("/", testsite.HTML(start+`document.body.innerHTML = "<h1>Home</h1><a href=/a>a</a><a href=/b>b</a><a href=/c>c</a>"</script>`)).
		Handle("/a", testsite.HTML(start+`document.title = "Another"</script>`)).
		Handle("/b", testsite.HTML(start+`fetch("/api").catch(() => {})</script>`)).
		Handle("/c", testsite.HTML(start+`throw new Error("oops")</script>`))

	assert.Contains(t, s.ok("crawl", site.URL), "add --render auto")
	assert.NotContains(t, s.ok("crawl", site.URL, "--render", "auto"), "add --render auto")
	assert.Contains(t, s.ok("export", "pages"), `"rendered":true`)
	findings := s.ok("export", "findings")
	assert.Regexp(t, `render-differs.*/a".*Another`, findings)
	assert.Regexp(t, `render-incomplete.*/b".*/api: disallowed by line 2`, findings)
	assert.Regexp(t, `script-error.*/c".*Error: oops`, findings)
	assert.NotContains(t, findings, "script-shell")

	s.ok("crawl", site.URL)
	assert.NotContains(t, s.ok("diff"), "script-error", "a run that renders nothing fixes no script")

	type streamed struct {
		URL            string
		PartlyRendered bool `json:"partly_rendered"`
	}
	pages := rows[streamed](t, s.ok("crawl", site.URL, "--render", "auto", "--stream"))
	assert.Contains(t, pages, streamed{URL: site.URL + "/a"})
	assert.Contains(t, pages, streamed{URL: site.URL + "/b", PartlyRendered: true})
}

func TestARenderedPageIsKeptAsServedAndAsBuilt(t *testing.T) {
	findChromium(t)
	s := newShell(t)
	const shell = `<!doctype html><meta name=robots content=noai><title>App</title><body>` +
		`<script>document.body.innerHTML = "<h1>Caf\u00e9" + 1 + "</h1>"</script>`
	site := s.Site().Handle("/", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"1"`)
		w.Header().Set("Content-Type", "text/html; charset=latin1")
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(shell))
	})
	crawl := []string{"crawl", site.URL, "--render", "always", "--keep-bodies"}
	s.ok(crawl...)
	assert.Contains(t, s.ok("export", "pages", "--extract", "h=css:h1"), `"h":["Café1"]`)
	assert.Regexp(t, `"not_modified":true.*"rendered":true.*# Café1`, s.ok(append(crawl, "--stream", "--markdown")...))

	path := filepath.Join(t.TempDir(), "app.warc.gz")
	s.ok("export", "warc", "--out", path)
	records := readWARC(t, path)
	require.Len(t, records, 3)
	assert.Equal(t, shell, records[1].payload)
	assert.Contains(t, records[2].payload, "<h1>Café1</h1>")
	assert.Equal(t, records[1].Get("WARC-Record-ID"), records[2].Get("WARC-Refers-To"))
}

func TestABrowserThatDoesNotWorkStopsTheCrawlAtOnce(t *testing.T) {
	s := newShell(t)
	site := s.Site().Page("/")
	for program, message := range map[string]string{"no-such-browser": "chromium-headless-shell", "/bin/sh": "could not start the browser"} {
		result := s.run("crawl", site.URL, "--render", "always", "--browser", program)
		assert.NotZero(t, result.code)
		assert.Contains(t, result.stderr, message)
	}
	assert.Empty(t, site.Targets())
}

func TestExtractorsSeeTheRenderedPage(t *testing.T) {
	findChromium(t)
	n := newNights(t)
	n.pageWith("/", "<p>"+strings.Repeat("word ", 300)+`</p><i></i><script>document.querySelector("i").dataset.price = 5 + 5</script>`)
	page := n.content("crawl", n.site.URL, "--stream", "--render", "auto", "--extract", "price=css:i@data-price")["/"]
	assert.Equal(t, values{"price": {"10"}}, page.Extracted)
}
