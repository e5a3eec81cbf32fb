package report

import (
	"context"

	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/diff"
)

// A summary keeps what it has summed up, so that a report need not work it out again. These bound the memory for that.
const (
	maxCachedFindings    = 100_000
	maxCachedDifferences = 20_000
)

// A cappedList holds all the items that it is given or, if they pass its limit, none.
type cappedList[Item any] struct {
	limit, count int
	chunks       [][]Item // growing one slice would copy them again and again
}

func (l *cappedList[Item]) add(item *Item) {
	const chunkSize = 256
	l.count++
	if !l.isWhole() {
		l.chunks = nil
		return
	}
	if l.count%chunkSize == 1 {
		l.chunks = append(l.chunks, make([]Item, 0, chunkSize))
	}
	last := &l.chunks[len(l.chunks)-1]
	*last = append(*last, *item)
}

func (l *cappedList[Item]) isWhole() bool { return l.count <= l.limit }

// each gives visit a copy of each item.
func (l *cappedList[Item]) each(visit func(*Item) error) error {
	var item Item
	for _, chunk := range l.chunks {
		for _, item = range chunk {
			if err := visit(&item); err != nil {
				return err
			}
		}
	}
	return nil
}

// eachFinding calls visit with the findings of [audit.Audit.Walk].
func (s *Summary) eachFinding(ctx context.Context, visit func(*audit.Finding) error) error {
	if s.findings.isWhole() {
		return s.findings.each(visit)
	}
	return s.audit.Walk(ctx, audit.Visitor{Finding: visit})
}

// eachOtherDifference calls visit with all differences but the new findings.
func (s *Summary) eachOtherDifference(ctx context.Context, visit func(*diff.Difference) error) error {
	if s.differences.isWhole() {
		return s.differences.each(visit)
	}
	return eachOtherDifference(ctx, s.comparison, func(d diff.Difference, _ audit.Severity) error { return visit(&d) })
}
