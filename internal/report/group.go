package report

import (
	"context"
	"slices"

	"github.com/politely/politely/crawler/audit"
)

// A group shows this many findings, or fewer if their text would pass maxGroupBytes.
const (
	maxFindingsShown = 100
	maxCausesShown   = 25
	maxGroupBytes    = 15 << 10
)

// A Group is the findings of one check and severity.
type Group struct {
	*audit.Check
	Severity audit.Severity
	Count    int
	Causes   []*audit.Cause
	Shown    []FindingRow // the new ones, and those that touch most pages

	kept []*audit.Finding // the candidates for Shown
}

// Hidden counts the findings that are not in Shown.
func (g *Group) Hidden() int { return g.Count - len(g.Shown) }

// FirstCauses returns as many causes as a report lists.
func (g *Group) FirstCauses() []*audit.Cause {
	return g.Causes[:min(len(g.Causes), maxCausesShown)]
}

// add keeps up to twice as many findings as are shown, so that it seldom has to sort.
func (g *Group) add(f *audit.Finding) {
	g.Count++
	if len(g.kept) == 2*maxFindingsShown {
		g.trim()
	}
	wasTrimmed := g.Count > 2*maxFindingsShown
	if !wasTrimmed || byInterest(f, g.kept[maxFindingsShown-1]) < 0 {
		g.kept = append(g.kept, new(*f))
	}
}

func byInterest(a, b *audit.Finding) int {
	switch {
	case a.New == b.New:
		return b.SourceCount - a.SourceCount
	case a.New:
		return -1
	default:
		return 1
	}
}

func (g *Group) trim() {
	slices.SortStableFunc(g.kept, byInterest)
	g.kept = g.kept[:min(len(g.kept), maxFindingsShown)]
}

// show fills Shown, once every finding has been added.
func (g *Group) show(ctx context.Context, a *audit.Audit) error {
	g.trim()
	size := 0
	for _, finding := range g.kept {
		if size >= maxGroupBytes {
			break
		}
		if err := a.LoadSources(ctx, finding); err != nil {
			return err
		}
		row := newFindingRow(finding)
		g.Shown = append(g.Shown, row)
		size += row.textSize()
	}
	g.kept = nil
	return nil
}
