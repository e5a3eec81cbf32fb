package frontier_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

const (
	a, b    = "http://a/", "http://b/"
	aRobots = a + "robots.txt"
	second  = time.Second
)

func numbered(prefix string, n int) (urls []string) {
	for i := range n {
		urls = append(urls, fmt.Sprint(prefix, i))
	}
	return urls
}

func TestBreadthFirstWithTheGapAfterEachResponse(t *testing.T) {
	simulate(t, func(s *simulation) {
		listed := page(a+"listed", a+"3")
		for i := range listed.Links {
			listed.Links[i].Kind = storage.LinkListed
		}
		s.serve(a+"sitemap.xml", listed)
		s.serve(a, page(a+"1", a+"2").after(5*second))
		s.serve(a+"1", page(a+"3"))
		s.crawl(0)
		assert.Equal(s, "/robots.txt@0s /@1s /sitemap.xml@7s /1@8s /2@9s /3@10s /listed@11s", s.timeline("a"))
		assert.Equal(s, second, *s.hosts["a"].MinGap)
		assert.Equal(s, 7, s.hosts["a"].Requests)
	}, a)
}

func TestDisallowedURLsCostNoTime(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.serve(aRobots, rules("Crawl-delay: 60\nDisallow: /x\nDisallow: /sitemap"))
		s.serve(a, page(numbered(a+"x", 3000)...))
		s.crawl(0)
		assert.Equal(s, "/robots.txt@0s /@1m0s", s.timeline("a"))
		assert.Equal(s, time.Minute, time.Since(s.epoch))
		assert.Equal(s, storage.Page{Outcome: storage.Disallowed, Reason: storage.ReasonRobotsRule, RobotsLine: 3}, s.records[a+"x2999"].Page)
	}, a)
}

func TestCrawlDelayRaisesTheGapAndForcesOneAtATime(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.config.PerHost = 8
		s.serve(aRobots, rules("Crawl-delay: 2.5"))
		s.serve(b+"robots.txt", rules("Crawl-delay: 0.1"))
		s.serve(a, page(a+"1", a+"2"))
		s.serve(a+"1", page().after(10*second))
		s.crawl(0)
		assert.Equal(s, "/robots.txt@0s /@2.5s /sitemap.xml@5s /1@7.5s /2@20s", s.timeline("a"))
		assert.Equal(s, "/robots.txt@0s /@1s /sitemap.xml@2s", s.timeline("b"))
	}, a, b)
}

func TestASlowDialDoesNotBunchRequests(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.config.PerHost = 4
		slow := page().after(time.Minute)
		slow.dial = 990 * time.Millisecond
		s.serve(a, page(a+"1", a+"2"))
		s.serve(a+"1", slow)
		s.crawl(0)
		assert.Equal(s, "/robots.txt@0s /@1s /sitemap.xml@2s /1@3.99s /2@4.99s", s.timeline("a"))
	}, a)
}

func TestMaxRateHoldsOverAllHosts(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.config.Delay, s.config.MaxRate = 0, 4
		s.crawl(0)
		require.Len(s, s.log, 6)
		for i, r := range s.log {
			assert.Equal(s, time.Duration(i)*second/4, r.at)
		}
	}, a, b)
}

func TestHostsShareTheWorkersEvenly(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.config.Delay, s.config.PerHost, s.config.Workers = 0, 8, 1
		for _, host := range []string{a, b} {
			s.serve(host+"robots.txt", rules("").after(10*time.Millisecond))
			s.serve(host+"sitemap.xml", status(404).after(10*time.Millisecond))
			s.serve(host, page(numbered(host, 50)...).after(10*time.Millisecond))
			for _, url := range numbered(host, 50) {
				s.serve(url, page().after(10*time.Millisecond))
			}
		}
		s.crawl(0)
		assert.InDelta(s, s.times(a + "25")[0], s.times(b + "25")[0], float64(50*time.Millisecond))
	}, a, b)
}

func TestRetriesComeAfterOneTwoAndFourSecondsButNeverWithinTheGap(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.config.Delay = 0
		s.serve(a, status(500))
		s.serve(b+"robots.txt", rules("Crawl-delay: 3"))
		s.serve(b, status(0))
		s.crawl(0)
		assert.Equal(s, []time.Duration{0, second, 3 * second, 7 * second}, s.times(a))
		assert.Equal(s, []time.Duration{3 * second, 6 * second, 9 * second, 13 * second}, s.times(b))
		assert.Equal(s, storage.Failed, s.records[a].Outcome)
	}, a, b)
}

