package recrawl_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/dev/blog"
	"github.com/politely/politely/storage"
)

// assertRound runs as many nights as revisit-every says. They must ask for all, and each for about as much.
func (t *trial) assertRound(all []string) {
	const eachNight = 16 // robots.txt, the sitemaps, the start page and the samples of small templates
	var asked []string
	for range t.job.RevisitEvery {
		n := t.night()
		assert.Equal(t, storage.StateComplete, n.Run.State)
		assert.Empty(t, n.told)
		assert.Subset(t, n.asked, []string{"/robots.txt", "/sitemap.xml", "/sitemap-news.xml", "/"})
		assert.InDelta(t, len(all)/t.job.RevisitEvery+eachNight/2, len(n.asked), eachNight/2)
		asked = append(asked, n.asked...)
	}
	assert.Subset(t, asked, all)
}

func TestEachURLIsAskedOnceInNRunsSpreadEvenly(test *testing.T) {
	t := newTrial(test, 90, 1)
	all := t.night().asked
	require.Subset(t, all, []string{"/old", "/style.css", "/images/news/post-0.png"})
	for _, every := range []int{5, 2} {
		t.job.RevisitEvery = every
		t.assertRound(all)
	}
}

func TestRaisingNKeepsTheNewBound(test *testing.T) {
	t := newTrial(test, 30, 3)
	t.night()
	t.night()
	t.night()
	t.job.RevisitEvery = 4
	for range 4 {
		n := t.night()
		for _, post := range t.Posts {
			assert.Less(t, t.record(n, post.Path).Carried, 4)
		}
	}
}

func TestExternalLinksTakeTurnsToo(test *testing.T) {
	t := newTrial(test, 12, 3)
	other := blog.New(12)
	server := httptest.NewServer(other)
	defer server.Close()
	for i, post := range t.Posts {
		post.Body = `<a href="` + server.URL + other.Posts[i].Path + `">elsewhere</a>`
	}
	t.job.CheckExternal = true
	t.night()
	all := other.TakeLog()
	var asked []string
	for range 3 {
		t.night()
		tonight := other.TakeLog()
		assert.Len(t, tonight, 1+4)
		asked = append(asked, tonight...)
	}
	assert.Subset(t, asked, all)
}

func TestACarriedPageKeepsItsResultAndTellsItsAge(test *testing.T) {
	t := newTrial(test, 60, 20)
	first := t.night()
	post := t.restingPost(first, 0)
	before := t.record(first, post.Path)
	t.night()
	n := t.night()
	assert.NotContains(t, n.asked, post.Path)
	after := t.record(n, post.Path)
	assert.Equal(t, 2, after.Carried)
	assert.Equal(t, before.FetchedAt, after.CheckedAt())
	assert.Equal(t, before.HTML, after.HTML)
	assert.Equal(t, first.Run.Counts.PagesOK, n.Run.Counts.PagesOK)
	assert.Contains(t, strings.Join(n.Summary.Unchecked(), " "), "2 runs ago")
	t.assertAsIfFull(n)
}

func TestWhatARecordCannotServeIsAsked(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*crawler.Job){
		"full":       func(job *crawler.Job) { job.Full = true },
		"text":       func(job *crawler.Job) { job.KeepText = true },
		"bodies":     func(job *crawler.Job) { job.KeepBodies = true },
		"extractors": func(job *crawler.Job) { job.Extract = []string{"heading=css:h1"} },
		"every run":  func(job *crawler.Job) { job.RevisitEvery = 1 },
	} {
		t.Run(name, func(test *testing.T) {
			t := newTrial(test, 9, 20)
			t.night()
			change(&t.job)
			n := t.night()
			for _, post := range t.Posts {
				assert.Contains(t, n.asked, post.Path)
			}
		})
	}
}

func TestRobotsRulesApplyToCarriedPages(test *testing.T) {
	t := newTrial(test, 30, 20)
	post := t.restingPost(t.night(), 0)
	t.Robots = "User-agent: *\nDisallow: " + post.Path + "$"
	assert.Contains(t, t.night().told, "gone "+post.Path)
	t.Robots = ""
	assert.Contains(t, t.night().told, "added "+post.Path)
}

