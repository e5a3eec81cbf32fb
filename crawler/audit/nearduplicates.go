package audit

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
)

// Near-duplicates are found as Charikar proposed: sort the pages by their signatures, and compare only neighbours.
// Each of several orders starts at other bits, so pages that are alike meet in one of them. The stored sketches then decide.
const (
	// minLikeness is 90% less twice the error of an estimate, or half the pairs that are just 90% alike would be missed.
	minLikeness = 0.87
	orders      = 16
	neighbours  = 8
	// maxDistance is of two signatures. At 90% they differ in 12 bits on average.
	maxDistance = 24
	// maxMisses bounds the records that are read in vain for one page, on a site where all are fairly alike.
	maxMisses = 4
)

// A signedPage is what is held in memory of a page's main text.
type signedPage struct {
	signature [4]uint32
	page      queue.ID
}

func (x *index) noteSignature(r *storage.Record) {
	if !r.HTML.Sketch.IsSet() || r.Truncated {
		return
	}
	if x.signed == nil { // growing would double the peak
		x.signed = make([]signedPage, 0, x.run.Run().Counts.PagesOK)
	}
	x.signed = append(x.signed, signedPage{r.HTML.Sketch.Signature(), r.ID})
}

func (p *signedPage) distance(other *signedPage) (n int) {
	for i, part := range p.signature {
		n += bits.OnesCount32(part ^ other.signature[i])
	}
	return n
}

// rotate brings the next bits to the front.
func (p *signedPage) rotate() {
	const step = 128 / orders
	before := p.signature
	for i := range before {
		p.signature[i] = before[i]<<step | before[(i+1)%len(before)]>>(32-step)
	}
}

func compareSignedPages(a, b signedPage) int {
	for i, part := range a.signature {
		if part != b.signature[i] {
			return cmp.Compare(part, b.signature[i])
		}
	}
	return cmp.Compare(a.page, b.page)
}

// A signatureSorter deals pages into buckets by their first bits. Those are hashes, so little is left to compare.
type signatureSorter struct {
	dealt []signedPage
	ends  []uint32 // of the buckets in dealt
}

func (s *signatureSorter) sort(pages []signedPage) {
	width := min(bits.Len(uint(len(pages))), 16)
	if s.ends == nil {
		s.dealt = make([]signedPage, len(pages))
		s.ends = make([]uint32, 1<<width+1)
	}
	bucketOf := func(p *signedPage) uint32 { return p.signature[0] >> (32 - width) }
	clear(s.ends)
	for i := range pages {
		s.ends[bucketOf(&pages[i])+1]++
	}
	for i := 1; i < len(s.ends); i++ { // each is now where its bucket starts
		s.ends[i] += s.ends[i-1]
	}
	for i := range pages {
		end := &s.ends[bucketOf(&pages[i])]
		s.dealt[*end] = pages[i]
		*end++
	}
	start := uint32(0)
	for _, end := range s.ends {
		if end-start > 1 {
			slices.SortFunc(s.dealt[start:end], compareSignedPages)
		}
		start = end
	}
	copy(pages, s.dealt)
}

// A grouping is a union-find over pages. Two groups merge only if their leaders are alike, so that none drifts far.
type grouping struct {
	*Site
	leaders []queue.ID // by ID; 0 for a page that leads itself
	misses  []uint8    // by ID
}

func (g *grouping) leaderOf(page queue.ID) queue.ID {
	leader := page
	for g.leaders[leader] != 0 {
		leader = g.leaders[leader]
	}
	if leader != page {
		g.leaders[page] = leader
	}
	return leader
}

// joinNearest tries the closest of the candidates that is in another group.
func (g *grouping) joinNearest(p *signedPage, candidates []signedPage) {
	if g.misses[p.page] == maxMisses {
		return
	}
	own := g.leaderOf(p.page)
	var nearest queue.ID
	least := maxDistance + 1
	for i := range candidates {
		if distance := p.distance(&candidates[i]); distance < least && g.leaderOf(candidates[i].page) != own {
			nearest = g.leaderOf(candidates[i].page)
			least = distance
		}
	}
	if nearest == 0 {
		return
	}
	a, b := g.pageOf(own), g.pageOf(nearest)
	if a.HTML.Sketch.Likeness(b.HTML.Sketch) >= minLikeness && siteName(a.URL) == siteName(b.URL) {
		g.leaders[max(own, nearest)] = min(own, nearest)
	} else {
		g.misses[p.page]++
	}
}

// groupAlike returns the groups of two or more pages, each in order of ID. It takes the signatures.
func (s *Site) groupAlike() (groups [][]queue.ID) {
	pages := slices.DeleteFunc(s.signed, func(p signedPage) bool { return !s.nodes[p.page].isContent() })
	s.signed = nil
	g := grouping{s, make([]queue.ID, len(s.nodes)), make([]uint8, len(s.nodes))}
	var sorter signatureSorter
	for range orders {
		sorter.sort(pages)
		for i := 0; i < len(pages) && s.err == nil; i++ {
			g.joinNearest(&pages[i], pages[max(i-neighbours, 0):i])
		}
		for i := range pages {
			pages[i].rotate()
		}
	}
	if s.err != nil {
		s.signed = pages // for another walk
		return nil
	}
	followers := map[queue.ID][]queue.ID{}
	for page := range queue.ID(len(s.nodes)) {
		if leader := g.leaderOf(page); leader != page {
			followers[leader] = append(followers[leader], page)
		}
	}
	for _, leader := range slices.Sorted(maps.Keys(followers)) {
		groups = append(groups, slices.Insert(followers[leader], 0, leader))
	}
	return groups
}

func reportNearDuplicates(s *Site) {
	if s.signed != nil {
		s.alike = s.groupAlike()
	}
	for _, group := range s.alike {
		first := s.pageOf(group[0])
		// Exact copies have a check of their own, and translations may be alike.
		isNews := func(page queue.ID) bool {
			return !s.namesAsAlternate(first.ID, page) && s.pageOf(page).HTML.TextHash != first.HTML.TextHash
		}
		// The archives of a day and of a tag are alike whenever they list the same post.
		isNoArchive := func(page queue.ID) bool { return !isArchive(s.urlOf(page)) }
		if slices.ContainsFunc(group[1:], isNews) && slices.ContainsFunc(group, isNoArchive) {
			finding := s.groupFinding(group)
			finding.Detail = "in a group whose main text is about 90% alike or more"
			s.emit(finding.URL, finding)
		}
	}
}
