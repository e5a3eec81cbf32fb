package scheduler_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/storage"
)

const ms = time.Millisecond

// A job is what one request costs a simulated server.
type job struct {
	work     time.Duration // for which it holds a worker
	latency  time.Duration // for which it holds none, as on the network or in a cache
	response scheduler.Response
}

func typed(contentType string) scheduler.Response {
	response := status(200)
	response.Page.ContentType = contentType
	return response
}

func page(work time.Duration) job { return job{work: work, response: typed("text/html")} }

func timedOut() scheduler.Response {
	return scheduler.Response{Page: storage.Page{Outcome: storage.Failed, Reason: storage.ReasonTimeout}}
}

// A server has workers, and one queue in front of them.
type server struct {
	*web
	workers chan struct{}

	mu       sync.Mutex
	random   *rand.Rand
	next     func(*server) job // is called under mu
	served   []served          // the crawlers' requests
	inFlight int
	waits    []served // the visitors' requests; work is the time in the queue
}

type served struct {
	at, work time.Duration
	inFlight int // with this one
	status   int
}

func (w *web) newServer(workers int, seed uint64, next func(*server) job) *server {
	return &server{web: w, workers: make(chan struct{}, workers), random: rand.New(rand.NewPCG(seed, 1)), next: next}
}

func every(work time.Duration) func(*server) job { return func(*server) job { return page(work) } }

func (w *web) now() time.Duration { return time.Since(w.epoch) }

func (s *server) between(from, to time.Duration) bool { return s.now() >= from && s.now() < to }

func (s *server) exponential(mean time.Duration) time.Duration {
	return time.Duration(s.random.ExpFloat64() * float64(mean))
}

func (s *server) logNormal(median time.Duration, sigma float64) time.Duration {
	return time.Duration(math.Exp(s.random.NormFloat64()*sigma) * float64(median))
}

// occupy returns the time spent in the queue.
func (s *server) occupy(work time.Duration) time.Duration {
	if work == 0 {
		return 0
	}
	began := time.Now()
	s.workers <- struct{}{}
	waited := time.Since(began)
	time.Sleep(work)
	<-s.workers
	return waited
}

func (s *server) answer(permit *scheduler.Permit) {
	s.mu.Lock()
	next := s.next(s)
	s.inFlight++
	s.served = append(s.served, served{s.now(), next.work, s.inFlight, next.response.Page.Status})
	s.mu.Unlock()

	permit.Sent()
	s.occupy(next.work)
	time.Sleep(next.latency)

	s.mu.Lock()
	s.inFlight--
	s.mu.Unlock()
	permit.Done(&next.response, 0)
}

// crawl asks a host as fast as the client lets it, until it has had so many pages or the time is up.
func (s *server) crawl(client *scheduler.Client, host string, pages int, until time.Duration) {
	var asked atomic.Int64
	var running sync.WaitGroup
	for range 20 {
		running.Go(func() {
			for n := asked.Add(1); n <= int64(pages); n = asked.Add(1) {
				permit, err := client.Acquire(s.Context(), "GET", fmt.Sprint("http://", host, "/", n))
				if !assert.NoError(s, err) {
					return
				}
				if s.now() >= until {
					permit.Done(&scheduler.Response{}, 0)
					return
				}
				s.answer(permit)
			}
		})
	}
	running.Wait()
}

func (s *server) crawlFor(length time.Duration) { s.crawl(s.autoClient("a"), "a", math.MaxInt, length) }

// rateOver returns the requests a second of a whole crawl, ramp included.
func (s *server) rateOver(pages int) float64 {
	s.crawl(s.autoClient("a"), "a", pages, time.Hour)
	return float64(pages) / s.now().Seconds()
}

func (w *web) autoClient(hosts ...string) *scheduler.Client {
	config := w.config
	config.AutoPace = true
	config.AutoPerHost = cmp.Or(config.AutoPerHost, 16)
	config.AutoHosts = map[string]bool{}
	for _, host := range hosts {
		config.AutoHosts[host] = true
	}
	client := w.scheduler.NewClient(w.Context(), config)
	w.Cleanup(client.Close)
	return client
}

// visitors come at random in the background, each with the given work.
func (s *server) visitors(perSecond float64, work, from, to time.Duration) {
	var running sync.WaitGroup
	s.Cleanup(running.Wait)
	random := rand.New(rand.NewPCG(s.random.Uint64(), 2))
	running.Go(func() {
		for time.Sleep(from); s.now() < to; time.Sleep(time.Duration(random.ExpFloat64() / perSecond * float64(second))) {
			running.Go(func() {
				at := s.now()
				waited := s.occupy(work)
				s.mu.Lock()
				defer s.mu.Unlock()
				s.waits = append(s.waits, served{at: at, work: waited})
			})
		}
	})
}

// A span sums up the requests that began in a stretch of time.
type span struct {
	rate         float64 // a second
	busy         float64 // workers, on average
	meanWork     time.Duration
	mostInFlight int
	errors       int
}

func (s *server) span(from, to time.Duration) span { return s.sum(&s.served, from, to) }

func (s *server) visitorsWait(from, to time.Duration) time.Duration {
	return s.sum(&s.waits, from, to).meanWork
}

func (s *server) sum(requests *[]served, from, to time.Duration) (sum span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var count, work time.Duration
	for _, r := range *requests {
		if r.at < from || r.at >= to {
			continue
		}
		count++
		work += r.work
		sum.mostInFlight = max(sum.mostInFlight, r.inFlight)
		if r.status != 200 {
			sum.errors++
		}
	}
	sum.rate = float64(count) / (to - from).Seconds()
	sum.busy = float64(work) / float64(to-from)
	sum.meanWork = work / max(count, 1)
	return sum
}
