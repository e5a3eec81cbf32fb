package cli_test

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/dev/testdb"
	"github.com/politely/politely/internal/dev/testsite"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/postgres"
)

// Each folder in testdata/stored has what a release stored, and what that release listed and exported from it.
func TestWhatEachReleaseStoredOpensWhole(t *testing.T) {
	folders, err := filepath.Glob("../../testdata/stored/*")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		onStored(t, folder, func(s *shell, kind string) { s.requireExports(filepath.Join(folder, kind+".jsonl")) })
	}
}

func TestCSVColumnsKeepThePlacesOfTheFirstRelease(t *testing.T) {
	s := newShell(t)
	s.ok("crawl", s.Site().Page("/").URL)
	for what, heading := range map[string]string{
		"pages": "url,kind,outcome,reason,detail,robots_line,status,content_type,redirect_to,depth,in_sitemap,inlinks," +
			"title,description,h1,lang,canonical,indexable,words,bytes,first_byte_ms,fetched_at,truncated,not_modified",
		"links":    "from,to,fragment,kind,text,nofollow",
		"findings": "id,check,severity,url,detail,sources,source_texts,source_count,state",
		"hosts":    "host,requests,min_gap_ms,crawl_delay,disallowed,throttled,paused_ms,set_aside",
	} {
		assert.Regexp(t, "^"+heading+`\b`, s.ok("export", what, "--format", "csv"))
	}
}

// onStored runs a test on a copy of a folder's files, and on one of its database.
func onStored(t *testing.T, folder string, test func(s *shell, kind string)) {
	t.Run(filepath.Base(folder)+"/bbolt", func(t *testing.T) {
		s := newShell(t)
		require.NoError(t, os.CopyFS(s.environment["POLITELY_STATE"], os.DirFS(filepath.Join(folder, "state"))))
		test(s, "state")
	})
	t.Run(filepath.Base(folder)+"/postgres", func(t *testing.T) {
		s := newShell(t)
		dump, err := os.ReadFile(filepath.Join(folder, "postgres.sql"))
		require.NoError(t, err)
		testdb.Exec(t, s.onPostgres(), string(dump))
		test(s, "postgres")
	})
}

// requireExports lets a row have gained fields since.
func (s *shell) requireExports(path string) {
	exported := s.ok("runs", "--format", "jsonl")
	for _, run := range rows[storedRun](s.T, exported) {
		for _, what := range []string{"pages", "links", "hosts"} {
			exported += s.ok("export", what, "--run", run.ID)
		}
		assert.Contains(s, s.ok("report", "--run", run.ID), run.ID)
	}
	then, err := os.ReadFile(path)
	require.NoError(s, err)
	want, got := rows[map[string]json.RawMessage](s.T, string(then)), rows[map[string]json.RawMessage](s.T, exported)
	require.Len(s, got, len(want))
	for i := range want {
		assert.Subset(s, got[i], want[i])
	}
}

// Release 0.1.0 crawled the site in this folder's site.json twice: to the end
// on one origin, and on another until it was killed with SIGKILL.
const (
	continuedFolder = "../../testdata/stored/1-continued"
	finishedOrigin  = "http://127.0.0.1:9141"
	killedOrigin    = "http://127.0.0.2:9141"
)

type storedRun struct{ ID, State string }

// storedPage has the columns that do not depend on when or by which release a page was read.
type storedPage struct {
	URL, Kind, Outcome, Reason, Title string
	Status, Inlinks                   int
	Depth                             *int
}

func TestAKilledRunOfTheFirstReleaseResumes(t *testing.T) {
	onStored(t, continuedFolder, func(s *shell, _ string) {
		killed := rows[storedRun](s.T, s.ok("runs", "--format", "jsonl"))[1]
		require.Equal(s, "interrupted", killed.State)
		pagesOf := func(runID string) []storedPage { return rows[storedPage](s.T, s.ok("export", "pages", "--run", runID)) }
		had := pagesOf(killed.ID)

		resumed, requested := s.crawlStoredSite(killedOrigin)
		require.Equal(s, killed.ID, resumed.ID)
		assert.Contains(s, requested, "/cake", "it was in flight at the kill")
		assert.Contains(s, requested, "/orphan", "only the sitemap lists it, and format 1 gave such tasks another rank")
		for _, page := range had {
			if page.Outcome == "fetched" {
				assert.NotContains(s, requested, strings.TrimPrefix(page.URL, killedOrigin))
			}
		}

		pages, links := pagesOf(resumed.ID), s.ok("export", "links", "--run", resumed.ID)
		s.environment = map[string]string{"POLITELY_STATE": s.TempDir()}
		unbroken, _ := s.crawlStoredSite(killedOrigin)
		assert.ElementsMatch(s, pagesOf(unbroken.ID), pages)
		type link struct {
			From, To, Kind, Text, Fragment string
			Nofollow                       bool
		}
		assert.ElementsMatch(s, rows[link](s.T, s.ok("export", "links")), rows[link](s.T, links))
	})
}

