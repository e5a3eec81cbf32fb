package frontier_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/diff"
	"github.com/politely/politely/internal/extract"
	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/storage"
)

const (
	generatedHome = "http://g.test/"
	articles      = 20
	listedOnly    = generatedHome + "listed"
)

// generate serves a chain of articles, a page that only the sitemap lists, and the generator's pages.
func (s *simulation) generate(serve generator, seed uint64) {
	pool := extract.NewPool()
	noise := rand.New(rand.NewPCG(seed, 2))
	s.parserVersion = extract.Version
	s.config.Delay = 10 * time.Millisecond
	s.config.FollowNofollow = true
	s.config.MaxPages = 10_000 // so that a failure ends too
	s.config.Fetch = func(_ context.Context, request *scheduler.Request) scheduler.Response {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.log = append(s.log, newRequest(request.URL()))
		request.Sent()
		u, _ := url.Parse(request.URL())
		response := status(200).Response
		response.Page.ContentType = "text/html"
		response.Page.ETag = `"1"`
		switch {
		case request.ETag != "":
			response.Page.Status = 304
		case u.Path == "/robots.txt":
			response.Page.Status = 404
		case u.Path == "/sitemap.xml":
			response.Body = []byte(listedOnly)
		case u.Path == "/t" || strings.HasPrefix(u.Path, "/t/"):
			response.Body = []byte("<nav>" + anchor("Home", "/") + "</nav>" + serve(u, noise))
		default:
			next := anchor("Next", "/article/%d", min(numberIn(u)+1, articles))
			response.Body = []byte(prose(numberIn(u)+100*len(u.Path)+100_000) + next + anchor("More", "/t"))
		}
		pool.Extract(request, &response, extract.Options{})
		return response
	}
}

func newRequest(url string) request { return request{url: url} }

func (s *simulation) cutURLs() (urls []string) {
	for url, record := range s.records {
		if record.Reason == storage.ReasonTrap {
			urls = append(urls, url)
		}
	}
	slices.Sort(urls)
	return urls
}

func (s *simulation) requireTrapCut() {
	s.Helper()
	require.Less(s, len(s.log), 1500)
	require.NotZero(s, len(s.cutURLs()))
	for _, url := range []string{fmt.Sprint(generatedHome, "article/", articles), listedOnly} {
		require.Equal(s, 200, s.records[url].Status, url)
	}
}

func TestTrapsAreCutAndStarveNothing(t *testing.T) {
	for seed, name := range slices.Sorted(maps.Keys(traps)) {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(s *simulation) {
				s.generate(traps[name], uint64(seed))
				s.crawl(0)
				s.requireTrapCut()
			}, generatedHome)
		})
	}
}

func TestTrapsAreCutThoughTheirPagesAreLong(t *testing.T) {
	for _, name := range []string{"days with a clock and a counter", "made-up folders"} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(s *simulation) {
				s.generate(buried(traps[name]), 1)
				s.crawl(0)
				s.requireTrapCut()
			}, generatedHome)
		})
	}
}

func TestContentIsFoundAmidALongText(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.generate(buried(chain(1500, "/t/%d", func(n int) string { return prose(n + 9000) })), 1)
		s.crawl(0)
		assert.Equal(s, 200, s.records[generatedHome+"t/1500"].Status)
		for _, url := range []string{"t/1499", "t/1500"} {
			assert.False(s, s.records[generatedHome+url].HTML.Barren, url)
		}
	}, generatedHome)
}

func TestACopyOfASkimmedPageShowsNothingNew(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.generate(buried(func(*url.URL, *rand.Rand) string { return prose(1) + anchor("Print", "/t?view=plain") }), 1)
		s.crawl(0)
		assert.False(s, s.records[generatedHome+"t"].HTML.Barren)
		assert.True(s, s.records[generatedHome+"t?view=plain"].HTML.Barren)
	}, generatedHome)
}

func TestBarrenPatternsWaitForListedPagesAndTakeTurns(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.generate(func(u *url.URL, _ *rand.Rand) string {
			if u.Path == "/t" {
				return prose(1) + anchor("A", "/t/a?n=1") + anchor("B", "/t/b/1")
			}
			if u.Path == "/t/a" {
				return anchor("Next", "/t/a?n=%d", numberIn(u)+1)
			}
			return anchor("Next", "/t/b/%d", numberIn(u)+1)
		}, 1)
		s.config.MaxPages = 400
		s.crawl(0)
		for _, target := range []string{"listed", "t/a?n=170", "t/b/170"} {
			assert.Equal(s, 200, s.records[generatedHome+target].Status, target)
		}
	}, generatedHome)
}

