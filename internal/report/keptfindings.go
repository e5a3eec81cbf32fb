package report

import (
	"context"

	"github.com/politely/politely/crawler/audit"
)

// keptFindings spare the report a second walk, unless there are too many to keep.
type keptFindings struct {
	chunks [][]audit.Finding // growing one slice would copy them again and again
	count  int
}

const maxKeptFindings = 100_000

func (k *keptFindings) add(f *audit.Finding) {
	const chunkSize = 256
	k.count++
	if k.count > maxKeptFindings {
		k.chunks = nil
		return
	}
	if k.count%chunkSize == 1 {
		k.chunks = append(k.chunks, make([]audit.Finding, 0, chunkSize))
	}
	last := &k.chunks[len(k.chunks)-1]
	*last = append(*last, *f)
}

// EachFinding calls visit with the findings of [audit.Audit.Walk]. The comparison must still be open.
func (s *Summary) EachFinding(ctx context.Context, visit func(*audit.Finding) error) error {
	if s.kept.count > maxKeptFindings {
		return s.audit.Walk(ctx, audit.Visitor{Finding: visit})
	}
	var finding audit.Finding // visit may change it
	for _, chunk := range s.kept.chunks {
		for _, finding = range chunk {
			if err := visit(&finding); err != nil {
				return err
			}
		}
	}
	return nil
}
