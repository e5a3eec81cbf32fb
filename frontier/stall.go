package frontier

import (
	"time"

	"github.com/politely/politely/internal/queue"
)

// stalled returns nil if a request for the task may go out. Otherwise the store,
// the consumer or the cluster must catch up first, and the channel is closed when
// they may have. A nil task stands for robots.txt.
func (f *Frontier) stalled(t *task, now time.Time) <-chan struct{} {
	isNewPage := t != nil && t.isNewPage()
	behind := f.unsaved.overdue(now) || f.outbox.full()
	awaitsOutageCheck := t != nil && f.withheld.checking
	awaitsBrowser := t != nil && t.Role == queue.RolePage && f.hasTooManyOpenPages()
	if !f.stopped && !behind && !awaitsOutageCheck && !awaitsBrowser && f.coordinator.mayRequest(isNewPage) {
		return nil
	}
	return f.nextChange()
}

// nextChange returns a channel that the next call of unstall closes.
func (f *Frontier) nextChange() <-chan struct{} {
	if f.unstalled == nil {
		f.unstalled = make(chan struct{})
	}
	return f.unstalled
}

func (f *Frontier) unstall() {
	if f.unstalled != nil {
		close(f.unstalled)
		f.unstalled = nil
	}
}