func TestMaxPagesCountsRequestsAndLosesNoSign(test *testing.T) {
	t := newTrial(test, 60, 20)
	t.night()
	t.job.MaxPages = 20
	assert.Equal(t, storage.StateComplete, t.night().Run.State)
	for _, post := range t.Posts[:30] {
		t.Edit(post)
	}
	partial := t.night()
	assert.Equal(t, storage.StatePartial, partial.Run.State)
	t.job.MaxPages = 0
	next := t.night()
	assert.Equal(t, 30, partial.count("changed")+next.count("changed"))
	assert.Less(t, len(next.asked), 40)
}

func TestAnOutageIsHeldAndCostsNoTurn(test *testing.T) {
	t := newTrial(test, 30, 3)
	all := t.night().asked
	t.Before = func(w http.ResponseWriter, r *http.Request) bool {
		http.NotFound(w, r)
		return true
	}
	n, err := t.start(t.Context())
	require.Error(t, err)
	assert.Equal(t, storage.StateHeld, n.Run.State)
	t.Before = nil
	t.assertRound(all)
}

func TestARunThatIsInterruptedAgainAndAgainFindsAll(test *testing.T) {
	t := newTrial(test, 60, 20)
	t.night()
	t.Decorate = func(_, page string) string { return strings.Replace(page, "</head>", noindex+"</head>", 1) }
	for starts := 1; ; starts++ {
		require.Less(t, starts, 30)
		ctx, stop := context.WithCancel(t.Context())
		var requests atomic.Int32
		t.interrupt.Store(new(func() {
			if requests.Add(1) == 12 {
				stop()
			}
		}))
		n, err := t.start(ctx)
		stop()
		if n.Run.State == storage.StateComplete {
			require.Greater(t, starts, 3)
			assert.Zero(t, n.Run.Counts.PagesCarried, "%v", err)
			return
		}
	}
}

func TestWhatAnAbandonedRunHasSeenIsNotTakenBack(test *testing.T) {
	t := newTrial(test, 30, 20)
	post := t.restingPost(t.night(), 0)
	post.Version++
	t.job.Full = true
	t.subscribe = func(crawl *crawler.Crawl) {
		crawl.OnChange(func(context.Context, crawler.Change) error { return assert.AnError })
	}
	_, err := t.start(t.Context())
	require.Error(t, err)
	t.subscribe = nil
	t.job.Full, t.job.Fresh = false, true
	assert.Equal(t, []string{"changed " + post.Path}, t.night().told)
}

func TestTheConsumerGetsEachPageOnce(test *testing.T) {
	t := newTrial(test, 60, 20)
	t.job.KeepBodies = true
	var pages []*crawler.Page
	t.subscribe = func(crawl *crawler.Crawl) {
		pages = nil
		crawl.OnPage(func(_ context.Context, page *crawler.Page) error {
			pages = append(pages, page)
			return nil
		})
	}
	t.night()
	total := len(pages)
	t.night()
	t.Decorate = inSection("docs", "</main>", "<p>Reviewed.</main>")
	n := t.night()
	assert.Less(t, len(n.asked), total*2/3)
	assert.Len(t, pages, total)
	for _, page := range slices.DeleteFunc(pages, func(page *crawler.Page) bool { return !page.OK() }) {
		assert.Equal(t, !strings.Contains(page.URL, "/docs/post"), page.Unchanged, page.URL)
		assert.NotEmpty(t, page.Links, page.URL)
		assert.NotEmpty(t, page.Text, page.URL)
	}
}

func TestADateHidesNoChangeUntilItsDayIsOver(test *testing.T) {
	t := newTrial(test, 30, 20)
	t.Sitemap = blog.DatesOnly
	post := t.restingPost(t.night(), 0)
	t.Now = time.Now().UTC()
	t.Edit(post)
	assert.Equal(t, []string{"changed " + post.Path}, t.night().told)
	assert.Empty(t, t.night().told)
	post.Version++
	assert.Equal(t, []string{"changed " + post.Path}, t.night().told)
}

func TestALaterDateInTheSitemapEndsADay(test *testing.T) {
	t := newTrial(test, 100, 20)
	t.Sitemap = blog.DatesOnly
	t.Now = time.Now().UTC()
	for _, post := range t.Posts {
		t.Edit(post)
	}
	full := len(t.night().asked)
	for posts := range slices.Chunk(t.Posts[:3*len(blog.Sections)], len(blog.Sections)) {
		for _, post := range posts { // one for each sitemap
			t.Edit(post)
		}
		n := t.night()
		assert.Equal(t, len(posts), n.count("changed"))
		assert.Less(t, len(n.asked), full/4)
	}
}
