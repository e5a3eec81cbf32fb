package scheduler_test

import (
	"fmt"
	"math"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/storage"
)

// simulateAuto has the default pace for all hosts but those of autoClient.
func simulateAuto(t *testing.T, name string, test func(*web)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		simulate(t, func(w *web) {
			w.config.DelayFollowsServer = true
			test(w)
		})
	})
}

// jittery is as on a busy machine: a third of the responses come late, and now and then one very late.
func jittery(work time.Duration) func(*server) job {
	return func(s *server) job {
		next := page(work)
		if s.random.IntN(3) == 0 {
			next.latency = s.exponential(12 * ms)
		}
		if s.random.IntN(60) == 0 {
			next.latency = 150 * ms
		}
		return next
	}
}

// oneIn answers with rare at random, and otherwise with common.
func oneIn(n int, rare, common job) func(*server) job {
	return func(s *server) job {
		if s.random.IntN(n) == 0 {
			return rare
		}
		return common
	}
}

// inRuns changes between two jobs after so many requests.
func inRuns(length int, jobs ...job) func(*server) job {
	return func(s *server) job { return jobs[len(s.served)/length%len(jobs)] }
}

func TestAutoIsQuickOnARoomyServer(t *testing.T) {
	for _, pages := range []int{50, 200, 1500} {
		simulateAuto(t, fmt.Sprint(pages, " pages"), func(w *web) {
			assert.GreaterOrEqual(w, w.newServer(64, 0, every(20*ms)).rateOver(pages), 50.0)
		})
	}
	for seed := range uint64(5) {
		simulateAuto(t, fmt.Sprint("jitter ", seed), func(w *web) {
			assert.GreaterOrEqual(w, w.newServer(64, seed, jittery(20*ms)).rateOver(1500), 50.0)
		})
	}
}

func TestAutoTakesHalfOfASerialServerHoweverShortTheCrawl(t *testing.T) {
	for _, pages := range []int{8, 9, 10, 12, 15, 20, 30, 300} {
		for name, next := range map[string]func(*server) job{"even": every(100 * ms), "jitter": jittery(100 * ms)} {
			simulateAuto(t, fmt.Sprint(name, pages), func(w *web) {
				s := w.newServer(1, uint64(pages), next)
				rate := s.rateOver(pages)
				assert.GreaterOrEqual(w, rate, 3.0)
				assert.LessOrEqual(w, rate, 5.5)
				assert.LessOrEqual(w, s.span(0, time.Hour).mostInFlight, 3)
			})
		}
	}
}

func TestAutoUsesAtMostHalfOfTheWorkersAndAFairPartOfThat(t *testing.T) {
	cached := job{latency: 5 * ms, response: typed("text/html")}
	for name, next := range map[string]func(*server) job{
		"even":              every(50 * ms),
		"jitter":            jittery(50 * ms),
		"far away":          func(*server) job { return job{work: 20 * ms, latency: 60 * ms, response: typed("text/html")} },
		"widely varying":    func(s *server) job { return page(s.logNormal(50*ms, 1)) },
		"cheap and dear":    oneIn(5, page(300*ms), page(10*ms)),
		"a cache in front":  oneIn(5, page(300*ms), cached),
		"cheap assets":      oneIn(4, page(100*ms), job{latency: 2 * ms, response: typed("image/png")}),
		"runs of 304s":      inRuns(300, job{latency: 5 * ms, response: status(304)}, page(100*ms)),
		"a cheaper section": inRuns(200, page(100*ms), page(20*ms)),
	} {
		for _, workers := range []int{1, 2, 3, 8} {
			simulateAuto(t, fmt.Sprint(name, " on ", workers), func(w *web) {
				s := w.newServer(workers, uint64(workers), next)
				s.crawlFor(40 * second)
				share := s.span(0, 40*second).busy / float64(workers)
				assert.LessOrEqual(w, share, 0.52) // the last request has yet to be paid for
				assert.Greater(w, share, 0.15)
			})
		}
	}
}

