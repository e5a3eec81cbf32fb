package report

import (
	"fmt"
	"strings"

	"github.com/politely/politely/storage"
)

// Partial says plainly why the crawl did not see the whole site, or is "".
func (s *Summary) Partial() string {
	counts := s.Run.Counts
	skipped := counts.SkippedFor
	partial := func(cause, count string) string {
		const silent = "Checks that need the whole site, such as orphan pages, did not run."
		return "This crawl is partial: " + fmt.Sprintf(cause, count) + ". " + silent
	}
	switch {
	case s.Run.State == storage.StateFailed:
		return "This crawl failed: " + Plain(s.Run.Note) + "."
	case s.Run.State == storage.StateHeld:
		return "This crawl is held, and tells no change: " + Plain(s.Run.Note) + "."
	case s.Run.State == storage.StateInterrupted:
		left := counts.Queued + skipped[storage.ReasonHostSetAside] + skipped[storage.ReasonRobotsUnreachable]
		return partial("it stopped with %s still to fetch, and the same command resumes it", Count(left, "URL"))
	case s.Run.State == storage.StatePartial:
		return partial("max-pages left %s unvisited", Count(skipped[storage.ReasonMaxPages], "known URL"))
	case skipped[storage.ReasonMaxDepth] > 0:
		return partial("max-depth left %s unvisited", Count(skipped[storage.ReasonMaxDepth], "known URL"))
	case skipped[storage.ReasonHostSetAside] > 0:
		return partial("%s lay on hosts that were set aside", Count(skipped[storage.ReasonHostSetAside], "URL"))
	default:
		return ""
	}
}

// Traps tells, for the first few traps, how much was left and how to close them.
func (s *Summary) Traps() (details []string) {
	const maxTraps = 5
	for _, group := range s.Groups {
		if group.ID != "crawl-trap" {
			continue
		}
		for _, finding := range group.Shown[:min(len(group.Shown), maxTraps)] {
			details = append(details, finding.Detail)
		}
	}
	return details
}

// Unchecked lists what was left out by choice.
func (s *Summary) Unchecked() (notes []string) {
	if ages := s.Ages.Sentences(); ages != nil {
		notes = append(notes, strings.Join(ages, " "))
	}
	if len(s.Run.Site.Include) > 0 {
		notes = append(notes, "Only the paths given with --include were crawled, so checks that need the whole site did not run.")
	}
	if n := s.Run.Counts.Unchecked; n > 0 {
		notes = append(notes, Count(n, "external URL")+" left unchecked; --check-external checks such links.")
	}
	if n := s.Run.Counts.SkippedFor[storage.ReasonAssetsOff]; n > 0 {
		notes = append(notes, Count(n, "asset")+" left unchecked because of --no-assets.")
	}
	for _, trap := range s.Traps() {
		notes = append(notes, "A crawl trap was cut. "+trap)
	}
	if s.Ignored > 0 {
		notes = append(notes, Count(s.Ignored, "known finding")+" ignored by the configuration.")
	}
	return notes
}
