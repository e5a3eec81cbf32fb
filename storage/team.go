package storage

import (
	"context"
	"errors"
)

var (
	// ErrLapsed reports that a writer's leases may have passed to others. It must stop, and may rejoin.
	ErrLapsed = errors.New("this process's leases have lapsed")
	// ErrEnded reports that another process has finished or stopped the run.
	ErrEnded = errors.New("the run was ended by another process")
)

// A SharedStore lets several processes write one run. Its Begin joins a run that is under way.
type SharedStore interface {
	Store
	// Joinable lists the runs that are under way, or whose processes have all died.
	Joinable(ctx context.Context) ([]Run, error)
	// Join returns a writer that only helps: when it leaves, the run goes on.
	Join(ctx context.Context, runID string) (Writer, error)
}

// A Team is a writer's tie to the others of its run. Among all writers of all
// runs, one at a time holds a host. [Writer.WaitingHosts] takes a fair share of
// the free ones, and [Writer.Host] takes one, or returns [ErrBusy] and asks for it.
type Team interface {
	// Confer should be called a few times a second. It also brings [Reader.Run] up to date.
	Confer(ctx context.Context, position Position) (Standing, error)
	// Holds reports whether a request may begin. It may be called from any goroutine.
	Holds() bool
	// Lapsed is closed well before the leases could pass to others, unless they are renewed.
	Lapsed() <-chan struct{}
	// Rejoin starts anew after a lapse, with no hosts.
	Rejoin(ctx context.Context) error
}

// A Position is what a writer tells its team.
type Position struct {
	// Release holds the hosts that it is done with, and whose records it has committed.
	Release []string
	// Uncommitted counts the tasks that it has begun, and Pages how many more of the run's MaxPages it wants.
	Uncommitted, Pages int
	// Idle says that it has nothing to do, and nothing to commit.
	Idle bool
}

// A Standing is what a writer learns from its team.
type Standing struct {
	Working int      // the writers that have hosts, this one always counted
	Surplus []string // hosts beyond its share, which it should release soon
	Wanted  []string // hosts that it should release once they have had a turn, as another waits for them
	Grown   []string // hosts of its own for which others have queued tasks
	Pages   int      // how many of those it wanted it may have
	// Closes says that the run's queue is empty, and that this writer alone may finish the run.
	Closes bool
}