func TestTrialsAreBrief(t *testing.T) {
	simulateAuto(t, "four workers", func(w *web) {
		s := w.newServer(4, 0, every(100*ms))
		s.crawlFor(5 * time.Minute)
		crowded := 0
		for at := 10 * second; at < 5*time.Minute; at += 100 * ms {
			if s.span(at, at+100*ms).mostInFlight > 2 {
				crowded++
			}
		}
		assert.Positive(w, crowded)
		assert.Less(w, crowded, 2900/20, "tenths of a second in which over half the workers were ours")
	})
}

func TestAutoGivesWayAtOnceAndRecovers(t *testing.T) {
	const from, to = 3 * second, 13 * second
	for name, trouble := range map[string]job{
		"twice as slow":     page(100 * ms),
		"ten times as slow": page(500 * ms),
		"500":               {work: ms, response: status(500)},
		"503":               {work: ms, response: status(503)},
		"429":               {work: ms, response: status(429)},
		"time-outs":         {work: 3 * second, response: timedOut()},
	} {
		simulateAuto(t, name, func(w *web) {
			s := w.newServer(64, 0, func(s *server) job {
				if s.between(from, to) {
					return trouble
				}
				return page(50 * ms)
			})
			s.crawlFor(45 * second)
			assert.Greater(w, s.span(2*second, from).rate, 100.0)
			assert.Less(w, s.span(from, to).rate*10, 80.0, "requests during the trouble")
			late := s.span(from+4*second, to)
			assert.LessOrEqual(w, late.mostInFlight, 1)
			assert.Less(w, late.rate, 3.0)
			assert.Greater(w, s.span(42*second, 45*second).rate, 100.0)
		})
	}
}

func TestAutoNoticesACreepingSlowdown(t *testing.T) {
	simulateAuto(t, "by a tenth in a second", func(w *web) {
		s := w.newServer(64, 0, func(s *server) job { return page(50*ms + s.now()/200) })
		s.crawlFor(20 * second)
		assert.Equal(w, 1, s.span(12*second, 20*second).mostInFlight)
	})
}

func TestLastingSlownessBecomesTheUsual(t *testing.T) {
	simulateAuto(t, "a dearer section", func(w *web) {
		s := w.newServer(64, 0, inRuns(300, page(20*ms), page(200*ms), page(200*ms), page(200*ms), page(200*ms)))
		s.crawlFor(50 * second)
		assert.Less(w, s.span(10*second, 30*second).rate, 2.0)
		assert.Greater(w, s.span(45*second, 50*second).rate, 25.0)
	})
}

func TestAutoFollowsACapacityThatDropsAndComesBack(t *testing.T) {
	for _, left := range []int{1, 2, 4} { // four are just enough, so that only a trial can tell
		simulateAuto(t, fmt.Sprint(left, " of 8 workers left"), func(w *web) {
			s := w.newServer(8, 0, every(50*ms))
			for range 8 - left {
				time.AfterFunc(10*second, func() { s.occupy(25 * second) })
			}
			s.crawlFor(55 * second)
			assert.InDelta(w, 4, s.span(3*second, 10*second).busy, 0.4)
			assert.LessOrEqual(w, s.span(16*second, 35*second).busy, 0.52*float64(left))
			assert.InDelta(w, 4, s.span(45*second, 55*second).busy, 0.4)
		})
	}
}

func TestAutoMakesRoomForVisitors(t *testing.T) {
	for _, workers := range []int{1, 2, 8} {
		simulateAuto(t, fmt.Sprint(workers, " workers"), func(w *web) {
			const work, from, to = 100 * ms, 10 * second, 70 * second
			s := w.newServer(workers, 1, every(work))
			s.visitors(6*float64(workers), work, from, to) // they need 60% of the server
			s.crawlFor(100 * second)
			alone := s.span(4*second, from).busy
			assert.Less(w, s.span(from, to).busy, 0.55*alone)
			assert.Less(w, s.visitorsWait(from, to), 2*work)
			assert.Greater(w, s.span(90*second, 100*second).busy, 0.8*alone)
		})
	}
}

