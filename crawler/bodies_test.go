package crawler_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gocolly/colly/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/dev/testsite"
	"github.com/politely/politely/internal/kept"
	"github.com/politely/politely/storage"
)

// tagged answers 304 to its own ETag.
func tagged(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", fmt.Sprintf(`"%d"`, len(body)))
		w.Header().Set("Content-Type", contentType)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(body))
	}
}

func conditionals(site *testsite.Site, target string) (were []bool) {
	for _, request := range site.Requests(target) {
		were = append(were, request.Header.Get("If-None-Match") != "")
	}
	return were
}

func (t *trial) keptOf(r *result, url string) *kept.Response {
	t.Helper()
	run, err := t.config.Store.Open(t.Context(), r.ID)
	require.NoError(t, err)
	defer func() { require.NoError(t, run.Close()) }()
	record := r.pages[url]
	refs := record.Known().Kept
	require.NotNil(t, refs, url)
	parts, err := run.Bodies(t.Context(), refs.IDs())
	require.NoError(t, err)
	response, err := kept.Unpack(refs, parts)
	require.NoError(t, err)
	return response
}

func (t *trial) packs(r *result) []string {
	paths, err := filepath.Glob(filepath.Join(storage.SiteFolder(t.state, r.Site), "bodies", "*.pack"))
	require.NoError(t, err)
	return paths
}

const latinPage = "<title>Caf\xe9</title><main><h1>Caf\xe9</h1><p>Open every day.</p><a href=/next>Next</a></main>"

func TestA304DeliversTheKeptBody(t *testing.T) {
	trial := newTrial(t)
	trial.job.KeepBodies = true
	site := trial.Site().Handle("/", tagged("text/html; charset=iso-8859-1", latinPage))
	trial.crawl(site.URL)

	for _, wasDelivered := range []bool{false, true} {
		var home *crawler.Page
		var headings []string
		crawl := trial.newCrawl(site.URL)
		crawl.OnHTML("h1", func(e *colly.HTMLElement) { headings = append(headings, e.Text) })
		crawl.OnPage(func(_ context.Context, page *crawler.Page) error {
			if page.OK() {
				home = page
			}
			return nil
		})
		_, err := crawl.Run(t.Context())
		require.NoError(t, err)
		assert.True(t, home.NotModified)
		assert.Equal(t, wasDelivered, home.Unchanged)
		assert.Equal(t, strings.ReplaceAll(latinPage, "\xe9", "é"), string(home.Body))
		assert.Contains(t, home.Text, "Open every day.")
		assert.Equal(t, "text/html; charset=iso-8859-1", home.Header.Get("Content-Type"))
		assert.Equal(t, []string{"Café"}, headings)
	}
	assert.Equal(t, []bool{false, true, true}, conditionals(site, "/"))
	assert.Len(t, site.Requests("/next"), 3)
}

func TestBodiesComeWithTheFlagAndGoWithTheirLastRun(t *testing.T) {
	trial := newTrial(t)
	trial.config.Keep = 1
	site := trial.Site().Handle("/", tagged("text/html", latinPage))
	home := site.URL + "/"
	assert.Empty(t, trial.packs(trial.crawl(home)))

	trial.job.KeepBodies = true
	for range 4 {
		assert.Equal(t, latinPage, string(trial.keptOf(trial.crawl(home), home).Body))
	}
	assert.Equal(t, []bool{false, false, true, true, true}, conditionals(site, "/"))

	trial.job.KeepBodies = false
	assert.Nil(t, trial.crawl(home).pages[home].Kept)
	assert.Empty(t, trial.packs(trial.crawl(home)))
}

func TestALostBodyIsFetchedAgain(t *testing.T) {
	trial := newTrial(t)
	trial.job.KeepBodies = true
	site := trial.Site().Handle("/", tagged("text/html", latinPage))
	home := site.URL + "/"
	require.NoError(t, os.Remove(trial.packs(trial.crawl(home))[0]))
	assert.Equal(t, latinPage, string(trial.keptOf(trial.crawl(home), home).Body))
}

func TestAPageThatFailsKeepsItsLastBody(t *testing.T) {
	trial := newTrial(t)
	trial.job.KeepBodies = true
	trial.config.Keep = 1
	site := trial.Site().Page("/", "/flaky").Handle("/flaky", testsite.HTML("<p>Once"), testsite.Status(http.StatusForbidden))
	for range 4 {
		assert.Equal(t, "<p>Once", string(trial.keptOf(trial.crawl(site.URL), site.URL+"/flaky").Body))
	}
}

