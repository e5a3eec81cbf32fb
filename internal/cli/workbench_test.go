package cli_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/dev/testsite"
	"github.com/politely/politely/internal/workbench"
)

const everyone = "User-agent: *\n"

func (s *shell) file(name, text string) string {
	path := filepath.Join(s.TempDir(), name)
	require.NoError(s, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestRobotsTest(t *testing.T) {
	s := newShell(t)
	file := s.file("robots.txt", everyone+"Disallow: /\nUser-agent: Googlebot\nDisallow: /café\nDisallow: /Admin\nDisallow: old.html\nDisallow: /*|")
	out := s.run("robots", "test", file, "--agent", "Googlebot-Image", "/café", "www.example.com/admin#x", "old.html", "HTTP://Example.com:80/a|b")
	assert.Equal(t, 1, out.code)
	assert.Equal(t, `Googlebot-Image obeys the group on line 3: User-agent: Googlebot
blocked  /caf%C3%A9  (line 4: Disallow: /café)
allowed  http://www.example.com/admin  (no rule)
         note: line 5 misses it only by letter case: Disallow: /Admin
allowed  /old.html  (no rule)
         note: the cautious reading blocks it, by line 6: Disallow: old.html
blocked  http://example.com/a|b  (line 7: Disallow: /*|)
`, out.stdout)

	s.stdin = "\uFEFF/old.html\r\n\r\n"
	assert.Equal(t, []workbench.Verdict{{
		URL: "/old.html", Line: 6, Rule: "Disallow: old.html", Group: "User-agent: Googlebot", GroupLine: 3, Note: "Google's reading allows it",
	}}, rows[workbench.Verdict](t, s.run("robots", "test", file, "--reading", "cautious", "--format", "jsonl").stdout))
	s.ok("robots", "test", file)
}

func TestWorkbenchBadUsageExits2(t *testing.T) {
	s := newShell(t)
	file, site := s.file("robots.txt", ""), s.Site()
	for want, args := range map[string][]string{
		"no URLs to test":         {"robots", "test", file},
		"either a host or a path": {"robots", "test", file, "readme.md"},
		"not an http or https":    {"robots", "test", file, "ftp://a.test/"},
		"one crawler's name":      {"robots", "test", file, "/", "--agent", "Google Bot"},
		"a robots.txt of its own": {"robots", "test", site.URL, "http://127.0.0.1:1/"},
		"no such file":            {"robots", "lint", "missing.txt"},
		"is a folder":             {"robots", "lint", "."},
		"usage: politely robots":  {"robots", "diff", file},
		"no runs in":              {"robots", "diff", file, file},
		"no URLs to compare":      {"robots", "diff", file, file, "--urls", file},
		"is no class":             {"robots", "new", "--block-class", "ai-traning"},
		"is no crawler's name":    {"robots", "new", "--block", "a\nDisallow: /"},
		"must be a full URL":      {"robots", "new", "--sitemap", "sitemap.xml"},
		"unknown command":         {"robots", "lnit"},
		"with --out":              {"sitemap", "write"},
	} {
		out := s.run(args...)
		assert.Equal(t, 2, out.code, args)
		assert.Contains(t, out.stderr, want)
	}
}

func TestRobotsTestOnALiveSiteSaysWhatTheStatusMeans(t *testing.T) {
	s := newShell(t)
	redirected := func(hops int) *testsite.Site {
		site, from := s.Site(), "/robots.txt"
		for i := range hops {
			site.Handle(from, testsite.Redirect(fmt.Sprint("/hop", i)))
			from = fmt.Sprint("/hop", i)
			site.RobotsHop(from)
		}
		return site.Handle(from, testsite.Body("text/plain", everyone+"Disallow: /a"))
	}
	for meaning, c := range map[string]struct {
		site *testsite.Site
		code int
	}{
		"answers 200: its rules apply":                {redirected(0), 1},
		"/hop4, which answers 200":                    {redirected(5), 1},
		"Google gives up after 5":                     {redirected(6), 0},
		"answers 404: there are no rules":             {s.Site(), 0},
		"answers 403: that does not close the site":   {s.Site().Handle("/robots.txt", testsite.Status(403)), 0},
		"(HTTP 500): crawlers must take the whole si": {s.Site().Handle("/robots.txt", testsite.Status(500)), 4},
	} {
		out := s.run("robots", "test", c.site.Forbid("/").URL+"/a")
		assert.Equal(t, c.code, out.code, meaning)
		assert.Contains(t, out.stderr, meaning)
		assert.Contains(t, out.stdout, c.site.URL+"/a")
	}
}

func TestRobotsLint(t *testing.T) {
	s := newShell(t)
	file := s.file("Robots.txt", everyone+"Disallow: a\x1b.html\n")
	out := s.run("robots", "lint", file)
	assert.Equal(t, 1, out.code)
	assert.Contains(t, out.stdout, file+": error: crawlers never ask for \"Robots.txt\" [misnamed]\n")
	assert.Contains(t, out.stdout, file+":2: error: every path starts with")
	assert.Contains(t, out.stdout, "    | Disallow: a\uFFFD.html\n    fix: write")

	site := s.Site().Robots(everyone+"Dissallow: /x", "/")
	assert.Contains(t, s.ok("robots", "lint", site.URL, "--format", "jsonl"), `{"line":2,"code":"misspelt","severity":"warning","message":`)
	assert.Contains(t, s.run("robots", "lint", s.Site().Forbid("/").URL+"/blog/robots.txt").stdout, "[not-at-root]")
}

func TestRobotsAgents(t *testing.T) {
	s := newShell(t)
	out := s.ok("robots", "agents", s.file("robots.txt", everyone+"Content-Signal: ai-train=no\nDisallow: /x\nUser-agent: gptbot\nDisallow: /"))
	for _, want := range []string{`Bingbot .* search +partly +\*, line 1`, `GPTBot .* ai-training +closed +gptbot, line 4`, `AdsBot-Google .* open +none`, `line 2: Content-Signal: ai-train=no`} {
		assert.Regexp(t, want, out)
	}
}

func TestRobotsDiff(t *testing.T) {
	s := newShell(t)
	site := s.shop()
	s.ok("crawl", site.URL)
	requests := len(site.Requests())
	before, after := s.file("old", everyone+"Disallow: /private/"), s.file("new", everyone+"\nDisallow: /blog\nDisallow: /*.html")

	out := s.run("robots", "diff", before, after)
	assert.Equal(t, 1, out.code)
	assert.Contains(t, out.stdout, `This change blocks 1 indexable page for Googlebot, by line 3: Disallow: /blog
This change blocks 2 URLs for Googlebot, by line 4: Disallow: /*.html
This change opens 1 URL for Googlebot, blocked until now by line 2: Disallow: /private/
`)
	assert.Len(t, site.Requests(), requests, "it works offline")

	s.stdin = "/private/a\n/other\n"
	assert.Equal(t, []workbench.Reversal{{URL: "/private/a", Allowed: true, OldLine: 2, OldRule: "Disallow: /private/"}},
		rows[workbench.Reversal](t, s.ok("robots", "diff", before, after, "--urls", "-", "--format", "jsonl")))
}

func TestRobotsDiffPassesOverAHeldRun(t *testing.T) {
	s := newShell(t)
	site := s.Site().Page("/", "/a", "/b").Page("/a").Page("/b")
	s.ok("crawl", site.URL)
	site.Robots(everyone + "Disallow: /")
	assert.Equal(t, 4, s.run("crawl", site.URL).code)

	out := s.run("robots", "diff", s.file("old", ""), s.file("new", everyone+"Disallow: /b"))
	assert.Equal(t, 1, out.code)
	assert.Contains(t, out.stdout, "blocks 1 indexable page")
}

func TestRobotsNewIsLintCleanAndDoesWhatWasAsked(t *testing.T) {
	s := newShell(t)
	for _, preset := range []string{"open", "closed", "wordpress"} {
		for _, class := range workbench.Classes() {
			file := s.file("robots.txt", s.ok("robots", "new", "--preset", preset, "--block-class", class, "--block", "bingbot, MJ12bot", "--sitemap", "https://a.test/s.xml"))
			assert.Empty(t, s.ok("robots", "lint", file), "%s without %s", preset, class)
			for _, row := range rows[workbench.Access](t, s.ok("robots", "agents", file, "--format", "jsonl")) {
				if preset == "closed" || row.Agent == "Bingbot" || row.Class == class || strings.HasPrefix(row.Class, class+"-") {
					assert.Equal(t, "closed", row.Access, "%s in %s without %s", row.Agent, preset, class)
				} else if row.Agent == "Googlebot" {
					assert.NotEqual(t, "closed", row.Access)
				}
			}
		}
	}
	assert.Equal(t, everyone+"Disallow:\n", s.ok("robots", "new"))
}

func TestSitemapList(t *testing.T) {
	s := newShell(t)
	site := s.Site().Robots(everyone+"Disallow: /hidden\nSitemap: /index.xml", "/hidden", "/page")
	index := fmt.Sprintf("<sitemapindex><sitemap><loc>%[1]s/1.xml</loc></sitemap><sitemap><loc>%[1]s/hidden.xml</loc></sitemap></sitemapindex>", site.URL)
	site.Handle("/index.xml", testsite.Body("text/xml", index))
	site.Handle("/1.xml", testsite.Body("text/xml", "<urlset><url><loc>/page</loc><lastmod>2024-01-02</lastmod></url></urlset>"))

	out := s.run("sitemap", "list", site.URL, "--format", "jsonl")
	assert.Equal(t, 1, out.code)
	assert.JSONEq(t, `{"url":"`+site.URL+`/page","lastmod":"2024-01-02"}`, out.stdout)
	assert.Contains(t, out.stderr, "/hidden.xml: disallowed by line 2")

	other := s.Site().Handle("/feed/", testsite.Sitemap("http://a.test/1"))
	assert.Equal(t, "http://a.test/1\n", s.ok("sitemap", "list", other.URL+"/feed/"))
	assert.Equal(t, 4, s.run("sitemap", "list", s.Site().URL).code)

	requests := len(site.Requests())
	assert.Equal(t, site.URL+"/1.xml\n"+site.URL+"/hidden.xml\n", s.ok("sitemap", "list", s.file("index.xml", index)))
	assert.Len(t, site.Requests(), requests, "a file is read offline")
}

func TestSitemapWrite(t *testing.T) {
	s := newShell(t)
	site := s.shop().Page("/blog/", "/a?b&amp;c'", "/copy", "/film").Handle("/film", testsite.Body("video/mp4", "x"))
	site.Robots(everyone+"Disallow: /private/\nUser-agent: Googlebot\nDisallow: /blog/\nSitemap: /sitemap.xml", "/private/")
	site.Handle("/a?b&c%27", testsite.HTML("", "Last-Modified", "Mon, 01 Jan 2024 00:00:00 GMT")).Handle("/copy", testsite.HTML("<link rel=canonical href=/>"))
	s.ok("crawl", site.URL)
	folder := t.TempDir()
	assert.Contains(t, s.ok("sitemap", "write", "--out", folder), "Sitemap: "+site.URL+"/sitemap.xml")

	listed := s.ok("sitemap", "list", filepath.Join(folder, "sitemap.xml"), "--format", "csv")
	assert.Regexp(t, `^url,lastmod\n`+site.URL+`/,.*\n`+site.URL+`/a\?b&c%27,2024-01-01T00:00:00Z\n$`, listed)
	written, err := os.ReadFile(filepath.Join(folder, "sitemap.xml"))
	require.NoError(t, err)
	assert.Contains(t, string(written), "b&amp;c")
	assert.Equal(t, "text/xml; charset=utf-8", http.DetectContentType(written))
}
