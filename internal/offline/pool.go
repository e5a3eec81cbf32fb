package offline

import (
	"context"
	"errors"
	"runtime"

	"github.com/politely/politely/internal/kept"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

// A job is the work on one kept response.
type job struct {
	url   string
	page  storage.Page
	parts []facts.BodyID // none for a job that only holds a place in the order

	// work runs on any core, and finish on the caller's goroutine, in the order of the jobs.
	// An error of either ends the export.
	work   func(*kept.Response) error
	finish func() error
	// failure is why this page alone must be left out. If its response is lost, work is not called.
	failure error
}

// A batch is what one query reads and one goroutine works on.
type batch struct {
	jobs []*job
	size int64
	done chan error
}

// A workerPool works on jobs in parallel, and holds only a few batches at a time.
type workerPool struct {
	ctx     context.Context
	run     storage.Reader
	filling batch
	started []batch // oldest first
}

// inParallel has the jobs done that addAll adds. No goroutine outlives it.
func (e *Exporter) inParallel(ctx context.Context, addAll func(*workerPool) error) error {
	ctx, cancel := context.WithCancel(ctx)
	w := &workerPool{ctx: ctx, run: e.run}
	defer func() {
		cancel()
		for _, b := range w.started {
			<-b.done //nolint:errcheck // the error that ended the export says more
		}
	}()
	if err := addAll(w); err != nil {
		return err
	}
	w.start()
	return w.finishAllBut(0)
}

func (w *workerPool) add(j *job) error {
	const maxJobs, maxSize = 64, 1 << 20
	w.filling.jobs = append(w.filling.jobs, j)
	if len(j.parts) > 0 {
		w.filling.size += j.page.Size
	}
	if len(w.filling.jobs) < maxJobs && w.filling.size < maxSize {
		return nil
	}
	w.start()
	return w.finishAllBut(runtime.GOMAXPROCS(0) + 1) // one more, so that no core waits for the oldest
}

func (w *workerPool) start() {
	b := w.filling
	w.filling = batch{}
	b.done = make(chan error, 1)
	w.started = append(w.started, b)
	go func() { b.done <- w.workOn(b.jobs) }()
}

func (w *workerPool) finishAllBut(count int) error {
	for len(w.started) > count {
		oldest := w.started[0]
		w.started[0] = batch{}
		w.started = w.started[1:]
		if err := <-oldest.done; err != nil {
			return err
		}
		for _, j := range oldest.jobs {
			if err := j.finish(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *workerPool) workOn(jobs []*job) error {
	var ids []facts.BodyID
	for _, j := range jobs {
		ids = append(ids, j.parts...)
	}
	if len(ids) == 0 {
		return nil
	}
	parts, err := w.run.Bodies(w.ctx, ids)
	if errors.Is(err, storage.ErrDamaged) {
		return w.workAroundDamage(jobs, err)
	}
	if err != nil {
		return err
	}
	for _, j := range jobs {
		if err := j.do(parts[:len(j.parts)]); err != nil {
			return err
		}
		parts = parts[len(j.parts):]
	}
	return nil
}

// workAroundDamage takes the jobs one by one, so that a damaged body costs only its own page.
func (w *workerPool) workAroundDamage(jobs []*job, damage error) error {
	if len(jobs) == 1 {
		jobs[0].failure = damage
		return nil
	}
	for i := range jobs {
		if err := w.workOn(jobs[i : i+1]); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) do(parts []storage.Body) error {
	if len(parts) == 0 {
		return nil
	}
	response, err := kept.Unpack(j.page.Kept, parts)
	if err == nil {
		return j.work(response)
	}
	j.failure = err
	return nil
}