func TestRetryAfterPausesOneHostWhichThenRecoversGradually(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.serve(a, page(numbered(a, 6)...))
		s.serve(a+"0", retryAfter(time.Minute), page())
		s.serve(b, page(numbered(b, 3)...))
		s.crawl(0)
		assert.Equal(s, "/robots.txt@0s /@1s /sitemap.xml@2s /0@3s /1@1m3s /0@1m4.5s /2@1m5.625s /3@1m6.625s /4@1m7.625s /5@1m8.625s", s.timeline("a"))
		assert.Equal(s, []time.Duration{5 * second}, s.times(b+"2"))
		assert.Equal(s, 1, s.hosts["a"].Throttled)
		assert.Equal(s, time.Minute, s.hosts["a"].Paused)
	}, a, b)
}

func TestWithoutRetryAfterThePauseDoubles(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.config.Delay = 0
		s.serve(a, page(numbered(a, 5)...))
		for _, url := range numbered(a, 5) {
			s.serve(url, status(503), page())
		}
		s.crawl(0)
		assert.Contains(s, s.timeline("a"), "/0@0s /1@1s /2@3s /3@7s /4@15s /0@31s")
		assert.Equal(s, storage.Fetched, s.records[a+"4"].Outcome)
	}, a)
}

func TestAHostThatAsksTooMuchIsSetAside(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.serve(a, page(a+"0", a+"1"))
		s.serve(a+"0", retryAfter(24*time.Hour), page())
		s.serve(b+"robots.txt", rules("Crawl-delay: 1e30"), rules(""))
		s.crawl(0)
		assert.Equal(s, 3*second, time.Since(s.epoch))
		assert.Equal(s, "/robots.txt@0s", s.timeline("b"))
		assert.Equal(s, 429, s.records[a+"0"].Status)
		assert.Equal(s, storage.ReasonHostSetAside, s.records[a+"1"].Reason)
		assert.Contains(s, s.records[b].Detail, "Crawl-delay")

		s.log = nil
		s.crawl(0)
		assert.Empty(s, s.timeline("a"), "the pause passes to the next run")
		assert.Equal(s, "/robots.txt@3s /@4s /sitemap.xml@5s", s.timeline("b"), "a mended robots.txt is noticed")

		time.Sleep(24 * time.Hour)
		s.crawl(0)
		assert.Equal(s, storage.Fetched, s.records[a+"1"].Outcome)
	}, a, b)
}

func TestAFailingHostIsSetAsideButAFewBadURLsAreNot(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.serve(a, page(numbered(a, 500)...), status(0).after(30*second))
		s.serve(b, page(numbered(b, 40)...))
		for _, url := range append(numbered(a, 500), numbered(b, 6)...) {
			s.serve(url, status(0).after(30*second))
		}
		s.crawl(0)
		assert.Contains(s, s.hosts["a"].SetAside, "keeps failing")
		assert.Less(s, s.hosts["a"].Requests, 30)
		assert.Empty(s, s.hosts["b"].SetAside)
		assert.Equal(s, storage.Fetched, s.records[b+"39"].Outcome)
	}, a, b)
}

func TestPausesAndGapsSurviveARestart(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.serve(a, retryAfter(5*time.Minute), page())
		s.serve(b+"robots.txt", rules("Crawl-delay: 20"))
		s.crawl(10 * second)
		s.crawl(0)
		assert.Equal(s, "/robots.txt@0s /@1s /robots.txt@5m1s /@5m2s /sitemap.xml@5m3s", s.timeline("a"))
		assert.Equal(s, "/robots.txt@0s /robots.txt@20s /@40s /sitemap.xml@1m0s", s.timeline("b"))
	}, a, b)
}

func TestAfterACrashTheFirstRequestWaitsAWholeGap(t *testing.T) {
	simulate(t, func(s *simulation) {
		crashed, err := s.store.Begin(s.Context(), s.site, false)
		require.NoError(s, err)
		_, err = crashed.Commit(s.Context(), &storage.Batch{Hosts: []storage.Host{{Name: "a", HostState: runstate.HostState{Start: 1, Gap: 30 * second}}}})
		require.NoError(s, err)
		require.NoError(s, crashed.Close())
		s.crawl(0)
		assert.Equal(s, []time.Duration{30 * second}, s.times(aRobots))
		assert.Equal(s, []time.Duration{second}, s.times(b+"robots.txt"))
	}, a, b)
}

func TestACrashOfAnotherSiteOnTheHostCountsToo(t *testing.T) {
	simulate(t, func(s *simulation) {
		crashed, err := s.store.Begin(s.Context(), storage.Site{URLs: []string{a + "other/"}}, false)
		require.NoError(s, err)
		_, err = crashed.Commit(s.Context(), &storage.Batch{Hosts: []storage.Host{{Name: "a", HostState: runstate.HostState{Start: 1, Gap: 30 * second}}}})
		require.NoError(s, err)
		require.NoError(s, crashed.Close())
		s.crawl(0)
		assert.Equal(s, []time.Duration{30 * second}, s.times(aRobots))
	}, a)
}