func TestTheFirstNightAfterTheFirstReleaseHasNoNews(t *testing.T) {
	onStored(t, continuedFolder, func(s *shell, _ string) {
		baseline := rows[storedRun](s.T, s.ok("runs", "--format", "jsonl"))[0]
		tonight, _ := s.crawlStoredSite(finishedOrigin)
		require.Equal(s, baseline.ID, tonight.Baseline)
		assert.Empty(s, s.ok("diff", "--format", "jsonl"))

		var checks []string
		for _, finding := range rows[struct{ Check, State string }](s.T, s.ok("export", "findings", "--run", tonight.ID)) {
			assert.NotEqual(s, "new", finding.State, finding.Check)
			checks = append(checks, finding.Check)
		}
		assert.Subset(s, checks, []string{"broken-link", "broken-fragment"})
	})
}

// In this folder, release 0.1.0 crawled spelledSite("/%d1%8f", "/%7eu") in the same two ways. It was killed at "/last".
const spellingsFolder = "../../testdata/stored/1-spellings"

func spelledSite(first, last string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		page := "<title>" + r.URL.Path + "</title>"
		switch r.RequestURI {
		case "/robots.txt", "/sitemap.xml":
			http.NotFound(w, r)
		case "/%C3%A9":
			testsite.Redirect("/%c3%a9")(w, r)
		case "/":
			for _, link := range []string{first, "/last", "/%d0%b1", "/%D0%B1", "/%D0%b1", "/%C3%A9", last} {
				page += `<a href="` + link + `">x</a>`
			}
			testsite.HTML(page)(w, r)
		default:
			testsite.HTML(page)(w, r)
		}
	}
}

func TestRunsOfTheFirstReleaseKnowEverySpelling(t *testing.T) {
	onStored(t, spellingsFolder, func(s *shell, _ string) {
		stored := rows[storedRun](s.T, s.ok("runs", "--format", "jsonl"))
		tonight, _ := s.crawlInPlaceOf("http://127.0.0.1:9142", spelledSite("/%D1%8F", "/~u"))
		require.Equal(s, stored[0].ID, tonight.Baseline)
		for _, row := range rows[struct{ Change, URL string }](s.T, s.ok("diff", "--run", tonight.ID, "--format", "jsonl")) {
			assert.Equal(s, "finding-fixed", row.Change, row.URL) // those of the duplicates and of the redirect
		}

		resumed, requested := s.crawlInPlaceOf("http://127.0.0.2:9142", spelledSite("/%D1%8F", "/~u"))
		require.Equal(s, stored[1].ID, resumed.ID)
		assert.NotContains(s, requested, "/%d1%8f")
		for _, page := range rows[storedPage](s.T, s.ok("export", "pages", "--run", resumed.ID)) {
			assert.Equal(s, http.StatusOK, page.Status, page.URL)
		}
		s.ok("explain", "http://127.0.0.2:9142/%D1%8F", "--run", resumed.ID)
	})
}

func (s *shell) crawlStoredSite(origin string) (run storage.Run, requested []string) {
	return s.crawlInPlaceOf(origin, storedSite(s.T, origin))
}

// crawlInPlaceOf crawls a site into the shell's store, to the end. The stored
// origin's port may be busy, so each connection goes to a test server in its place.
func (s *shell) crawlInPlaceOf(origin string, handler http.Handler) (run storage.Run, requested []string) {
	site := s.Site().Otherwise(handler).Forbid("/private")
	transport := &http.Transport{DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(site.URL, "http://"))
	}}
	defer transport.CloseIdleConnections()

	store := storage.NewFolder(s.environment["POLITELY_STATE"])
	if url := s.environment["POLITELY_STORE"]; url != "" {
		database, err := postgres.New(url, postgres.Options{})
		require.NoError(s, err)
		defer database.Close()
		store = database
	}
	c, err := crawler.New(crawler.Config{Store: store, Transport: transport, Delay: new(5 * time.Millisecond)})
	require.NoError(s, err)
	crawl, err := c.NewCrawl(crawler.Job{URLs: []string{origin + "/"}, AllowPrivateStart: true})
	require.NoError(s, err)
	summary, err := crawl.Run(s.Context())
	require.NoError(s, err)
	require.Equal(s, storage.StateComplete, summary.State)
	return summary.Run, site.Targets()
}

func storedSite(t *testing.T, origin string) http.HandlerFunc {
	var responses map[string]struct {
		Status               int
		Type, Location, Body string
	}
	data, err := os.ReadFile(filepath.Join(continuedFolder, "site.json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &responses))
	return func(w http.ResponseWriter, r *http.Request) {
		const etag = `"1"`
		response, found := responses[r.URL.Path]
		if !found {
			response.Status = http.StatusNotFound
			response.Type = "text/plain"
		}
		if response.Status == http.StatusOK && r.Header.Get("If-None-Match") == etag {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		w.Header().Set("ETag", etag)
		w.Header().Set("Content-Type", response.Type)
		if response.Location != "" {
			w.Header().Set("Location", response.Location)
		}
		w.WriteHeader(response.Status)
		_, _ = io.WriteString(w, strings.ReplaceAll(response.Body, "ORIGIN", origin))
	}
}
