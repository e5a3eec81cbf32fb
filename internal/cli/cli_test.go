package cli_test

import (
	"encoding/csv"
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/cli"
	"github.com/politely/politely/internal/dev/testdb"
	"github.com/politely/politely/internal/dev/testrows"
	"github.com/politely/politely/internal/dev/testsite"
	"github.com/politely/politely/internal/report"
)

func TestMain(m *testing.M) {
	testsite.RunManyAtOnce()
	m.Run()
}

// A shell runs commands against one state folder and one web, which checks its own log when the test ends.
type shell struct {
	*testing.T
	*testsite.Web
	environment map[string]string
	stdin       string
}

type output struct {
	code           int
	stdout, stderr string
}

func newShell(t *testing.T) *shell {
	t.Parallel()
	return &shell{T: t, Web: testsite.New(t, 5*time.Millisecond, 1), environment: map[string]string{"POLITELY_STATE": t.TempDir(), "POLITELY_DELAY": "5ms"}}
}

// onPostgres makes every command use a new database.
func (s *shell) onPostgres() string {
	s.environment["POLITELY_STORE"] = testdb.New(s)
	return s.environment["POLITELY_STORE"]
}

func (s *shell) run(args ...string) output {
	var stdout, stderr strings.Builder
	code := cli.Run(s.Context(), cli.Process{
		Args: args, Getenv: func(name string) string { return s.environment[name] }, Stdin: strings.NewReader(s.stdin), Stdout: &stdout, Stderr: &stderr,
		Backoff: time.Millisecond,
	})
	return output{code, stdout.String(), stderr.String()}
}

// ok returns the standard output of a command that must succeed.
func (s *shell) ok(args ...string) string {
	s.Helper()
	out := s.run(args...)
	require.Zero(s, out.code, out.stderr)
	return out.stdout
}

func (s *shell) shop() *testsite.Site {
	site := s.Site().Handle("/sitemap.xml", testsite.Sitemap("/", "/orphan.html")) // its URLs must name the port
	return site.Otherwise(http.FileServer(http.Dir("../../testdata/shop"))).Forbid("/private/")
}

