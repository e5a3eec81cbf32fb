package audit

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/politely/politely/internal/linkgraph"
	"github.com/politely/politely/internal/queue"
)

const maxExamples = 5

// A Cause is the findings of one check that one edit would fix: those of a template, a section, a shared link or a setting.
type Cause struct {
	ID       CauseID
	Check    *Check
	Severity Severity
	// Label is a sentence such as "61 pages under /2025/ have no description". It quotes URLs, so escape it before you show it.
	Label string
	// Findings counts the findings that have this Cause, and New those of them that are new.
	Findings, New int
	// Pages counts the pages that have the fault or refer to it, each once.
	Pages int
	// Examples holds up to five findings: the new ones, and those on the pages that matter most.
	Examples []Finding

	weight         float64 // of its pages, by their link scores
	ofTarget       bool
	hasSeveralURLs bool
	folder         string   // that all its URLs lie under
	tops           []string // the first few top folders of its URLs
	lastPage       queue.ID
	seen           pageSet
}

// A Tally sums up the findings of one walk by cause and by check. It keeps only a few of them.
type Tally struct {
	audit    *Audit
	scores   linkgraph.Scores
	causes   map[CauseID]*Cause
	findings map[*Check]int

	lastURL, lastTop string
}

// NewTally returns a tally that is to be given every finding of one [Audit.Walk].
func (a *Audit) NewTally(ctx context.Context) (*Tally, error) {
	scores, err := a.graph.Scores(ctx, a.run)
	return &Tally{audit: a, scores: scores, causes: map[CauseID]*Cause{}, findings: map[*Check]int{}}, err
}

// Tally runs the checks, and sums up their findings.
func (a *Audit) Tally(ctx context.Context) (*Tally, error) {
	t, err := a.NewTally(ctx)
	if err != nil {
		return nil, err
	}
	return t, a.Walk(ctx, Visitor{Finding: func(f *Finding) error {
		t.Add(f)
		return nil
	}})
}

// Add counts a finding.
func (t *Tally) Add(f *Finding) {
	c := t.causes[f.Cause]
	if c == nil {
		c = &Cause{ID: f.Cause, Check: f.Check, Severity: f.Severity, ofTarget: f.isOfTarget(), folder: f.URL, seen: pageSet{}}
		t.causes[f.Cause] = c
	}
	t.findings[f.Check]++
	c.Findings++
	if f.New {
		c.New++
	}
	if c.Findings == 1 || !strings.HasPrefix(f.URL, c.folder) {
		c.folder = commonFolder(c.folder, f.URL)
	}
	c.hasSeveralURLs = c.hasSeveralURLs || len(c.Examples) > 0 && c.Examples[0].URL != f.URL
	if len(c.tops) <= maxFoldersNamed {
		if top := t.topFolderOf(f.URL); !slices.Contains(c.tops, top) {
			c.tops = append(c.tops, top)
		}
	}
	c.offerExample(f, t.addPages(c, f))
}

// topFolderOf remembers its last answer, as the findings of one URL come together.
func (t *Tally) topFolderOf(url string) string {
	if url != t.lastURL {
		t.lastURL = url
		t.lastTop = topFolder(url)
	}
	return t.lastTop
}

// addPages counts the pages that are new to the cause, and returns the weight of all the finding's pages.
func (t *Tally) addPages(c *Cause, f *Finding) (weight float64) {
	if f.from == nil && len(f.subjects) == 0 {
		c.weight = t.weightOfSite(f.Severity)
		return c.weight
	}
	// The findings of one page come together, so only lists of pages need a set.
	isOfOnePage := f.from == nil && len(f.subjects) == 1 && f.Check.Site == nil
	for page := range f.pages() {
		weight += weightOf(t.scores[page])
		if page != c.lastPage && (isOfOnePage || c.seen.add(page)) {
			c.Pages++
			c.weight += weightOf(t.scores[page])
		}
		c.lastPage = page
	}
	return weight
}

// weightOf squares a score, so that one page that matters outweighs several that do not.
func weightOf(score uint8) float64 { return (1 + float64(score)) * (1 + float64(score)) }

// weightOfSite is for a fault in no page, such as one in robots.txt. An error there harms every page.
func (t *Tally) weightOfSite(severity Severity) float64 {
	const best = 100
	if severity == Error {
		return weightOf(best) * float64(len(t.scores))
	}
	return weightOf(best)
}

func (c *Cause) offerExample(f *Finding, weight float64) {
	f.weight = weight
	at := len(c.Examples)
	for at > 0 && isBetterExample(f, &c.Examples[at-1]) {
		at--
	}
	if at < maxExamples {
		kept := c.Examples[:min(len(c.Examples), maxExamples-1)]
		c.Examples = slices.Insert(kept, at, *f)
	}
}

func isBetterExample(a, b *Finding) bool {
	if a.New != b.New {
		return a.New
	}
	return cmp.Or(cmp.Compare(a.weight, b.weight), cmp.Compare(b.URL, a.URL)) > 0
}

// Causes returns the causes, the most urgent first: by severity, and then by the link scores of their pages.
func (t *Tally) Causes(ctx context.Context) ([]*Cause, error) {
	causes := make([]*Cause, 0, len(t.causes))
	for _, c := range t.causes {
		for i := range c.Examples {
			if err := t.audit.LoadSources(ctx, &c.Examples[i]); err != nil {
				return nil, err
			}
		}
		c.Label = t.audit.label(c)
		causes = append(causes, c)
	}
	harm := func(c *Cause) int { return slices.Index(t.audit.checks, c.Check) }
	slices.SortFunc(causes, func(a, b *Cause) int {
		return cmp.Or(cmp.Compare(b.Severity, a.Severity), cmp.Compare(b.weight, a.weight), harm(a)-harm(b), cmp.Compare(a.ID, b.ID))
	})
	return causes, nil
}

// A pageSet is a bit set that takes no room for the stretches of IDs that it lacks.
type pageSet map[queue.ID]uint64

func (s pageSet) add(page queue.ID) (isNew bool) {
	word := s[page/64]
	bit := uint64(1) << (page % 64)
	if word&bit != 0 {
		return false
	}
	s[page/64] = word | bit
	return true
}
