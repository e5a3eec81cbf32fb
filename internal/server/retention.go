package server

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/politely/politely/storage"
)

// Runs go with their jobs, and never because the site has newer ones.
const maxRunsOfASite = math.MaxInt

func (q *jobs) keepExpiring(ctx context.Context) {
	ticker := time.NewTicker(min(q.config.KeepFor, 10*time.Second))
	defer ticker.Stop()
	for {
		for _, j := range q.takeExpired(time.Now()) {
			if err := q.delete(context.WithoutCancel(ctx), j); err != nil {
				q.log.Warn("could not delete an old job", "id", j.ID, "cause", err)
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// takeExpired spares a job while another that is kept was compared with it, or its changes could not be told.
func (q *jobs) takeExpired(now time.Time) (expired []*job) {
	q.mu.Lock()
	defer q.mu.Unlock()
	var ended []*job
	needed := map[string]bool{}
	for _, j := range q.all {
		if !j.Ended.IsZero() && q.running[j.site] != j {
			ended = append(ended, j)
		} else {
			needed[j.Baseline] = true
		}
	}
	slices.SortFunc(ended, func(a, b *job) int { return b.Ended.Compare(a.Ended) })
	kept := 0
	for ; kept < len(ended) && kept < q.config.KeepJobs && now.Sub(ended[kept].Ended) < q.config.KeepFor; kept++ {
		needed[ended[kept].Baseline] = true
	}
	for _, j := range ended[kept:] {
		if j.Run == "" || !needed[j.Run] {
			expired = append(expired, j)
			delete(q.byID, j.ID)
		}
	}
	q.all = slices.DeleteFunc(q.all, func(j *job) bool { return q.byID[j.ID] == nil })
	return expired
}

// delete takes the run first, so that a crash leaves none without its job.
func (q *jobs) delete(ctx context.Context, j *job) error {
	j.access.Lock()
	defer j.access.Unlock()
	if j.Run != "" {
		if err := q.config.Crawler.Store.Delete(ctx, j.Run); err != nil && !errors.Is(err, storage.ErrNotFound) {
			return err
		}
	}
	return q.onDisk.forget(j.ID)
}