func TestOneOriginDoesNotLiftTheCachedDelayOfAnother(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.serve("http://a:81/robots.txt", rules("Crawl-delay: 20"))
		s.crawl(0)
		time.Sleep(time.Hour)
		s.crawl(0)
		assert.Equal(s, 20*second, *s.hosts["a"].MinGap)
	}, a, "http://a:81/")
}

func TestAnAssetThatProvesAPageWhileInFlightIsFetchedAsOne(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.config.Delay, s.config.PerHost, s.config.CheckAssets = 0, 4, true
		home := page(a+"linker", a+"x")
		home.Links[1].Kind = storage.LinkMedia
		s.serve(a, home)
		s.serve(a+"linker", page(a+"x").after(time.Millisecond))
		s.serve(a+"x", page(a+"deep").after(second))
		s.crawl(0)
		assert.Len(s, s.times(a+"deep"), 1)
	}, a)
}

func TestAResumeTriesAgainWhatAnOutageCost(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.serve(a, page(numbered(a, 40)...), status(0))
		s.serve(b, page().after(time.Hour))
		for _, url := range numbered(a, 40) {
			s.serve(url, status(0))
		}
		s.crawl(30 * time.Minute)
		require.NotEmpty(s, s.hosts["a"].SetAside)
		clear(s.replies)
		s.crawl(0)
		for _, url := range numbered(a, 40) {
			assert.Equal(s, 404, s.records[url].Status, url)
		}
	}, a, b)
}

func TestRulesExpire(t *testing.T) {
	for name, c := range map[string]struct {
		maxAge *time.Duration
		want   time.Duration
	}{
		"after a day":             {nil, 24 * time.Hour},
		"never later":             {new(48 * time.Hour), 24 * time.Hour},
		"after a shorter max-age": {new(time.Hour), time.Hour},
		"never within a minute":   {new(time.Duration(0)), time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, func(s *simulation) {
				s.config.Delay = c.want / 10
				open := rules("")
				open.MaxAge = c.maxAge
				s.serve(aRobots, open, rules("Disallow: /"))
				s.serve(a, page(numbered(a, 20)...))
				s.crawl(0)
				assert.Equal(s, []time.Duration{0, c.want}, s.times(aRobots))
				assert.Equal(s, aRobots, s.log[len(s.log)-1].url)
				assert.Equal(s, storage.Disallowed, s.records[a+"19"].Outcome)
			}, a)
		})
	}
}

func TestADelayLongerThanTheRulesLifeStillMakesProgress(t *testing.T) {
	simulate(t, func(s *simulation) {
		brief := rules("Crawl-delay: 120")
		brief.MaxAge = new(time.Minute)
		s.serve(aRobots, brief)
		s.crawl(time.Hour)
		assert.Equal(s, "/robots.txt@0s /@2m0s /robots.txt@4m0s /sitemap.xml@6m0s", s.timeline("a"))
	}, a)
}

func TestRobotsRedirectsAreFollowedForTenHops(t *testing.T) {
	for hops, want := range map[int]storage.Reason{10: storage.ReasonRobotsRule, 11: storage.ReasonRobotsUnreachable} {
		t.Run(fmt.Sprint(hops), func(t *testing.T) {
			simulate(t, func(s *simulation) {
				from := aRobots
				for _, to := range numbered(b, hops) {
					s.serve(from, redirect(to))
					from = to
				}
				s.serve(from, rules("Disallow: /"))
				s.crawl(0)
				assert.Equal(s, want, s.records[a].Reason)
				assert.Contains(s, s.timeline("b"), "/0@0s /1@1s /2@2s")
			}, a)
		})
	}
}

func TestAnEndlessRedirectChainEnds(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.serve(a, page(a+"0"))
		for i := range 100 {
			s.serve(fmt.Sprint(a, i), redirect(fmt.Sprint(a, i+1)))
		}
		s.crawl(0)
		assert.Equal(s, storage.Fetched, s.records[a+"20"].Outcome)
		assert.Equal(s, storage.ReasonTooManyRedirects, s.records[a+"21"].Reason)
	}, a)
}

func TestMaxPagesIsExactAcrossARestart(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.config.MaxPages, s.config.PerHost = 10, 4
		s.serve(a, page(numbered(a, 100)...))
		s.crawl(5500 * time.Millisecond)
		s.crawl(0)
		assert.Equal(s, storage.Fetched, s.records[a+"8"].Outcome)
		assert.Equal(s, storage.ReasonMaxPages, s.records[a+"9"].Reason)
		assert.Len(s, s.log, 10+len([]string{"robots.txt", "sitemap.xml", "robots.txt"}))
	}, a)
}

