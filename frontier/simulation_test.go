package frontier_test

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/politely/politely/frontier"
	"github.com/politely/politely/internal/recrawl"
	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

// A simulation runs the frontier on a real bbolt file and a fake clock, so that
// hours take no time and every gap can be checked exactly.
type simulation struct {
	*testing.T
	store         storage.Store
	site          storage.Site
	config        frontier.Config
	parserVersion int
	wrap          func(storage.Writer) storage.Writer // may be nil
	consume       func(*frontier.Delivery) error      // may be nil
	epoch         time.Time
	// replies holds the answers for each URL in turn; the last repeats. Any other URL gives 404.
	replies map[string][]reply

	// override, if not nil, may answer in place of replies.
	override func(url string) (reply, bool)

	mu         sync.Mutex
	log        []request
	validators []string
	asked      map[string]int
	records    map[string]storage.Record
	hosts      map[string]storage.Host
}

type reply struct {
	scheduler.Response
	dial, latency time.Duration
}

type request struct {
	url      string
	at, done time.Duration // since the epoch
}

func simulate(t *testing.T, test func(*simulation), starts ...string) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		s := &simulation{
			T:       t,
			store:   storage.NewFolder(t.TempDir()),
			site:    storage.Site{URLs: starts},
			epoch:   time.Now(),
			replies: map[string][]reply{},
			asked:   map[string]int{},
		}
		s.config = frontier.Config{Fetch: s.fetch, Config: scheduler.Config{
			Config:  runstate.Config{Delay: time.Second, PerHost: 1, MaxWait: 10 * time.Minute},
			Agent:   "politely",
			Workers: 8,
			Backoff: scheduler.Backoff(time.Second),
			Log:     slog.New(slog.DiscardHandler),
		}}
		test(s)
	})
}

func status(code int) reply {
	page := storage.Page{Outcome: storage.Fetched, Status: code}
	if code == 0 || code == 429 || code >= 500 {
		page.Outcome, page.Reason = storage.Failed, storage.ReasonServerError
	}
	return reply{Response: scheduler.Response{Page: page}}
}

func page(links ...string) reply {
	r := status(200)
	for _, url := range links {
		r.Links = append(r.Links, storage.Link{URL: url})
	}
	return r
}

func redirect(to string) reply {
	r := status(301)
	r.Page.RedirectTo, r.Links = to, []storage.Link{{URL: to, Kind: storage.LinkRedirect}}
	return r
}

func rules(text string) reply {
	r := status(200)
	r.Body = []byte("User-agent: *\n" + text)
	return r
}

func retryAfter(wait time.Duration) reply {
	r := status(429)
	r.RetryAfter = &wait
	return r
}

func (r reply) after(latency time.Duration) reply {
	r.latency = latency
	return r
}

func (s *simulation) serve(url string, replies ...reply) { s.replies[url] = replies }

// crawl runs to the end, or for the given time if that is not 0.
func (s *simulation) crawl(limit time.Duration) {
	s.Helper()
	ctx := s.Context()
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	if err := s.attempt(ctx); err != nil {
		require.ErrorIs(s, err, context.DeadlineExceeded)
	}
}

// attempt makes one start, and returns the consumer's error or else the frontier's.
func (s *simulation) attempt(ctx context.Context) error {
	s.Helper()
	run, err := s.store.Begin(ctx, s.site, false)
	require.NoError(s, err)
	defer s.readBack(run)
	config := s.config
	config.Consumed = s.consume != nil
	options := recrawl.Options{Config: config.Config.Config, ParserVersion: s.parserVersion, Log: config.Log}
	config.Baseline = recrawl.Open(ctx, s.store, run.Run(), options)
	defer config.Baseline.Close()
	writer := run
	if s.wrap != nil {
		writer = s.wrap(run)
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	f := frontier.New(ctx, writer, scheduler.New(0, nil), config)
	var refused error
	var consumer sync.WaitGroup
	if config.Consumed {
		consumer.Go(func() {
			defer cancel()
			refused = f.Deliver(s.consume)
		})
	}
	stopped := f.Run()
	consumer.Wait()
	ending := storage.Batch{State: storage.StateComplete}
	if stopped != nil {
		ending.State = storage.StateInterrupted
	}
	_, err = run.Commit(s.Context(), &ending)
	require.NoError(s, err)
	return cmp.Or(refused, stopped)
}

// readBack takes the run's records, and closes it.
func (s *simulation) readBack(run storage.Writer) {
	s.records, s.hosts = map[string]storage.Record{}, map[string]storage.Host{}
	for record, err := range run.Records(s.Context()) {
		require.NoError(s, err)
		s.records[record.URL] = record
	}
	for host, err := range run.Hosts(s.Context()) {
		require.NoError(s, err)
		s.hosts[host.Name] = host
	}
	require.NoError(s, run.Close())
}

func (s *simulation) fetch(_ context.Context, asked *scheduler.Request) scheduler.Response {
	s.mu.Lock()
	r := status(404)
	if replies := s.replies[asked.URL()]; len(replies) > 0 {
		r = replies[min(s.asked[asked.URL()], len(replies)-1)]
	}
	if s.override != nil {
		if other, ok := s.override(asked.URL()); ok {
			r = other
		}
	}
	s.asked[asked.URL()]++
	if asked.ETag != "" {
		s.validators = append(s.validators, asked.ETag)
	}
	s.mu.Unlock()

	time.Sleep(r.dial)
	s.mu.Lock()
	at := time.Since(s.epoch)
	s.log = append(s.log, request{asked.URL(), at, at + r.latency})
	s.mu.Unlock()
	asked.Sent()
	time.Sleep(r.latency)
	r.Links = slices.Clone(r.Links)
	return r.Response
}

// timeline returns the requests to a host, as "target@time".
func (s *simulation) timeline(host string) string {
	var steps []string
	for _, r := range s.log {
		if weburl.Host(r.url) == host {
			steps = append(steps, weburl.Target(r.url)+"@"+r.at.Round(time.Millisecond).String())
		}
	}
	return strings.Join(steps, " ")
}

func (s *simulation) times(url string) (times []time.Duration) {
	for _, r := range s.log {
		if r.url == url {
			times = append(times, r.at)
		}
	}
	return times
}
