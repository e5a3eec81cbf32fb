package cli_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/dev/testdb"
	"github.com/politely/politely/internal/dev/testsite"
	"github.com/politely/politely/storage"
)

func TestEveryCommandSaysTheSameOnPostgres(t *testing.T) {
	s := newShell(t)
	site := s.shop()
	outputs := func() (all []string) {
		s.ok("crawl", site.URL)
		for _, command := range []string{"export links", "export findings", "diff --format jsonl", "robots test " + site.URL + " /", "sitemap write --out " + t.TempDir()} {
			out := s.run(strings.Fields(command)...)
			require.Zero(t, out.code, out.stderr)
			if !strings.HasPrefix(command, "sitemap") {
				all = append(all, out.stdout)
			}
		}
		assert.Contains(t, s.ok("explain", site.URL), "(start)")
		assert.Contains(t, s.ok("report", "--format", "markdown"), site.URL)
		assert.Len(t, rows[struct{}](t, s.ok("export", "hosts")), 1)
		return all
	}
	want := outputs()
	s.onPostgres()
	assert.Equal(t, want, outputs())
}

func TestTheViewsAgreeWithTheExports(t *testing.T) {
	s := newShell(t)
	database := s.onPostgres()
	site := s.Site().Robots("User-agent: *\nDisallow: /private", "/private").Handle("/moved", testsite.Redirect("/")).Handle("/", testsite.HTML(
		`<title>Home</title><img src=a.png alt=A><a href=/private#café>P</a><a rel=nofollow href=/ad>é</a><a href=/moved></a><a href=http://other.test/></a>`))
	s.ok("crawl", site.URL, "--no-assets")
	for export, sql := range map[string]string{
		"links": `select from_url as from, to_url as to, fragment, kind, text, nofollow from politely.links`,
		"pages": `select url, kind, outcome, reason, status, in_sitemap, coalesce(title, '') as title, coalesce(redirect_to, '') as redirect_to,
			coalesce(robots_line, 0) as robots_line, coalesce(words, 0) as words from politely.pages`,
	} {
		exported, viewed := rows[map[string]json.RawMessage](t, s.ok("export", export)), testdb.Query(t, database, "select row_to_json(v)::text from ("+sql+") v")
		require.Len(t, viewed, len(exported))
		for _, row := range rows[map[string]json.RawMessage](t, strings.Join(viewed, "\n")) {
			assert.True(t, slices.ContainsFunc(exported, func(other map[string]json.RawMessage) bool {
				for name, value := range row {
					if string(other[name]) != string(value) {
						return false
					}
				}
				return true
			}), "%s", row)
		}
	}
	for reason := range len(storage.Counts{}.SkippedFor) {
		testdb.Exec(t, database, fmt.Sprint("update politely.url set reason = ", reason))
		assert.Equal(t, []string{storage.Reason(reason).String()}, testdb.Query(t, database, "select reason from politely.pages where status = 200"))
	}
	for kind := range storage.LinkVisited + 1 {
		testdb.Exec(t, database, fmt.Sprintf("update politely.result set link_heads = decode(repeat('00000001%02x00', length(link_heads) / 6), 'hex')", int(kind)))
		assert.Equal(t, []string{kind.String()}, testdb.Query(t, database, "select distinct kind from politely.links"))
	}
}

func TestNoMessageHoldsThePassword(t *testing.T) {
	s := newShell(t)
	nowhere := "?host=" + url.QueryEscape(t.TempDir())
	for store, want := range map[string]int{
		"postgres://me:hunter2@/db" + nowhere:                           4,
		"postgres://me@/db" + nowhere + "&password=hunter2":             4,
		"postgres://me:hunter2@/db" + nowhere + "&connect_timeout=soon": 2,
		"postgres://me:12/hunter2@localhost/db":                         2,
		"postgres://me:hunter2%@localhost/db":                           2,
		"postgres://me:12?hunter2@localhost/db":                         2,
		"mysql://me:hunter2@localhost/db":                               2,
	} {
		for _, command := range []string{"runs", "worker"} {
			out := s.run(command, "--store", store)
			assert.Equal(t, want, out.code, out.stderr)
			assert.NotContains(t, out.stdout+out.stderr, "hunter2")
		}
	}
}

func TestAStoreInTheWrongPlaceIsNotEchoed(t *testing.T) {
	s := newShell(t)
	for _, args := range [][]string{{"runs", "--state"}, {"runs"}, {}} {
		out := s.run(append(args, "postgres://me:hunter2@localhost/db")...)
		assert.Equal(t, 2, out.code)
		assert.NotContains(t, out.stdout+out.stderr, "hunter2")
	}
}

func TestANewerSchemaIsRefused(t *testing.T) {
	s := newShell(t)
	database := s.onPostgres()
	s.ok("runs")
	testdb.Exec(t, database, "insert into politely.migration values (99)")
	assert.Contains(t, s.run("runs").stderr, "newer release")
}

func TestThreeCrawlsOfOneRunPostOneWebhook(t *testing.T) {
	n := newNights(t)
	database := n.onPostgres()
	hook := n.listen(0)
	joined := make(chan struct{})
	n.site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
		<-joined
		testsite.Links("/broken")(w, r)
	})
	n.ok("runs") // makes the schema
	var crawls sync.WaitGroup
	for range 3 {
		crawls.Go(func() { assert.Zero(t, n.run("crawl", n.site.URL).code) })
	}
	assert.Eventually(t, func() bool {
		return len(testdb.Query(t, database, "select id::text from politely.writer")) == 3
	}, time.Minute, 20*time.Millisecond)
	close(joined)
	crawls.Wait()
	assert.Equal(t, []string{"new-findings"}, hook.take())
}
