package report

import (
	"context"

	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/diff"
)

// A summary keeps what it has summed up, so that a report need not work it out again. These bound the memory for that.
const (
	maxKeptFindings    = 100_000
	maxKeptDifferences = 20_000
)

// A keptList holds all the items that it is given or, if they pass its limit, none.
type keptList[Item any] struct {
	limit, count int
	chunks       [][]Item // growing one slice would copy them again and again
}

func (k *keptList[Item]) add(item *Item) {
	const chunkSize = 256
	k.count++
	if !k.isWhole() {
		k.chunks = nil
		return
	}
	if k.count%chunkSize == 1 {
		k.chunks = append(k.chunks, make([]Item, 0, chunkSize))
	}
	last := &k.chunks[len(k.chunks)-1]
	*last = append(*last, *item)
}

func (k *keptList[Item]) isWhole() bool { return k.count <= k.limit }

// each gives visit a copy of each item.
func (k *keptList[Item]) each(visit func(*Item) error) error {
	var item Item
	for _, chunk := range k.chunks {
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