// search is the definition of what lies within a number of clicks.
func (s *simulation) search(clicksLeft map[string]int, url string, clicks int) {
	if clicks <= clicksLeft[url] {
		return
	}
	clicksLeft[url] = clicks
	for _, link := range s.replies[url][0].Links {
		if link.Kind == storage.LinkRedirect {
			s.search(clicksLeft, link.URL, clicks)
		} else {
			s.search(clicksLeft, link.URL, clicks-1)
		}
	}
}

// Random sites on three hosts, with random latencies: the pages within a depth are those that a plain search finds.
func TestMaxDepthGivesTheSamePagesInAnyOrder(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			starts := []string{a + "0", b + "0", "http://c/0"}
			simulate(t, func(s *simulation) {
				random := rand.New(rand.NewPCG(seed, 0))
				urls := append(append(numbered(a, 30), numbered(b, 30)...), numbered("http://c/", 30)...)
				pick := func() string { return urls[random.IntN(len(urls))] }
				for _, url := range urls {
					r := page(pick(), pick())
					if random.IntN(4) == 0 {
						r = redirect(pick())
					}
					s.serve(url, r.after(time.Duration(1<<random.IntN(14))*time.Millisecond))
				}
				s.config.Delay, s.config.PerHost, s.site.MaxDepth = 0, 4, new(4)
				s.crawl(0)

				clicksLeft := map[string]int{}
				for _, start := range starts {
					s.search(clicksLeft, start, *s.site.MaxDepth+1)
				}
				for _, url := range urls {
					assert.Len(s, s.times(url), min(clicksLeft[url], 1), url)
				}
			}, starts...)
		})
	}
}

func TestMoreHostsThanFitInMemory(t *testing.T) {
	starts := numbered("http://h", 4500)
	for i := range starts {
		starts[i] += "/"
	}
	simulate(t, func(s *simulation) {
		s.site.Exclude = []string{"/sitemap.xml"}
		s.serve(starts[999], page(starts[0]+"late").after(time.Minute))
		s.crawl(0)
		assert.Len(s, s.log, 2*len(starts)+1)
		assert.Equal(s, "/robots.txt@0s /@1s", s.timeline("h0")[:len("/robots.txt@0s /@1s")])
		assert.Len(s, s.times(starts[0]+"robots.txt"), 1, "its rules come back from the store")
		assert.Equal(s, storage.Fetched, s.records[starts[0]+"late"].Outcome)
	}, starts...)
}

// A failingWriter fails once it has a result to store.
type failingWriter struct{ storage.Writer }

var errFull = errors.New("the disk is full")

func (w failingWriter) Commit(ctx context.Context, batch *storage.Batch) ([]string, error) {
	if len(batch.Results) > 0 {
		return nil, errFull
	}
	return w.Writer.Commit(ctx, batch)
}

func TestAnAnswerMayOutlastAFailedStore(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.serve(a, page().after(second))
		s.serve(b, status(500).after(time.Minute))
		s.wrap = func(run storage.Writer) storage.Writer { return failingWriter{run} }
		require.ErrorIs(s, s.attempt(s.Context()), errFull)
		assert.Len(s, s.times(b), 1)
	}, a, b)
}

// A slowWriter takes a minute for each commit that has a result.
type slowWriter struct{ storage.Writer }

func (w slowWriter) Commit(ctx context.Context, batch *storage.Batch) ([]string, error) {
	if len(batch.Results) > 0 {
		time.Sleep(time.Minute)
	}
	return w.Writer.Commit(ctx, batch)
}

func TestRequestsWaitForASlowStore(t *testing.T) {
	simulate(t, func(s *simulation) {
		s.site.Exclude = []string{"/sitemap.xml"}
		s.wrap = func(run storage.Writer) storage.Writer { return slowWriter{run} }
		s.crawl(0)
		assert.Equal(s, "/robots.txt@0s /1@1s /2@1m1.1s", s.timeline("a"))
	}, a+"1", a+"2")
}

func TestARecordFromAnotherExtractorIsFetchedInFull(t *testing.T) {
	simulate(t, func(s *simulation) {
		validated := page()
		validated.Page.ETag, validated.Page.ParserVersion, validated.Page.HTML = "v1", 1, new(facts.HTML)
		s.serve(a, validated)
		for _, s.parserVersion = range []int{1, 1, 2} {
			s.crawl(0)
		}
		assert.Equal(s, []string{"v1"}, s.validators)
	}, a)
}
