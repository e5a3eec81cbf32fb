package recrawl_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/compare"
	"github.com/politely/politely/internal/dev/blog"
	"github.com/politely/politely/internal/diff"
	"github.com/politely/politely/internal/pipeline"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/storage"
)

// A trial crawls and audits a blog night after night.
type trial struct {
	*testing.T
	*blog.Blog
	url   string
	store storage.Store
	job   crawler.Job
	// subscribe, if not nil, gives each crawl its callbacks.
	subscribe func(*crawler.Crawl)
	// interrupt, if set, is called as each request comes.
	interrupt *atomic.Pointer[func()]
}

// newTrial leaves the first night to the caller.
func newTrial(t *testing.T, posts, every int) *trial {
	t.Parallel()
	site := blog.New(posts)
	interrupt := new(atomic.Pointer[func()])
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if call := interrupt.Load(); call != nil {
			(*call)()
		}
		site.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	job := crawler.Job{URLs: []string{server.URL}, RevisitEvery: every}
	return &trial{T: t, Blog: site, url: server.URL, store: storage.NewFolder(t.TempDir()), job: job, interrupt: interrupt}
}

// A night is what one start asked for and told.
type night struct {
	*pipeline.Result
	asked []string
	told  []string // such as "changed /a" and "finding-new broken-link /b"
}

func (n *night) count(prefix string) int {
	return len(slices.DeleteFunc(slices.Clone(n.told), func(told string) bool { return !strings.HasPrefix(told, prefix) }))
}

func (t *trial) newCrawler(store storage.Store) *crawler.Crawler {
	c, err := crawler.New(crawler.Config{Delay: new(time.Duration), Backoff: time.Microsecond, AllowPrivate: true, Store: store, Keep: 1})
	require.NoError(t, err)
	return c
}

func (t *trial) start(ctx context.Context) (*night, error) {
	crawl, err := t.newCrawler(t.store).NewCrawl(t.job)
	require.NoError(t, err)
	if t.subscribe != nil {
		t.subscribe(crawl)
	}
	settings := pipeline.Settings{Job: t.job, Audit: audit.DefaultSettings(), Report: filepath.Join(t.TempDir(), "report.html")}
	p := pipeline.Pipeline{Settings: settings, Crawl: crawl, Store: t.store, Log: slog.New(slog.DiscardHandler)}
	result, err := p.Run(ctx)
	t.Now = t.Now.Add(24 * time.Hour)
	return &night{Result: result, asked: t.TakeLog()}, err
}

func (t *trial) night() *night {
	n, err := t.start(t.Context())
	require.NoError(t, err)
	t.compare(n, func(c *compare.Comparison) error {
		return report.EachDifference(t.Context(), c, func(d diff.Difference) error {
			words := strings.Fields(string(d.Kind) + " " + d.Check + " " + strings.TrimPrefix(d.URL, t.url))
			n.told = append(n.told, strings.Join(words, " "))
			return nil
		})
	})
	return n
}

func (t *trial) compare(n *night, use func(*compare.Comparison) error) {
	comparer := compare.Comparer{Store: t.store, Settings: audit.DefaultSettings(), Lacking: func(err error) error { return err }}
	err := pipeline.ReadRun(t.Context(), t.store, n.Run.ID, func(run storage.Reader) error { return comparer.With(t.Context(), run, use) })
	require.NoError(t, err)
}

func (t *trial) findings(n *night) (found []string) {
	t.compare(n, func(c *compare.Comparison) error {
		return c.Audit.Walk(t.Context(), audit.Visitor{Finding: func(f *audit.Finding) error {
			if f.Check.ID != "page-lost" { // which takes an earlier run
				found = append(found, f.Check.ID+" "+f.URL)
			}
			return nil
		}})
	})
	return found
}

func (t *trial) record(n *night, path string) (record storage.Record) {
	require.NoError(t, pipeline.ReadRun(t.Context(), t.store, n.Run.ID, func(run storage.Reader) (err error) {
		record, err = run.Find(t.Context(), t.url+path)
		return err
	}))
	return record
}

// assertAsIfFull holds a night's findings to those of a first crawl of the site as it now is.
func (t *trial) assertAsIfFull(n *night) {
	fresh := *t
	fresh.store = storage.NewFolder(t.TempDir())
	fresh.subscribe = nil
	assert.ElementsMatch(t, fresh.findings(fresh.night()), t.findings(n))
}

// restingPost returns a post that has no turn in the next few runs.
func (t *trial) restingPost(n *night, from int) *blog.Post {
	for _, post := range t.Posts[from:] {
		if turn := int(t.record(n, post.Path).Turn) % t.job.RevisitEvery; 0 < turn && turn < t.job.RevisitEvery/2 {
			return post
		}
	}
	t.Fatal("every post is about to have its turn")
	return nil
}