func rows[Row any](t *testing.T, lines string) (rows []Row) {
	t.Helper()
	for line := range strings.Lines(lines) {
		var row Row
		require.NoError(t, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	return rows
}

func TestCrawlThenExport(t *testing.T) {
	s := newShell(t)
	site := s.shop()
	assert.Contains(t, s.ok("crawl", site.URL), "4 fetched, 1 disallowed, 0 failed")

	pages := rows[testrows.Page](t, s.ok("export", "pages"))
	for i := range pages {
		pages[i].URL, pages[i].Bytes, pages[i].FirstByteMS, pages[i].FetchedAt = strings.TrimPrefix(pages[i].URL, site.URL), 0, 0, ""
	}
	assert.Equal(t, []testrows.Page{
		{
			URL: "/", Kind: "page", Outcome: "fetched", Status: 200, ContentType: "text/html", Depth: new(0), InSitemap: true, Inlinks: 1, Indexable: true,
			Title: `=HYPERLINK("http://127.0.0.1/")`, Description: "Tea, \"cake\" and \uFFFDmore", Heading: "Shop", Lang: "en", Words: 5,
		},
		{URL: "/blog/", Kind: "page", Outcome: "fetched", Status: 200, ContentType: "text/html", Depth: new(1), Inlinks: 1, Title: "Blog", Words: 1},
		{URL: "/private/", Kind: "page", Outcome: "disallowed", Reason: "robots.txt rule", RobotsLine: 3, Depth: new(1), Inlinks: 1},
		{URL: "/gone.html", Kind: "page", Outcome: "fetched", Status: 404, ContentType: "text/plain", Depth: new(1), Inlinks: 1},
		{URL: "/orphan.html", Kind: "page", Outcome: "fetched", Status: 200, ContentType: "text/html", InSitemap: true, Title: "Orphan"},
	}, pages)

	links := rows[report.LinkRow](t, s.ok("export", "links", "--format", "jsonl"))
	require.Len(t, links, 4)
	assert.Equal(t, report.LinkRow{From: site.URL + "/", To: site.URL + "/gone.html", Fragment: "why", Kind: "anchor", Text: "Old page", Status: 404}, links[2])

	hosts := rows[report.HostRow](t, s.ok("export", "hosts"))
	require.Len(t, hosts, 1)
	assert.Equal(t, []int{len(site.Requests()), 1}, []int{hosts[0].Requests, hosts[0].Disallowed})
	assert.GreaterOrEqual(t, *hosts[0].MinGapMS, 5.0)
}

func TestExportsHaveThePromisedFieldsAndNoFormulas(t *testing.T) {
	s := newShell(t)
	s.ok("crawl", s.shop().URL)
	for what, fields := range map[string]string{
		"pages": "url outcome reason robots_line status content_type redirect_to depth in_sitemap inlinks title description canonical indexable words truncated not_modified",
		"links": "from to kind text nofollow",
		"hosts": "host requests min_gap_ms crawl_delay disallowed throttled",
	} {
		table, err := csv.NewReader(strings.NewReader(s.ok("export", what, "--format", "csv"))).ReadAll()
		require.NoError(t, err)
		objects := rows[map[string]json.RawMessage](t, s.ok("export", what))
		assert.Len(t, table, 1+len(objects))
		for field := range strings.FieldsSeq(fields) {
			assert.Contains(t, table[0], field)
			assert.Contains(t, objects[len(objects)-1], field)
		}
		for _, row := range table {
			for _, cell := range row {
				assert.NotRegexp(t, `^[=+@-]`, cell)
			}
		}
	}
}

func TestRunsAndChoosingOne(t *testing.T) {
	s := newShell(t)
	site := s.shop()
	s.ok("crawl", site.URL)
	assert.Contains(t, s.ok("crawl", site.URL, "--max-pages", "1"), "partial")

	runs := rows[report.RunRow](t, s.ok("runs", "--format", "jsonl"))
	require.Len(t, runs, 2)
	assert.Equal(t, []string{"complete", "partial"}, []string{runs[0].State, runs[1].State})
	assert.Regexp(t, runs[0].ID+` +complete +4 +0 +`+site.URL, s.ok("runs"))
	assert.Contains(t, s.ok("export", "pages"), `"max-pages"`)
	assert.NotContains(t, s.ok("export", "pages", "--run", runs[0].ID), `"max-pages"`)
}

func TestStartURLsFromAList(t *testing.T) {
	s := newShell(t)
	first, second := s.Site().Page("/"), s.Site().Page("/")
	s.stdin = strings.TrimPrefix(second.URL, "http://") + "\r\n"
	assert.Contains(t, s.ok("crawl", first.URL, "--list", "-"), "2 fetched")
}

func TestBadUsageExits2(t *testing.T) {
	s := newShell(t)
	for command, want := range map[string]string{
		"crawl":                          "no start URL",
		"crawl ftp://127.0.0.1/":         "not an http or https URL",
		"crawl 127.0.0.1:1 --delay soon": "must be a time with its unit",
		"crawl 127.0.0.1:1 --no-robots":  "unknown flag",
		"crawl --config missing.yaml":    "missing.yaml",
		"crawl --list missing.txt":       "missing.txt",
		"crawel":                         "Did you mean",
		"export":                         "pages, links",
		"export pages --format xml":      "jsonl, csv",
		"export pages":                   "no runs in",
		"export pages --run 1":           "not found",
	} {
		out := s.run(strings.Fields(command)...)
		assert.Equal(t, 2, out.code, command)
		assert.Contains(t, out.stderr, want, command)
	}
}

func TestMaxTimeExits3AndTheSameCommandResumes(t *testing.T) {
	s := newShell(t)
	site := s.Site().Handle("/", testsite.Slow(time.Minute, testsite.Links()))
	out := s.run("crawl", site.URL, "--max-time", "300ms")
	assert.Equal(t, 3, out.code)
	assert.Contains(t, out.stdout, "Run the same command to go on")

	s.ok("crawl", site.Page("/").URL)
	assert.Len(t, rows[report.RunRow](t, s.ok("runs", "--format", "jsonl")), 1)
}

func TestASiteThatCannotBeCrawledExits4WithAdvice(t *testing.T) {
	s := newShell(t)
	out := s.run("crawl", s.Site().Robots("User-agent: *\nDisallow: / # \x1b[2J", "/").URL)
	assert.Equal(t, 4, out.code)
	assert.Contains(t, out.stderr, "    User-agent: politely\n    Allow: /\n")
	assert.NotContains(t, out.stderr, "\x1b")

	out = s.run("crawl", s.Site().Handle("/robots.txt", testsite.Status(500)).Forbid("/").URL)
	assert.Equal(t, 4, out.code)
	assert.Contains(t, out.stderr, "robots.txt unreachable: HTTP 500")
	assert.Contains(t, out.stderr, "answer 200, or 404")
	assert.Contains(t, out.stdout, "0 disallowed")

	out = s.run("crawl", s.Site().URL, "--state", filepath.Join("cli_test.go", "state"))
	assert.Equal(t, 4, out.code)
	assert.Contains(t, out.stderr, "cli_test.go")
}

func TestASecondCrawlOfTheSameSiteExits5(t *testing.T) {
	s := newShell(t)
	site, second := s.Site(), make(chan output, 1)
	site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
		second <- s.run("crawl", site.URL)
		testsite.Links()(w, r)
	})
	s.ok("crawl", site.URL)
	assert.Equal(t, 5, (<-second).code)
}

func TestFlagValuesAreCompleted(t *testing.T) {
	s := newShell(t)
	assert.Contains(t, s.ok("__complete", "crawl", "--fail-on", ""), "\nnew-error\n")
	assert.Contains(t, s.ok("__complete", "report", "--skip-check", ""), "broken-link\n")
	assert.Contains(t, s.ok("__complete", "robots", "test", "--agent", ""), "Googlebot-Image\n")
}

func TestDemo(t *testing.T) {
	s := newShell(t)
	s.environment["POLITELY_EXCLUDE"] = "/" // meant for some real site
	first, second, _ := strings.Cut(s.ok("demo"), "The second night")
	assert.Regexp(t, `complete.*\n +\d\d fetched, [1-9] disallowed, 0 failed`, first)
	assert.Contains(t, first, "/delivery/ is linked, but missing (found on 11 pages)")
	assert.Regexp(t, `Since the last crawl: \d new findings?, 1 finding fixed.*\n +error .*logo-new.svg`, second)
	assert.Contains(t, s.ok("export", "pages"), `"depth":null,"in_sitemap":true`)
}
