package audit

import (
	"slices"

	"github.com/politely/politely/internal/queue"
)

// faultyURLs gathers the URLs that the next run asks for in any case, to see whether their errors are fixed.
type faultyURLs struct {
	// A cause that has more than limit URLs lies in a template. A few stand for it, and the crawl's sample sees it mended.
	limit   int
	byCause map[CauseID][]queue.ID
}

func newFaultyURLs(pages int) faultyURLs {
	const least, pagesForOne = 50, 50
	return faultyURLs{limit: max(least, pages/pagesForOne), byCause: map[CauseID][]queue.ID{}}
}

func (u *faultyURLs) add(f *Finding) {
	if ids := u.byCause[f.Cause]; f.Severity == Error && len(ids) <= u.limit {
		subjects := f.subjects[:min(len(f.subjects), u.limit+1)]
		u.byCause[f.Cause] = append(ids, slices.Concat(subjects, f.referrers)...)
	}
}

func (u *faultyURLs) set() (set queue.IDSet) {
	const few = 6 // a broken link's target and its first pages
	for _, ids := range u.byCause {
		if len(ids) > u.limit {
			ids = ids[:few]
		}
		for _, id := range ids {
			set.Add(id)
		}
	}
	return set
}