func TestFiniteSitesWithContentAreCrawledWhole(t *testing.T) {
	for name, site := range honestSites {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(s *simulation) {
				s.generate(site.serve, 1)
				s.crawl(0)
				assert.Empty(s, s.cutURLs())
				const others = articles + len([...]string{"home", "listed", "robots.txt", "sitemap"})
				asked := map[string]bool{}
				for _, request := range s.log {
					asked[request.url] = true
				}
				assert.Equal(s, site.pages+others, len(asked))
				assert.LessOrEqual(s, len(s.log)-len(asked), site.pages/200, "pages that were fetched twice")
			}, generatedHome)
		})
	}
}

func TestAChainOfContentDoesNotStarveListedPages(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.generate(chain(1000, "/t/%d", prose), 1)
		s.config.MaxPages = 100
		s.crawl(0)
		assert.Equal(s, 200, s.records[listedOnly].Status)
	}, generatedHome)
}

func TestContentBehindEmptyPagesIsReachedBesideATrap(t *testing.T) {
	simulate(t, func(s *simulation) {
		listing := chain(700, "/t/list/%d", itemEvery(700))
		trap := traps["filters without one"]
		s.generate(func(u *url.URL, noise *rand.Rand) string {
			if u.Path == "/t" {
				return trap(u, noise) + anchor("List", "/t/list/1")
			}
			return listing(u, noise)
		}, 1)
		s.crawl(0)
		assert.Equal(s, 200, s.records[generatedHome+"t/item/700"].Status)
		assert.NotZero(s, len(s.cutURLs()))
	}, generatedHome)
}

func TestAResumedRunCutsWhereAnUnbrokenOneDoes(t *testing.T) {
	for _, name := range []string{"months with a timer", "pages past the end"} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(s *simulation) {
				s.generate(traps[name], 1)
				s.crawl(0)
				want := s.cutURLs()

				s.store = storage.NewFolder(s.TempDir())
				for range 3 {
					s.crawl(time.Second)
					require.Empty(s, s.cutURLs())
				}
				s.crawl(0)
				assert.Equal(s, want, s.cutURLs())
			}, generatedHome)
		})
	}
}

func TestASecondNightAddsNothingFromATrap(t *testing.T) {
	for _, name := range []string{"months with a timer", "filters without one", "made-up folders"} {
		for _, full := range []bool{false, true} {
			t.Run(fmt.Sprint(name, ", full ", full), func(t *testing.T) {
				simulate(t, func(s *simulation) {
					s.generate(traps[name], 1)
					s.config.Full = full
					for range 2 {
						s.log = nil
						s.crawl(0)
						s.requireTrapCut()
					}
					urls := s.addedOrGone()
					assert.Empty(s, urls[:min(len(urls), 5)], "of %d", len(urls))
				}, generatedHome)
			})
		}
	}
}

// addedOrGone compares the store's two runs.
func (s *simulation) addedOrGone() (urls []string) {
	runs, err := s.store.Runs(s.Context())
	require.NoError(s, err)
	slices.SortFunc(runs, func(a, b storage.Run) int { return strings.Compare(a.ID, b.ID) })
	open := func(run storage.Run) storage.Reader {
		reader, err := s.store.Open(s.Context(), run.ID)
		require.NoError(s, err)
		s.Cleanup(func() { require.NoError(s, reader.Close()) })
		return reader
	}
	require.NoError(s, diff.Runs{From: open(runs[0]), To: open(runs[1])}.Pages(s.Context(), func(d diff.Difference) error {
		if d.Kind != diff.Changed {
			urls = append(urls, d.URL)
		}
		return nil
	}))
	return urls
}

func TestFollowNofollowStaysOnTheStartSites(t *testing.T) {
	simulate(t, func(s *simulation) {
		home := page("http://a/next", "http://a/closed", "http://b/")
		for i := range home.Links {
			home.Links[i].Nofollow = true
		}
		s.serve("http://a/robots.txt", rules("Disallow: /closed"))
		s.serve("http://a/", home)
		s.config.FollowNofollow = true
		s.crawl(0)
		assert.Len(s, s.times("http://a/next"), 1)
		assert.Equal(s, storage.Disallowed, s.records["http://a/closed"].Outcome)
		assert.Empty(s, s.timeline("b"))
	}, "http://a/")
}
