package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/politely/politely/frontier"
	"github.com/politely/politely/internal/option"
	"github.com/politely/politely/internal/pipeline"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/storage"
)

// maxListed bounds the hosts and the causes of new findings in a summary.
const maxListed = 5

// A colour is the parameter of a terminal's escape sequence.
type colour string

const (
	uncoloured colour = ""
	bold       colour = "1"
	red        colour = "31"
	green      colour = "32"
	yellow     colour = "33"
)

var severityColours = map[string]colour{"error": red, "warning": yellow}

// A summary is the few lines that close a crawl.
type summary struct {
	out        io.Writer
	coloured   bool
	storeFlag  string // for the commands that it suggests
	noNextStep bool
	pace       *frontier.Pace // nil unless it was automatic
	text       strings.Builder
}

func (p *Process) wantsColour() bool {
	return terminalOf(p.Stdout) != nil && p.Getenv("NO_COLOR") == "" && p.Getenv("TERM") != "dumb"
}

// write describes what the pipeline returned.
func (s *summary) write(result *pipeline.Result, ended error) error {
	if result.Run.ID == "" {
		return nil
	}
	s.addCrawl(result)
	if errors.Is(ended, pipeline.ErrMaxTime) && result.Run.Config.RevisitEvery == 0 {
		s.line(yellow, "With --revisit-every N, later runs would ask for about one URL in N.")
	}
	if errors.Is(ended, storage.ErrEnded) {
		s.line(yellow, "  Another process has stopped this run, or abandoned it for a fresh one.")
	}
	if result.Summary != nil {
		if result.Run.Counts.PagesOK > 0 && result.Run.State != storage.StateHeld {
			s.addAudit(result.Summary)
		}
		s.line(uncoloured, "")
		s.line(uncoloured, "Report: %s", result.Report)
	}
	if result.LastReport != "" {
		s.line(uncoloured, "Before: %s", result.LastReport)
	}
	s.line(uncoloured, "Run:    %s", result.Run.ID)
	// A failure or a hold is followed by its own message, which says what to do.
	isExplained := pipeline.EndingOf(ended) == pipeline.Failed || result.Run.State == storage.StateHeld || errors.Is(ended, storage.ErrEnded)
	if !isExplained && !s.noNextStep {
		s.line(bold, "Next:   %s", s.nextStep(result))
	}
	_, err := io.WriteString(s.out, s.text.String())
	return err
}

func (s *summary) add(c colour, format string, args ...any) {
	text := report.Plain(fmt.Sprintf(format, args...))
	if s.coloured && c != uncoloured {
		text = "\x1b[" + string(c) + "m" + text + "\x1b[0m"
	}
	s.text.WriteString(text)
}

func (s *summary) line(c colour, format string, args ...any) {
	s.add(c, format, args...)
	s.text.WriteByte('\n')
}

func (s *summary) addCrawl(result *pipeline.Result) {
	run := &result.Run
	counts := run.Counts
	s.line(bold, "Crawl of %s: %s after %s", report.SiteName(run.Site), run.State, roughly(result.CrawlTook))
	s.line(uncoloured, "  %d fetched, %d disallowed, %d failed, %d skipped",
		counts.Fetched, counts.Disallowed, counts.Failed, counts.Skipped)
	if result.Summary != nil {
		for _, sentence := range result.Summary.Ages.Sentences() {
			s.line(uncoloured, "  %s", sentence)
		}
	} else if counts.Carried > 0 {
		s.line(uncoloured, "  %s carried from earlier runs by --revisit-every", report.Count(counts.Carried, "result"))
	}
	if counts.Queued > 0 {
		s.line(uncoloured, "  %d still queued", counts.Queued)
	}
	for reason, n := range counts.SkippedFor {
		if n > 0 {
			s.line(uncoloured, "  %d skipped: %s", n, storage.Reason(reason))
		}
	}
	if counts.Unchecked > 0 {
		s.line(uncoloured, "  %s left unchecked", report.Count(counts.Unchecked, "external URL"))
	}
	if s.pace != nil {
		s.line(uncoloured, "  pace found: %s", describePace(s.pace))
	}
	s.addSetAside(result.SetAside)
	if run.State == storage.StateInterrupted {
		s.line(yellow, "Unfinished.")
	}
	if run.State == storage.StatePartial {
		s.line(yellow, "Not the whole site: %s.", run.Note)
	}
}

func (s *summary) addSetAside(hosts []storage.Host) {
	for _, host := range hosts[:min(len(hosts), maxListed)] {
		s.line(yellow, "  %s was set aside: %s", host.Name, host.SetAside)
	}
	if more := len(hosts) - maxListed; more > 0 {
		s.line(yellow, "  %s set aside; see '%s'", report.Count(more, "more host"), s.command("export hosts"))
	}
}

func (s *summary) addAudit(audit *report.Summary) {
	s.line(uncoloured, "")
	if audit.Diff != nil {
		s.addDiff(audit)
	}
	if len(audit.Causes) == 0 {
		s.line(green, "Audit: no findings")
	} else {
		s.line(bold, "Audit: %s", audit.Headline())
	}
	for _, cause := range audit.First() {
		s.add(severityColours[cause.Severity.String()], "  %-8s", cause.Severity)
		s.line(uncoloured, "%s", cause.Label)
	}
	s.addMore(len(audit.Causes)-len(audit.First()), "more cause")
	s.line(uncoloured, "Checks: %s; see '%s'", audit.CheckCounts(), s.command("export checks"))
}

func (s *summary) addDiff(audit *report.Summary) {
	s.line(bold, "Since the last crawl: %s", audit.Diff)
	causes := audit.NewCauses()
	for _, cause := range causes[:min(len(causes), maxListed)] {
		s.add(severityColours[cause.Severity.String()], "  %-8s", cause.Severity)
		s.add(uncoloured, "%s %s", cause.Check.ID, cause.Examples[0].URL)
		if cause.New > 1 {
			s.add(uncoloured, " and %d more", cause.New-1)
		}
		s.line(uncoloured, "")
	}
	s.addMore(len(causes)-maxListed, "more new cause")
	s.line(uncoloured, "")
}

// addMore says that a list was cut short, if it was.
func (s *summary) addMore(n int, noun string) {
	if n > 0 {
		s.line(uncoloured, "  and %s, in the report", report.Count(n, noun))
	}
}

// roughly writes a time with no more digits than a person wants.
func roughly(d time.Duration) string {
	switch {
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d < 10*time.Second:
		return d.Round(100 * time.Millisecond).String()
	case d < 10*time.Minute:
		return option.FormatDuration(d.Round(time.Second))
	default:
		return strings.TrimSuffix(d.Round(time.Minute).String(), "0s")
	}
}
