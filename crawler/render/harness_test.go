package render_test

import (
	"context"
	"fmt"
	"hash/crc32"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/crawler/render"
	"github.com/politely/politely/internal/dev/testsite"
	"github.com/politely/politely/storage"
)

const shell = "chromium-headless-shell"

func TestMain(m *testing.M) {
	if url := os.Getenv(victimVariable); url != "" {
		crawlUntilKilled(url)
	}
	goleak.VerifyTestMain(m)
}

// A trial is a web, which checks its own log when the test ends, and a crawler that renders.
type trial struct {
	*testing.T
	*testsite.Web
	config crawler.Config
	job    crawler.Job
}

func needBrowser(t *testing.T, program string) *render.Chromium {
	if _, err := exec.LookPath(program); err != nil {
		t.Skip(program + " is not on the path")
	}
	browser, err := render.New(program)
	require.NoError(t, err)
	return browser
}

func newTrial(t *testing.T) *trial { return newTrialWith(t, shell, 5*time.Millisecond) }

func newTrialWith(t *testing.T, program string, delay time.Duration) *trial {
	web := testsite.New(t, delay, 1)
	return &trial{T: t, Web: web, job: crawler.Job{Render: crawler.RenderAlways}, config: crawler.Config{
		Renderer:     needBrowser(t, program),
		Delay:        &delay,
		Backoff:      10 * time.Millisecond,
		AllowPrivate: true,
		RootCAs:      web.Roots(),
		Store:        storage.NewFolder(t.TempDir()),
	}}
}

func inBothBrowsers(t *testing.T, test func(*trial)) {
	for _, program := range []string{shell, "chromium"} {
		t.Run(program, func(t *testing.T) { test(newTrialWith(t, program, 5*time.Millisecond)) })
	}
}

// A result is what a crawl has delivered.
type result struct {
	pages   map[string]*crawler.Page // by target
	changes []string                 // as in "changed /a"
}

// crawl requires the crawl to succeed.
func (t *trial) crawl(site *testsite.Site) result {
	t.Helper()
	r, err := t.attempt(site)
	require.NoError(t, err)
	return r
}

// attempt starts at the site's root.
func (t *trial) attempt(site *testsite.Site) (result, error) {
	t.Helper()
	c, err := crawler.New(t.config)
	require.NoError(t, err)
	t.job.URLs = []string{site.URL + "/"}
	crawl, err := c.NewCrawl(t.job)
	require.NoError(t, err)

	r := result{pages: map[string]*crawler.Page{}}
	crawl.OnPage(func(_ context.Context, page *crawler.Page) error {
		r.pages[strings.TrimPrefix(page.URL, site.URL)] = page
		return nil
	})
	crawl.OnChange(func(_ context.Context, change crawler.Change) error {
		r.changes = append(r.changes, string(change.Kind)+" "+strings.TrimPrefix(change.URL, site.URL))
		return nil
	})
	_, err = crawl.Run(t.Context())
	return r, err
}

// gaps returns the causes of what a page went without, by URL.
func gaps(page *crawler.Page) map[string]string {
	causes := map[string]string{}
	for _, gap := range page.Rendering.Gaps {
		causes[gap.URL] = gap.Cause
	}
	return causes
}

// scripted serves a page that runs a script, in which show(text) gives it its content.
func scripted(script string, header ...string) http.HandlerFunc {
	const start = `<!doctype html><body><div id="root"></div><script>const show = text => { root.innerHTML = text };`
	return testsite.HTML(start+script+"</script>", header...)
}

func javaScript(source string) http.HandlerFunc { return versioned("text/javascript", source) }

// versioned serves a file with a validator.
func versioned(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Etag", fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE([]byte(body))))
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(body))
	}
}
