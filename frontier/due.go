package frontier

import (
	"container/heap"
	"time"
)

// dueHosts is a min-heap. A host is in it exactly when it has a job that only
// time holds back. It is ordered by the time from which that job may go, and a
// host that has just had a turn joins behind those already due, so hosts share
// the workers evenly.
type dueHosts []*host

func (d *dueHosts) Len() int { return len(*d) }

func (d *dueHosts) Less(i, j int) bool {
	a, b := (*d)[i], (*d)[j]
	return a.due.Before(b.due) || a.due.Equal(b.due) && a.turn < b.turn
}

func (d *dueHosts) Swap(i, j int) {
	hosts := *d
	hosts[i], hosts[j] = hosts[j], hosts[i]
	hosts[i].heapIndex, hosts[j].heapIndex = i, j
}

func (d *dueHosts) Push(x any) {
	h, _ := x.(*host)
	h.heapIndex = len(*d)
	*d = append(*d, h)
}

func (d *dueHosts) Pop() any {
	h := (*d)[len(*d)-1]
	*d = (*d)[:len(*d)-1]
	h.heapIndex = -1
	return h
}

func (d *dueHosts) set(h *host, due, now time.Time) {
	switch {
	case h.heapIndex < 0:
		h.due = latest(due, now)
		heap.Push(d, h)
	case due.After(now) || h.due.After(now): // a host that stays due keeps its place
		h.due = latest(due, now)
		heap.Fix(d, h.heapIndex)
	}
}

func (d *dueHosts) remove(h *host) {
	if h.heapIndex >= 0 {
		heap.Remove(d, h.heapIndex)
	}
}
