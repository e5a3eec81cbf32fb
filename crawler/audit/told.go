package audit

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/politely/politely/internal/runstate"
)

// A toldSet holds findings by ID, with the reach of those that have one. It must be sorted before it is searched.
type toldSet struct {
	ids     []uint64
	reaches []runstate.ToldFinding
	// IDs are hashes, and so spread evenly. starts says where each equal part of their range begins, which shortens a search.
	starts []uint32
}

func (s *toldSet) add(f runstate.ToldFinding) {
	s.ids = append(s.ids, f.ID)
	if f.Reach > 0 {
		s.reaches = append(s.reaches, f)
	}
}

func (s *toldSet) sort() {
	slices.Sort(s.ids)
	s.ids = slices.Compact(s.ids)
	slices.SortFunc(s.reaches, compareTold)
	const idsPerPart = 16
	s.starts = make([]uint32, len(s.ids)/idsPerPart+2)
	for _, id := range s.ids {
		s.starts[s.partOf(id)+1]++
	}
	for part := 1; part < len(s.starts); part++ {
		s.starts[part] += s.starts[part-1]
	}
}

func (s *toldSet) partOf(id uint64) uint64 {
	part, _ := bits.Mul64(id, uint64(len(s.starts)-1))
	return part
}

func compareTold(a, b runstate.ToldFinding) int { return cmp.Compare(a.ID, b.ID) }

func (s *toldSet) positionOf(id FindingID) (at int, found bool) {
	part := s.partOf(uint64(id))
	at, found = slices.BinarySearch(s.ids[s.starts[part]:s.starts[part+1]], uint64(id))
	return int(s.starts[part]) + at, found
}

func (s *toldSet) reachOf(id FindingID) uint32 {
	at, found := slices.BinarySearchFunc(s.reaches, runstate.ToldFinding{ID: uint64(id)}, compareTold)
	if !found {
		return 0
	}
	return s.reaches[at].Reach
}

// A toldList gathers a toldSet in chunks, as growing one slice would leave several times its size as garbage.
// It leaves out the IDs of findings that were told before, as the audit holds those already.
type toldList struct {
	chunks  [][]uint64
	reaches []runstate.ToldFinding
	length  int // with those left out
}

func (l *toldList) add(f *Finding) {
	const chunkSize = 4096
	if f.unproven {
		return
	}
	l.length++
	if f.reach > 0 {
		l.reaches = append(l.reaches, runstate.ToldFinding{ID: uint64(f.ID), Reach: f.reach})
	}
	if f.wasTold {
		return
	}
	if len(l.chunks) == 0 || len(l.chunks[len(l.chunks)-1]) == chunkSize {
		l.chunks = append(l.chunks, make([]uint64, 0, chunkSize))
	}
	last := &l.chunks[len(l.chunks)-1]
	*last = append(*last, uint64(f.ID))
}

// all returns a set with room for the IDs that were left out.
func (l *toldList) all() toldSet {
	ids := make([]uint64, 0, l.length)
	for _, chunk := range l.chunks {
		ids = append(ids, chunk...)
	}
	return toldSet{ids: ids, reaches: l.reaches}
}
