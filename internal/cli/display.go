package cli

import (
	"io"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"github.com/politely/politely/frontier"
	"github.com/politely/politely/internal/pipeline"
)

const (
	redrawInterval = 200 * time.Millisecond
	openInterval   = 20 * time.Millisecond
	logInterval    = 10 * time.Second
)

// A display shows a crawl's progress and log: on a terminal as a live line
// below the log, and elsewhere as plain log lines.
type display struct {
	log   *slog.Logger
	quiet bool

	mu       sync.Mutex // keeps log lines and redraws apart
	out      io.Writer
	terminal *os.File
	bar      *progressbar.ProgressBar // nil without a terminal
}

func newDisplay(out io.Writer, logging logging) *display {
	d := &display{out: out, quiet: logging.quiet, terminal: terminalOf(out)}
	if d.terminal == nil || logging.quiet || logging.format == jsonLog {
		d.log = logging.newLog(d, nil)
		return d
	}
	d.bar = newSpinner(out)
	d.log = logging.newLog(d, withoutTime)
	return d
}

// newSpinner stands in for a bar, because a crawl's size is unknown until it ends.
func newSpinner(out io.Writer) *progressbar.ProgressBar {
	const (
		unknownSize = -1
		dots        = 14
	)
	return progressbar.NewOptions(unknownSize,
		progressbar.OptionSetWriter(out),
		progressbar.OptionSpinnerType(dots),
		progressbar.OptionSetElapsedTime(false),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionUseANSICodes(true),
	)
}

// terminalOf returns nil for a stream that is no terminal.
func terminalOf[Stream any](stream Stream) *os.File {
	if file, ok := any(stream).(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return file
	}
	return nil
}

// Write takes a log line.
func (d *display) Write(line []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.bar != nil {
		_ = d.bar.Clear()
	}
	return d.out.Write(line)
}

// follow shows progress until stop is called.
func (d *display) follow(progress func() frontier.Progress) (stop func()) {
	if d.quiet {
		return func() {}
	}
	ticker := time.NewTicker(logInterval)
	if d.bar != nil {
		ticker.Reset(redrawInterval)
	}
	done := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		var speed pipeline.Speedometer
		// The rate is measured from when the run is open, as a resumed one has counts from the start.
		for !speed.Begin(progress().Counts, time.Now()) {
			select {
			case <-done:
				return
			case <-time.After(openInterval):
			}
		}
		for {
			select {
			case <-done:
				return
			case now := <-ticker.C:
				d.show(readStatus(&speed, progress(), now))
			}
		}
	})
	return func() {
		ticker.Stop()
		close(done)
		running.Wait()
		_, _ = d.Write(nil) // clears the live line
	}
}

func (d *display) show(s status) {
	if d.bar == nil {
		d.log.Info("progress", s.attributes()...)
		return
	}
	const spinnerWidth = 4
	text := s.String()
	if width, _, err := term.GetSize(int(d.terminal.Fd())); err == nil && width > spinnerWidth {
		text = runewidth.Truncate(text, width-spinnerWidth, "…")
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.bar.Describe(text)
}
