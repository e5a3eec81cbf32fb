package recrawl_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/dev/blog"
	"github.com/politely/politely/internal/dev/testdb"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/postgres"
)

const noindex = `<meta name=robots content=noindex>`

// inSection returns a silent edit to the pages that have a section's layout.
func inSection(section, old, edited string) func(path, page string) string {
	return func(_, page string) string {
		if !strings.Contains(page, "<body class="+section+">") {
			return page
		}
		return strings.Replace(page, old, edited, 1)
	}
}

func linkTo(path string) string { return `<a href="` + path + `">see also</a>` }

func TestAPageThatWentIsToldAndThePagesThatLedToItAreAsked(test *testing.T) {
	t := newTrial(test, 180, 20)
	first := t.night()
	gone, mended, stale := t.restingPost(first, 0), t.restingPost(first, 30), t.restingPost(first, 60)
	mended.Body = linkTo(gone.Path)
	t.Edit(mended)
	t.night()

	t.Delete(gone)
	mended.Body = ""
	n := t.night()
	assert.Subset(t, n.told, []string{"gone " + gone.Path, "changed " + mended.Path})
	assert.Zero(t, n.count("finding-new broken-link"), "the links to it went with it")
	assert.NotContains(t, n.asked, stale.Path)
	t.assertAsIfFull(n)
}

func TestAPostThatIsPushedToALaterListingIsNoOrphan(test *testing.T) {
	t := newTrial(test, 330, 20)
	t.night()
	post := t.Publish()
	n := t.night()
	assert.Subset(t, n.told, []string{"added " + post.Path, "changed /news/page/2", "changed /news/page/3"})
	assert.Less(t, len(n.asked), 50)
	t.assertAsIfFull(n)
}

func TestANewPageIsSoughtOnThePagesThatItLinksTo(test *testing.T) {
	t := newTrial(test, 60, 20)
	t.Sitemap = blog.Frozen
	t.night()
	t.night()
	post := t.Publish()
	n := t.night()
	assert.Subset(t, n.told, []string{"added " + post.Path, "changed /news/"})
	assert.Zero(t, n.count("finding-new orphan-page"))
}

func TestAListedPageThatLostItsLinksIsAsked(test *testing.T) {
	t := newTrial(test, 60, 20)
	post := t.restingPost(t.night(), 0)
	t.Decorate = inSection("listing", `href="`+post.Path+`"`, "")
	t.Publish()
	t.Publish()
	t.Publish()
	n := t.night()
	assert.Contains(t, n.asked, post.Path)
	assert.Contains(t, n.told, "finding-new orphan-page "+post.Path)
}

func TestAPageIsNotGoneWhileACarriedPageMayLinkToIt(test *testing.T) {
	t := newTrial(test, 9, 12)
	t.Before = func(w http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path == "/news/extra" {
			_, _ = fmt.Fprint(w, "<!doctype html><title>Extra</title>")
		}
		return r.URL.Path == "/news/extra"
	}
	t.Posts[0].Body = linkTo("/news/extra")
	t.night()
	t.Posts[0].Body = ""
	t.Edit(t.Posts[0])
	for {
		n := t.night()
		if n.count("gone") == 0 {
			continue
		}
		assert.Equal(t, []string{"gone /news/extra"}, n.told)
		lostAt := t.record(n, "/news/extra").Visit.UnlinkedSince
		for _, post := range t.Posts {
			record := t.record(n, post.Path)
			assert.False(t, record.CheckedAt().Before(lostAt), post.Path)
		}
		return
	}
}

func TestOpenErrorsAreSeenToBeFixedThatNight(test *testing.T) {
	t := newTrial(test, 120, 20)
	first := t.night()
	linking, invalid := t.restingPost(first, 0), t.restingPost(first, 40)
	linking.Body = linkTo("/nothing")
	invalid.Head = `<script type="application/ld+json">{,}</script>`
	t.Edit(linking)
	t.Edit(invalid)
	assert.Equal(t, 2, t.night().count("finding-new"))
	assert.Subset(t, t.night().asked, []string{"/nothing", linking.Path, invalid.Path})
	linking.Body, invalid.Head = "", ""
	assert.Subset(t, t.night().told, []string{"finding-fixed broken-link /nothing", "finding-fixed structured-data-invalid " + invalid.Path})
}

func TestABrokenLinkInTheFooterIsToldOnceAndCostsLittle(test *testing.T) {
	t := newTrial(test, 150, 20)
	full := len(t.night().asked)
	t.Decorate = func(_, page string) string {
		return strings.Replace(page, "<footer>", "<footer>"+linkTo("/nothing"), 1)
	}
	n := t.night()
	assert.Equal(t, []string{"finding-new broken-link /nothing"}, n.told)
	assert.LessOrEqual(t, n.Run.Counts.PagesCarried, 1, "all but the redirect have the link")
	n = t.night()
	assert.Empty(t, n.told)
	assert.Less(t, len(n.asked), full/5)
	t.Decorate = nil
	assert.Equal(t, []string{"finding-fixed broken-link /nothing"}, t.night().told)
}

func TestAnErrorInATemplateCostsLittleAndIsSeenToBeFixed(test *testing.T) {
	t := newTrial(test, 180, 20)
	t.Decorate = inSection("shop", "</head>", `<script type="application/ld+json">{,}</script></head>`)
	t.night()
	assert.Less(t, len(t.night().asked), 40)
	t.Decorate = nil
	assert.Equal(t, 60, t.night().count("finding-fixed structured-data-invalid"))
}