func TestAutoStaysBelowALimiter(t *testing.T) {
	refusal := job{work: ms, response: status(429)}
	simulateAuto(t, "20 a second", func(w *web) {
		tokens, filled := 20.0, time.Duration(0)
		s := w.newServer(64, 0, func(s *server) job {
			tokens = min(20, tokens+20*(s.now()-filled).Seconds())
			filled = s.now()
			if tokens < 1 {
				return refusal
			}
			tokens--
			return page(20 * ms)
		})
		s.crawlFor(5 * time.Minute)
		all := s.span(0, 5*time.Minute)
		assert.InDelta(w, 9, all.rate, 2.5)
		assert.Less(w, all.errors, 50)
	})
	simulateAuto(t, "four at once", func(w *web) {
		s := w.newServer(64, 0, func(s *server) job {
			if s.inFlight >= 4 {
				return refusal
			}
			return page(20 * ms)
		})
		s.crawlFor(5 * time.Minute)
		all := s.span(0, 5*time.Minute)
		assert.Greater(w, all.rate, 5.0)
		assert.Less(w, all.errors, 50)
	})
}

func TestAFewBrokenPagesDoNotStopAuto(t *testing.T) {
	simulateAuto(t, "one in fifty", func(w *web) {
		s := w.newServer(64, 0, oneIn(50, job{work: ms, response: status(500)}, page(20*ms)))
		assert.Greater(w, s.rateOver(1500), 50.0)
	})
}

// leastGap is from the start of one request to the start of the next.
func (s *server) leastGap() time.Duration {
	least := time.Duration(math.MaxInt64)
	for i := 1; i < len(s.served); i++ {
		least = min(least, s.served[i].at-s.served[i-1].at)
	}
	return least
}

func TestAutoKeepsEveryBound(t *testing.T) {
	for name, c := range map[string]struct {
		bound    func(*web)
		gap      time.Duration
		inFlight int
	}{
		"Crawl-delay": {func(w *web) { w.robots["http://a/robots.txt"] = []string{"Crawl-delay: 0.3"} }, 320 * ms, 1},
		"a chosen delay": {func(w *web) {
			w.config.Delay = 100 * ms
			w.config.DelayFollowsServer = false
		}, 100 * ms, 1},
		"a job's own delay": {func(w *web) { w.config.OwnDelay = 2 * second }, 2 * second, 1},
		"per-host":          {func(w *web) { w.config.AutoPerHost = 3 }, 0, 3},
		"per-host 1":        {func(w *web) { w.config.AutoPerHost = 1 }, 40 * ms, 1},
		"workers":           {func(w *web) { w.config.Workers = 5 }, 0, 5},
		"max-rate":          {func(w *web) { w.config.MaxRate = 10 }, 100 * ms, 1},
	} {
		simulateAuto(t, name, func(w *web) {
			c.bound(w)
			s := w.newServer(64, 0, every(20*ms))
			client := w.autoClient("a")
			s.crawl(client, "a", 400, time.Hour)
			all := s.span(0, s.now())
			assert.GreaterOrEqual(w, s.leastGap(), c.gap)
			assert.Equal(w, c.inFlight, all.mostInFlight)
			assert.Greater(w, all.rate, 0.8/(c.gap+20*ms).Seconds(), "and the bound is used")
			assert.InEpsilon(w, s.span(s.now()/2, s.now()).rate, client.FoundPace().Rate, 0.25)
		})
	}
}

func TestAutoComesNearMaxRateOnlyWhereThatIsHalfTheCapacity(t *testing.T) {
	for _, c := range []struct {
		workers        int
		work           time.Duration
		maxRate, found float64
	}{
		{64, 20 * ms, 20, 20},
		{64, 20 * ms, 30, 30},
		{64, 20 * ms, 60, 60},
		{64, 20 * ms, 200, 200},
		{64, 200 * ms, 20, 20},
		{1, 100 * ms, 8, 5},
		{4, 50 * ms, 70, 40},
	} {
		simulateAuto(t, fmt.Sprint(c), func(w *web) {
			w.config.MaxRate = c.maxRate
			s := w.newServer(c.workers, 0, every(c.work))
			s.crawlFor(20 * second)
			rate := s.span(8*second, 20*second).rate
			assert.Greater(w, rate, 0.8*c.found)
			assert.Less(w, rate, 1.03*c.found)
			for _, request := range s.served {
				assert.LessOrEqual(w, s.span(request.at, request.at+second-ms).rate, c.maxRate+0.5, "requests in one second")
			}
		})
	}
}

