package crawler_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/politely/politely/internal/dev/testsite"
	"github.com/politely/politely/storage"
)

func TestHeadersAndURLsPastTheirLimitsAreRecorded(t *testing.T) {
	trial := newTrial(t)
	long, tooLong := "/"+strings.Repeat("a", 8000), "/"+strings.Repeat("b", 100_000)
	site := trial.Site().Page("/", "/large", "/huge", long, tooLong).Page(long).Robots("Sitemap: "+tooLong, "/b")
	site.Handle("/large", testsite.HTML("", "X-Policy", strings.Repeat("x", 16<<10)))
	site.Handle("/huge", testsite.HTML("", "X-Policy", strings.Repeat("x", 300<<10)))

	r, cut := trial.crawl(site.URL), (site.URL + tooLong)[:8<<10+1]
	assert.Equal(t, 3, r.Counts.PagesOK)
	assert.Contains(t, r.pages[site.URL+"/huge"].Detail, "headers exceeded")
	assert.Equal(t, storage.ReasonURLTooLong, r.pages[cut].Reason)
	assert.Equal(t, storage.ReasonURLTooLong, r.others[cut].Reason, "as a sitemap")
}

func TestADrippingBodyEndsAtTheDeadline(t *testing.T) {
	trial := newTrial(t)
	trial.config.Timeout = 500 * time.Millisecond
	site := trial.Site().Page("/", "/drip").Handle("/drip", func(w http.ResponseWriter, r *http.Request) {
		for r.Context().Err() == nil {
			_, _ = w.Write([]byte("<p>drip"))
			_ = http.NewResponseController(w).Flush()
			time.Sleep(10 * time.Millisecond)
		}
	})
	assert.Equal(t, "timeout", trial.crawl(site.URL).outcomes(site)["/drip"])
}

func TestTooManyLinksFlagAPageAndManyAttributesDoNot(t *testing.T) {
	trial := newTrial(t)
	site := trial.Site().Handle("/", testsite.HTML(strings.Repeat("<a href=/a></a>", 100_001)))
	site.Handle("/a", testsite.HTML("<a"+strings.Repeat(" x", 10_000)+" href=/>"))
	r := trial.crawl(site.URL)
	assert.False(t, r.pages[site.URL+"/a"].Truncated)
	assert.Len(t, r.links[site.URL+"/a"], 1)
	assert.True(t, r.pages[site.URL+"/"].Truncated)
	assert.Len(t, r.links[site.URL+"/"], 100_000)
}

func TestEndlessSitemapsEndAndSaySo(t *testing.T) {
	trial := newPacedTrial(t, 0, 1)
	site := trial.Site().Page("/").Robots("Sitemap: /index/0\nSitemap: /hop/0\nSitemap: /same.xml.gz").Handle("/same.xml.gz", testsite.Status(304))
	for n := range 30 {
		site.Handle(fmt.Sprint("/index/", n), testsite.Body("text/xml", fmt.Sprintf("<sitemapindex><sitemap><loc>/index/%d</loc></sitemap></sitemapindex>", n+1)))
		site.Handle(fmt.Sprint("/hop/", n), testsite.Redirect(fmt.Sprint("/hop/", n+1)))
	}
	r := trial.crawl(site.URL)
	assert.Contains(t, r.others[site.URL+"/index/5"].Sitemap.Problem, "more than 5 indexes")
	assert.Equal(t, storage.ReasonTooManyRedirects, r.others[site.URL+"/hop/21"].Reason)
	assert.Empty(t, site.Requests("/index/6", "/hop/21"))
	assert.Equal(t, 304, r.others[site.URL+"/same.xml.gz"].Status)
}

func TestAQueryIsSentInThePagesEncoding(t *testing.T) {
	trial := newTrial(t)
	site := trial.Site().Page("/", "/latin", "/japanese", "/?é", "/?%C3%A9")
	site.Handle("/latin", testsite.Body("text/html; charset=iso-8859-1", "<a href='/\xe9?q=\xe9&amp;r=&#x4e00;#\xe9'>"))
	site.Handle("/japanese", testsite.Body("text/html", "<meta charset=shift_jis><a href='/j?\x83\x41'>"))
	trial.crawl(site.URL)
	assert.ElementsMatch(t, []string{
		"/robots.txt", "/sitemap.xml", "/", "/latin", "/japanese", "/?%C3%A9", "/%C3%A9?q=%E9&r=%26%2319968%3B", "/j?%83A",
	}, site.Targets())
}
