package report

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/diff"
)

const (
	maxPackedCauses = 50_000
	// When places run short, each finding still gets a few.
	minPlacesPacked = 5
)

// packCauses returns the position of each cause that it packed.
func (p *packer) packCauses(s *Summary) map[audit.CauseID]int {
	var (
		id, label       = p.column("cause.id"), p.column("cause.label")
		check, severity = p.column("cause.check"), p.column("cause.severity")
		findings, pages = p.column("cause.findings"), p.column("cause.pages")
		news            = p.column("cause.new")
	)
	positions := map[audit.CauseID]int{}
	for i, cause := range s.Causes[:min(len(s.Causes), maxPackedCauses)] {
		positions[cause.ID] = i
		id.addText(cause.ID.String())
		label.addText(clip(cause.Label, maxPackedRunes))
		check.addNumber(slices.IndexFunc(s.Results, func(result audit.CheckResult) bool { return result.Check == cause.Check }))
		severity.addNumber(int(cause.Severity))
		findings.addNumber(cause.Findings)
		pages.addNumber(cause.Pages)
		news.addNumber(cause.New)
	}
	return positions
}

// A findingPacker packs findings and their places to edit. The places of one finding lie together.
type findingPacker struct {
	*packer
	findings, places int

	cause, url, detail, isNew, placeCount *packColumn
	placePage, placeMention               *packColumn

	// A mention is a place without its page. A link in a menu is one mention, however many pages have it.
	mentions                 hashIndex
	mentionLink, mentionText *packColumn
	mentionFile, mentionLine *packColumn
}

func (p *packer) packFindings(ctx context.Context, s *Summary) error {
	causes := p.packCauses(s)
	f := findingPacker{
		packer: p,
		cause:  p.column("finding.cause"), url: p.column("finding.url"), detail: p.column("finding.detail"),
		isNew: p.column("finding.new"), placeCount: p.column("finding.places"),
		placePage: p.column("place.page"), placeMention: p.column("place.mention"),
		mentionLink: p.column("mention.link"), mentionText: p.column("mention.text"),
		mentionFile: p.column("mention.file"), mentionLine: p.column("mention.line"),
	}
	toCome := s.Totals
	err := s.eachFinding(ctx, func(finding *audit.Finding) error {
		toCome[finding.Severity]--
		cause, isPacked := causes[finding.Cause]
		if isPacked && f.hasRoomFor(finding.Severity) {
			return f.add(ctx, finding, cause)
		}
		errorMayFit := toCome[audit.Error] > 0 && f.hasRoomFor(audit.Error)
		if !errorMayFit && !f.hasRoomFor(audit.Warning) {
			return errNoRoom
		}
		return nil
	})
	p.overview.LeftOut.Findings = s.Totals.AtLeast(audit.Notice) - f.findings
	return unlessNoRoom(err)
}

// errNoRoom ends a walk from which nothing more can be packed.
var errNoRoom = errors.New("the report is full")

func unlessNoRoom(err error) error {
	if errors.Is(err, errNoRoom) {
		return nil
	}
	return err
}

// hasRoomFor keeps the last of the room for errors.
func (f *findingPacker) hasRoomFor(severity audit.Severity) bool {
	const reserve = 10 // percent
	if severity == audit.Error {
		return f.findings < maxPackedFindings && !f.isFilledTo(findingsEndAt)
	}
	return f.findings < maxPackedFindings/100*(100-reserve) && !f.isFilledTo(findingsEndAt-reserve)
}

func (f *findingPacker) add(ctx context.Context, finding *audit.Finding, cause int) error {
	url, err := f.numberOfURL(ctx, finding.URL)
	if err != nil {
		return err
	}
	f.findings++
	f.cause.addNumber(cause)
	f.url.addDelta(url)
	f.detail.addText(clip(finding.Detail, maxPackedRunes))
	f.isNew.addFlag(finding.New)

	places := 0
	for source, err := range f.audit.Sources(ctx, finding) {
		if err != nil {
			return err
		}
		isFull := f.places >= maxPackedPlaces || f.isFilledTo(findingsEndAt)
		if isFull && places >= minPlacesPacked {
			f.overview.LeftOut.PlacesOfFindings++
			break
		}
		if err := f.addPlace(ctx, source); err != nil {
			return err
		}
		places++
	}
	f.placeCount.addNumber(places)
	return nil
}

func (f *findingPacker) addPlace(ctx context.Context, source audit.Source) error {
	page, err := f.numberOfURL(ctx, source.URL)
	if err != nil {
		return err
	}
	f.places++
	f.placePage.addDelta(page)
	f.placeMention.addNumber(f.numberOfMention(&source))
	return nil
}

func (f *findingPacker) numberOfMention(source *audit.Source) int {
	hash := xxh3.HashString(source.Link)
	hash = xxh3.HashStringSeed(source.Text, hash)
	hash = xxh3.HashStringSeed(source.File, hash) + uint64(source.Line)
	number, isNew := f.mentions.add(hash)
	if isNew {
		f.mentionLink.addText(source.Link)
		f.mentionText.addText(source.Text)
		f.mentionFile.addText(source.File)
		f.mentionLine.addNumber(source.Line)
	}
	return number
}

// A change is one line of a difference: a field, or a URL that robots.txt now treats otherwise.
type change struct{ url, what, before, after string }

func changesIn(d diff.Difference) (changes []change) {
	if d.Reason != "" || len(d.Fields) == 0 {
		changes = append(changes, change{url: d.URL, what: d.Reason, after: d.Target})
	}
	for _, name := range slices.Sorted(maps.Keys(d.Fields)) {
		field := readableField(d, name)
		changes = append(changes, change{d.URL, name, field.Before, field.After})
	}
	for _, url := range d.Blocked {
		changes = append(changes, change{url, "robots.txt", "allowed", "blocked"})
	}
	for _, url := range d.Opened {
		changes = append(changes, change{url, "robots.txt", "blocked", "allowed"})
	}
	return changes
}

// packChanges packs all differences but the new findings, which are marked among the findings.
func (p *packer) packChanges(ctx context.Context, s *Summary) error {
	var (
		kind, url, what = p.column("change.kind"), p.column("change.url"), p.column("change.what")
		before, after   = p.column("change.before"), p.column("change.after")
		check           = p.column("change.check")
	)
	packed, toCome := 0, s.differences.count
	err := s.eachOtherDifference(ctx, func(d *diff.Difference) error {
		if packed >= maxPackedChanges || p.isFilledTo(changesEndAt) {
			return errNoRoom
		}
		toCome--
		for _, line := range changesIn(*d) {
			number, err := p.numberOfURL(ctx, line.url)
			if err != nil {
				return err
			}
			packed++
			kind.addText(string(d.Kind))
			url.addDelta(number)
			check.addText(d.Check)
			what.addText(clip(line.what, maxPackedRunes))
			before.addText(clip(line.before, maxPackedRunes))
			after.addText(clip(line.after, maxPackedRunes))
		}
		return nil
	})
	p.overview.LeftOut.Changes = toCome
	return unlessNoRoom(err)
}