func TestAutoObeysRetryAfter(t *testing.T) {
	simulateAuto(t, "a minute", func(w *web) {
		s := w.newServer(64, 0, func(s *server) job {
			if len(s.served) != 300 {
				return page(20 * ms)
			}
			refusal := job{response: status(503)}
			refusal.response.RetryAfter = new(time.Minute)
			return refusal
		})
		s.rateOver(400)
		refusedAt := s.served[300].at
		assert.Zero(w, s.span(refusedAt+1, refusedAt+time.Minute).rate)
	})
}

func together(crawls ...func()) {
	var running sync.WaitGroup
	for _, crawl := range crawls {
		running.Go(crawl)
	}
	running.Wait()
}

func TestOtherHostsKeepTheirLimitsBesideAnAutoOne(t *testing.T) {
	for name, c := range map[string]struct {
		others []string
		gap    time.Duration
	}{
		"on its domain":  {names("cdn%d.shop.test", 5), second},
		"on its address": {names("site%d.test", 30), 100 * ms},
	} {
		simulateAuto(t, name, func(w *web) {
			w.resolve(func(string) string { return "127.0.0.1" })
			own, others := w.newServer(64, 0, every(50*ms)), w.newServer(64, 0, every(50*ms))
			client := w.autoClient("shop.test")
			crawls := []func(){func() { own.crawl(client, "shop.test", math.MaxInt, 15*second) }}
			for _, host := range c.others {
				crawls = append(crawls, func() { others.crawl(client, host, 2, time.Hour) })
			}
			together(crawls...)
			assert.GreaterOrEqual(w, others.leastGap(), c.gap)
			assert.Less(w, w.now(), 17*second, "and they are not starved")
			assert.Greater(w, own.span(0, 15*second).rate, 100.0)
		})
	}
}

func TestAFixedJobKeepsItsPaceOnAHostThatAnotherHasOnAuto(t *testing.T) {
	simulateAuto(t, "two of them", func(w *web) {
		auto, fixed := w.newServer(64, 0, every(50*ms)), w.newServer(64, 0, every(50*ms))
		together(
			func() { auto.crawlFor(15 * second) },
			func() { fixed.crawl(w.client(), "a", 5, time.Hour) },
			func() { fixed.crawl(w.client(), "a", 5, time.Hour) },
		)
		assert.Equal(w, 1050*ms, fixed.leastGap())
		assert.Less(w, w.now(), 16*second)
		assert.Greater(w, auto.span(0, 15*second).rate, 100.0)
	})
}

func TestAllWhoShareAServerTakeHalfOfItTogether(t *testing.T) {
	for name, c := range map[string]struct {
		hosts     []string
		processes bool
	}{
		"jobs":                     {[]string{"a", "a", "a"}, false},
		"names on one address":     {[]string{"a.test", "b.test", "www.a.test"}, false},
		"processes":                {[]string{"a", "a", "a"}, true},
		"processes and many names": {[]string{"a.test", "b.test", "c.test"}, true},
	} {
		for _, workers := range []int{1, 4} {
			simulateAuto(t, fmt.Sprint(name, " on ", workers), func(w *web) {
				w.resolve(func(string) string { return "127.0.0.1" })
				s := w.newServer(workers, 0, every(100*ms))
				board := storage.NewFolder(w.TempDir())
				var crawls []func()
				for _, host := range c.hosts {
					if c.processes {
						w.scheduler = scheduler.New(0, board)
					}
					client := w.autoClient(host)
					crawls = append(crawls, func() { s.crawl(client, host, math.MaxInt, 40*second) })
				}
				together(crawls...)
				share := s.span(0, 40*second).busy / float64(workers)
				assert.LessOrEqual(w, share, 0.52)
				assert.Greater(w, share, 0.1)
			})
		}
	}
}
