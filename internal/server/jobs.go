package server

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/storage"
)

var (
	errCancelled = errors.New("cancelled")
	errOutOfTime = errors.New("stopped at the service's max-time")
)

// A job is one crawl that a client asked for.
type job struct {
	record
	site    string         // its key; one job of a site runs at a time
	crawl   *crawler.Crawl // nil once it has ended
	stop    context.CancelCauseFunc
	stopped chan struct{} // nil unless it has been started

	access sync.RWMutex   // guards writer, and is held by whoever reads the run
	writer storage.Writer // while it runs
}

// jobs is the queue, from a request to the deletion of its results.
type jobs struct {
	config  *Config
	crawler *crawler.Crawler
	log     *slog.Logger
	onDisk  jobList
	working sync.WaitGroup

	mu      sync.Mutex // guards all below, and each job but for its writer
	ctx     context.Context
	all     []*job // oldest first
	byID    map[string]*job
	running map[string]*job // by site
}

func newJobs(config *Config, log *slog.Logger) *jobs {
	return &jobs{config: config, log: log, byID: map[string]*job{}, running: map[string]*job{}}
}

func (q *jobs) load() (err error) {
	var records []record
	q.onDisk, records, err = openJobList(q.config.Folder)
	slices.SortFunc(records, func(a, b record) int { return a.Created.Compare(b.Created) })
	for _, r := range records {
		j := &job{record: r}
		if q.all, q.byID[j.ID] = append(q.all, j), j; j.Ended.IsZero() {
			if j.State = queued; j.Run != "" {
				j.State = interrupted
			}
			if err := q.prepare(j); err != nil {
				q.end(j, failed, err)
			}
		}
	}
	return err
}

func (q *jobs) prepare(j *job) (err error) {
	described := j.Request.job(&q.config.Bounds)
	described.Fresh = j.Run == "" // a new job must not take up what a cancelled one left
	if j.crawl, err = q.crawler.NewCrawl(described); err == nil {
		j.site = j.crawl.Site().Key()
	}
	return err
}

func (q *jobs) start(ctx context.Context) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.ctx = ctx
	q.dispatch()
	q.working.Go(func() { q.keepExpiring(ctx) })
}

// wait follows the cancellation of start's context, after which no job is started.
func (q *jobs) wait() { q.working.Wait() }

// add answers only once the job is on disk.
func (q *jobs) add(request *crawlRequest) (*job, error) {
	j := &job{record: record{ID: strings.ToLower(rand.Text()[:16]), State: queued, Request: request}}
	if err := q.prepare(j); err != nil {
		return nil, inRequest(err)
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	waiting := 0
	for _, other := range q.all {
		if other.Ended.IsZero() && other.State != running {
			waiting++
		}
	}
	if !q.mayStart(j) && waiting >= q.config.MaxQueued {
		return nil, refuse(http.StatusTooManyRequests, "%d jobs are running and %d are queued, which is the service's limit; try again later", len(q.running), waiting)
	}
	j.Created = time.Now().UTC()
	if err := q.onDisk.save(&j.record); err != nil {
		return nil, err
	}
	q.all, q.byID[j.ID] = append(q.all, j), j
	q.dispatch()
	return j, nil
}

func (q *jobs) mayStart(j *job) bool {
	return len(q.running) < q.config.MaxRunning && q.running[j.site] == nil && q.ctx.Err() == nil
}

func (q *jobs) dispatch() {
	for _, j := range q.all {
		if j.Ended.IsZero() && q.mayStart(j) {
			ctx, stop := context.WithCancelCause(q.ctx)
			j.State, j.stop, j.stopped, q.running[j.site] = running, stop, make(chan struct{}), j
			crawl, runID := j.crawl, j.Run
			q.working.Go(func() {
				defer stop(nil)
				run, err := q.work(ctx, crawl, runID)
				q.conclude(j, &run, err)
			})
		}
	}
}

func (q *jobs) end(j *job, final state, cause error) {
	if j.State, j.Ended, j.crawl = final, time.Now().UTC(), nil; cause != nil {
		j.Error = cause.Error()
	}
	q.log.Info("job ended", "id", j.ID, "state", j.State, "fetched", j.Counts.Fetched, "cause", j.Error)
	q.save(j)
}

// save only logs a failure. After a restart, the job's run still tells how it stands.
func (q *jobs) save(j *job) {
	if err := q.onDisk.save(&j.record); err != nil {
		q.log.Error("could not record a job", "id", j.ID, "cause", err)
	}
}

// cancel returns once the job makes no more requests. A job that has ended stays as it is.
func (q *jobs) cancel(ctx context.Context, j *job) error {
	q.mu.Lock()
	stopped := j.stopped
	if j.Ended.IsZero() {
		j.Partial = true
		if q.end(j, cancelled, nil); j.stop != nil {
			j.stop(errCancelled)
		}
	}
	q.mu.Unlock()
	if stopped == nil {
		return nil
	}
	select {
	case <-stopped:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (q *jobs) find(id string) *job {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.byID[id]
}

// snapshot returns the records of the given jobs, or of all.
func (q *jobs) snapshot(some ...*job) []record {
	q.mu.Lock()
	defer q.mu.Unlock()
	if some == nil {
		some = q.all
	}
	records := make([]record, len(some))
	for i, j := range some {
		records[i] = j.record
		if q.running[j.site] == j && j.crawl == nil { // cancelled, and saving its last pages
			records[i].State, records[i].Ended = running, time.Time{}
		} else if j.State == running {
			if progress := j.crawl.Progress(); progress.URLs > 0 {
				records[i].Counts = countsOf(&progress.Counts)
			}
		}
	}
	return records
}
