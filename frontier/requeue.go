package frontier

import (
	"context"
	"slices"

	"github.com/politely/politely/internal/linkgraph"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/storage"
)

const tasksPerCommit = 50_000

// requeueOnResume gives another chance to the URLs that were lost to a host's
// trouble, or to a limit that may since have been raised. If this start has a
// consumer, an expression or kept bodies that an earlier one lacked, every page is fetched again.
func (f *Frontier) requeueOnResume(ctx context.Context) error {
	wanted := f.config.Config.Config
	lacksBodies := wanted.KeepBodies && !f.run.Config.KeepBodies
	covered := f.run.Config.Covers(wanted) && f.run.Config.HasQueriesOf(wanted) && !lacksBodies
	if covered && f.config.List == nil {
		if err := f.replayTraps(ctx); err != nil {
			return err
		}
	}
	if covered && !f.hasSkipped(storage.ReasonHostSetAside, storage.ReasonRobotsUnreachable, storage.ReasonMaxPages) {
		return nil
	}
	var batch storage.Batch
	for record, err := range f.store.Records(ctx) {
		if err != nil {
			return err
		}
		if deservesAnotherTry(&record.Page) || !covered && record.Role == queue.RolePage {
			if scheduler.HostFailed(&record.Page) && record.Depth != 0 {
				record.Delay = queue.Last // or it could stop this start where it stopped the last
			}
			batch.Requeue = append(batch.Requeue, queue.Task{URL: record.URL, Candidate: record.Candidate})
		}
		if len(batch.Requeue) == tasksPerCommit {
			if _, err := f.store.Commit(ctx, &batch); err != nil {
				return err
			}
			batch = storage.Batch{}
		}
	}
	return f.commitDirectly(ctx, &batch)
}

// commitDirectly is for tasks that are queued before any work has begun.
func (f *Frontier) commitDirectly(ctx context.Context, batch *storage.Batch) error {
	_, err := f.store.Commit(ctx, batch)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.counts = f.store.Run().Counts
	f.run.Counts = f.counts
	return err
}

func (f *Frontier) hasSkipped(reasons ...storage.Reason) bool {
	counts := f.store.Run().Counts
	return slices.ContainsFunc(reasons, func(reason storage.Reason) bool { return counts.SkippedFor[reason] > 0 })
}

func deservesAnotherTry(page *storage.Page) bool {
	switch page.Reason {
	case storage.ReasonHostSetAside, storage.ReasonRobotsUnreachable, storage.ReasonMaxPages:
		return true
	default:
		return scheduler.HostFailed(page)
	}
}

// lateTasks returns the pages that can be chosen only when the queue is empty.
func (f *Frontier) lateTasks(ctx context.Context) ([]queue.Task, error) {
	tasks, err := f.nearerThanThought(ctx)
	if err != nil || len(tasks) > 0 {
		return tasks, err
	}
	tasks, err = f.unlinkedFiles(ctx)
	if err != nil || len(tasks) > 0 {
		return tasks, err
	}
	return f.config.Baseline.Unlinked(ctx, f.store, f.traps.IsCopy)
}

// nearerThanThought returns the pages that were skipped as too deep and have since
// turned out to have a shorter route. The depths known during a crawl are never
// too small, so repeating this gives the same pages in whatever order answers came.
// It also returns those that an earlier start, unlike this one, left out as nofollow.
func (f *Frontier) nearerThanThought(ctx context.Context) (tasks []queue.Task, err error) {
	nowFollowed := f.config.FollowNofollow && f.hasSkipped(storage.ReasonNofollow)
	if !f.hasSkipped(storage.ReasonMaxDepth) && !nowFollowed {
		return nil, nil
	}
	graph, err := linkgraph.New(ctx, f.store)
	if err != nil {
		return nil, err
	}
	for record, err := range f.store.Records(ctx) {
		if err != nil {
			return nil, err
		}
		mayFollow := record.Skip == queue.SkipMaxDepth || nowFollowed && record.Skip == queue.SkipNofollow
		if depth := graph.Depth(record.ID); mayFollow && record.Role < queue.RolePage && depth <= f.scope.maxDepth {
			tasks = append(tasks, pageTask(record.URL, depth))
		}
	}
	return tasks, nil
}