func TestThePagesOfASitemapThatFailsAreAsked(test *testing.T) {
	t := newTrial(test, 60, 20)
	post := t.restingPost(t.night(), 0)
	t.Edit(post)
	t.Before = func(w http.ResponseWriter, r *http.Request) bool {
		fails := r.URL.Path == "/sitemap-"+strings.Split(post.Path, "/")[1]+".xml"
		if fails {
			w.WriteHeader(http.StatusInternalServerError)
		}
		return fails
	}
	assert.Contains(t, t.night().told, "changed "+post.Path)
}

func TestASilentNoindexIsFoundOnAllItsPagesThatNight(t *testing.T) {
	t.Parallel()
	const posts, others = 150, 1 + 3 + blog.LegalPages
	cases := map[string]struct {
		edit  func(*trial)
		pages int
	}{
		"a tag on all": {func(t *trial) {
			t.Decorate = func(_, page string) string { return strings.Replace(page, "</head>", noindex+"</head>", 1) }
		}, posts + others},
		"a header on all": {func(t *trial) {
			t.Before = func(w http.ResponseWriter, _ *http.Request) bool {
				w.Header().Set("X-Robots-Tag", "noindex")
				return false
			}
		}, posts + others},
		"a section":        {func(t *trial) { t.Decorate = inSection("shop", "</head>", noindex+"</head>") }, posts / 3},
		"a small template": {func(t *trial) { t.Decorate = inSection("legal", "</head>", noindex+"</head>") }, blog.LegalPages},
	}
	for name, c := range cases {
		t.Run(name, func(test *testing.T) {
			t := newTrial(test, posts, 20)
			t.Sitemap = blog.DatesOnly
			t.night()
			t.night()
			c.edit(t)
			n := t.night()
			assert.Equal(t, c.pages, n.count("gone"))
			assert.Less(t, len(n.asked), c.pages+35)
			t.Decorate, t.Before = nil, nil
			assert.Equal(t, c.pages, t.night().count("added"))
			assert.Less(t, len(t.night().asked), 35)
		})
	}
}

func TestNoisyPagesAreAskedEachNightAndCostNoTrust(test *testing.T) {
	t := newTrial(test, 150, 4)
	full := len(t.night().asked)
	noisy := t.Posts[7]
	for night := range 8 {
		noisy.Body = fmt.Sprint("<p>The quotation of the day is number ", night)
		n := t.night()
		assert.Less(t, len(n.asked), full/4+25)
		if night >= 3 {
			assert.Equal(t, []string{"changed " + noisy.Path}, n.told)
		}
	}
}

func TestAPageThatHasChangedOftenIsAskedWithoutASign(test *testing.T) {
	t := newTrial(test, 30, 20)
	post := t.restingPost(t.night(), 0)
	for range 2 {
		t.Edit(post)
		t.night()
	}
	t.night()
	post.Version++
	assert.Equal(t, []string{"changed " + post.Path}, t.night().told)
}

func TestWorkersShareARunThatCarries(test *testing.T) {
	t := newTrial(test, 90, 20)
	database := testdb.New(t)
	open := func() *postgres.Store {
		store, err := postgres.New(database, postgres.Options{})
		require.NoError(t, err)
		t.Cleanup(store.Close)
		return store
	}
	t.store = open()
	post := t.restingPost(t.night(), 0)
	t.Edit(post)
	t.Decorate = inSection("legal", "</head>", noindex+"</head>")

	// Another process joins while the start page is being asked for.
	var joined sync.WaitGroup
	var once sync.Once
	other, err := t.newCrawler(open()).NewCrawl(crawler.Job{URLs: t.job.URLs})
	require.NoError(t, err)
	hasJoined := make(chan struct{})
	other.OnStart(func(context.Context, storage.Run) error {
		close(hasJoined)
		return nil
	})
	t.interrupt.Store(new(func() {
		once.Do(func() {
			joined.Go(func() {
				_, err := other.Run(t.Context())
				assert.NoError(t, err)
			})
			select {
			case <-hasJoined:
			case <-time.After(time.Minute):
			}
		})
	}))
	n, _ := t.start(t.Context()) // either process may be the one that ends the run
	joined.Wait()
	assert.Less(t, len(n.asked), 30)
	assert.Zero(t, t.record(n, post.Path).Carried)
	for _, path := range []string{"/legal/a", "/legal/c", "/legal/e"} {
		assert.NotEmpty(t, t.record(n, path).Directives)
	}
}

// moveListings has the posts listed only on a page that they do not link to.
func (t *trial) moveListings() {
	t.Decorate = func(path, page string) string {
		if path != "/legal/b" {
			return inSection("listing", "<main>", "<main></main><!--")(path, page)
		}
		for _, post := range t.Posts {
			page += linkTo(post.Path)
		}
		return page
	}
}

func TestANewPageIsSoughtOnAListingWhoseLastmodStands(test *testing.T) {
	t := newTrial(test, 30, 100)
	t.moveListings()
	t.night()
	t.night()
	post := t.Publish()
	n := t.night()
	assert.Contains(t, n.told, "added "+post.Path)
	assert.Zero(t, n.count("finding-new orphan-page"))
}

func TestAPageThatOnlyAFeedAnnouncesIsSought(test *testing.T) {
	t := newTrial(test, 30, 100)
	t.Sitemap, t.HasFeed = blog.Missing, true
	t.moveListings()
	t.night()
	t.night()
	post := t.Publish()
	assert.Contains(t, t.night().told, "added "+post.Path)
}
