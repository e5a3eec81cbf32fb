package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/storage"
)

const maxHostsInSummary = 5

func writeSummary(out io.Writer, summary *crawler.Summary, took time.Duration, state string) error {
	var text strings.Builder
	line := func(format string, args ...any) { text.WriteString(report.Plain(fmt.Sprintf(format, args...)) + "\n") }
	counts := summary.Counts

	line("Crawl of %s: %s after %s", siteName(summary.Site), summary.State, roughly(took))
	line("  %d fetched, %d disallowed, %d failed, %d skipped", counts.Fetched, counts.Disallowed, counts.Failed, counts.Skipped)
	if counts.Queued > 0 {
		line("  %d still queued", counts.Queued)
	}
	for reason, n := range counts.SkippedFor {
		if n > 0 {
			line("  %d skipped: %s", n, storage.Reason(reason))
		}
	}
	if counts.Unchecked > 0 {
		line("  %s out of scope left unchecked", plural(counts.Unchecked, "URL"))
	}
	for i, host := range summary.SetAside {
		if i == maxHostsInSummary {
			line("  %s more set aside; see 'politely export hosts'", plural(len(summary.SetAside)-i, "host"))
			break
		}
		line("  %s was set aside: %s", host.Name, host.SetAside)
	}
	switch summary.State {
	case storage.StateInterrupted:
		line("Unfinished. Run the same command to go on.")
	case storage.StatePartial:
		line("Not the whole site: %s.", summary.Note)
	default:
	}
	line("Stored as run %s in %s", summary.ID, state)
	_, err := io.WriteString(out, text.String())
	return err
}

func siteName(site storage.Site) string {
	switch len(site.URLs) {
	case 0:
		return ""
	case 1:
		return site.URLs[0]
	default:
		return fmt.Sprintf("%s and %d more", site.URLs[0], len(site.URLs)-1)
	}
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func roughly(d time.Duration) string {
	switch {
	case d < time.Second:
		return d.Round(time.Millisecond).String()
	case d < 10*time.Second:
		return d.Round(100 * time.Millisecond).String()
	case d < 10*time.Minute:
		return shortDuration(d.Round(time.Second))
	default:
		return shortDuration(d.Round(time.Minute))
	}
}