func TestKeepingChangesNoResult(t *testing.T) {
	trial := newTrial(t)
	film := strings.Repeat("x", 1<<16)
	site := trial.Site().Page("/", "/notes.txt", "/film", "/missing", "/moved", "/broken.pdf", "/empty").
		Handle("/notes.txt", testsite.Body("text/plain", "Notes")).
		Handle("/film", testsite.Body("video/mp4", film)).
		Handle("/missing", testsite.Raw("HTTP/1.1 404 Not Found\r\nConnection: close\r\n\r\nNothing here")).
		Handle("/moved", testsite.Redirect("/notes.txt")).
		Handle("/broken.pdf", testsite.Raw("HTTP/1.1 200 OK\r\nContent-Type: application/pdf\r\nContent-Length: 99\r\n\r\n%PDF")).
		Handle("/empty", testsite.HTML(""))
	without := trial.crawl(site.URL)
	trial.job.KeepBodies = true
	with := trial.crawl(site.URL)
	assert.Equal(t, without.outcomes(site), with.outcomes(site))

	for target, want := range map[string]struct {
		body  string
		isCut bool
	}{"/notes.txt": {"Notes", false}, "/film": {"", true}, "/missing": {"Nothing here", false}, "/broken.pdf": {"%PDF", true}, "/empty": {}} {
		url := site.URL + target
		assert.Equal(t, want.body, string(trial.keptOf(with, url).Body), target)
		assert.Equal(t, want.isCut, with.pages[url].Kept.Cut, target)
		assert.Equal(t, without.pages[url].Size, with.pages[url].Size, target)
	}
	assert.Equal(t, "/notes.txt", trial.keptOf(with, site.URL+"/moved").Header.Get("Location"))
}

func TestNoCookieOrLoginIsKept(t *testing.T) {
	trial := newTrial(t)
	trial.job.KeepBodies = true
	trial.job.Header = http.Header{"X-Key": {"key/SECRET+1"}, "Cookie": {"theme=dark; id=SECRET-22"}, "X-Forwarded-Proto": {"http"}}
	site := trial.Site()
	site.Handle("/", func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		w.Header().Add("Set-Cookie", "session=SECRET-333")
		w.Header().Add("Set-Cookie", "last_seen=SKU-12345")
		w.Header().Set("X-Csrf-Token", "SECRET")
		w.Header().Set("X-Key", "SECRET")
		w.Header().Set("X-Debug", "key%2FSECRET%2B1 "+password+" "+r.Header.Get("Cookie"))
		w.Header().Set("Content-Location", "http://me:SECRET@"+r.Host+"/;jsessionid=SECRET")
		testsite.HTML(fmt.Sprint("<a href=/go>dark http SKU-12345</a>", r.Header, password, "SECRET-333"))(w, r)
	})
	site.Handle("/go", testsite.Redirect("/there?PHPSESSID=SECRET#top"))
	result := trial.crawl(strings.Replace(site.URL, "://", "://user:SECRET-4444@", 1))

	basic := strings.TrimPrefix(site.Requests("/")[0].Header.Get("Authorization"), "Basic ")
	for url := range result.pages {
		response := trial.keptOf(result, url)
		all := fmt.Sprint(response.Header, string(response.Body))
		assert.NotContains(t, all, "SECRET")
		assert.NotContains(t, all, basic)
		assert.Empty(t, response.Header["Set-Cookie"])
	}
	assert.Contains(t, string(trial.keptOf(result, site.URL+"/").Body), "dark http SKU-12345")
	assert.True(t, result.pages[site.URL+"/"].Kept.Masked)
	assert.Equal(t, site.URL+"/there#top", trial.keptOf(result, site.URL+"/go").Header.Get("Location"))
}

func TestARunThatIsResumedWithTheFlagGetsEveryBody(t *testing.T) {
	trial := newTrial(t)
	ctx, stop := context.WithCancel(t.Context())
	site := trial.Site().Page("/", "/stop").Handle("/stop", func(http.ResponseWriter, *http.Request) { stop() })
	interrupted := trial.attempt(ctx, site.URL)
	require.ErrorIs(t, interrupted.err, context.Canceled)

	trial.job.KeepBodies = true
	resumed := trial.crawl(site.URL)
	require.Equal(t, interrupted.ID, resumed.ID)
	assert.Contains(t, string(trial.keptOf(resumed, site.URL+"/").Body), "/stop")
}
