package render_test

import (
	"bytes"
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/crawler/render"
)

// victimVariable makes the test program a crawler of the URL that it holds.
const victimVariable = "POLITELY_TEST_VICTIM"

func crawlUntilKilled(url string) {
	browser, _ := render.New(shell)
	c, _ := crawler.New(crawler.Config{Renderer: browser, Delay: new(5 * time.Millisecond), AllowPrivate: true})
	crawl, _ := c.NewCrawl(crawler.Job{URLs: []string{url}, Render: crawler.RenderAlways})
	_, _ = crawl.Run(context.Background())
	os.Exit(1)
}

// processesUsing counts those that have the folder in their command line.
func processesUsing(folder string) (count int) {
	files, _ := filepath.Glob("/proc/*/cmdline")
	for _, file := range files {
		if line, _ := os.ReadFile(file); bytes.Contains(line, []byte(folder)) {
			count++
		}
	}
	return count
}

func TestNothingOutlivesAKilledCrawler(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	trial := newTrial(t)
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	running := make(chan struct{})
	site := trial.Site().Handle("/running", func(http.ResponseWriter, *http.Request) { close(running) }).
		Handle("/", scripted(`fetch("/running"); for (;;);`))

	victim := exec.CommandContext(t.Context(), os.Args[0])
	victim.Env = append(os.Environ(), victimVariable+"="+site.URL)
	require.NoError(t, victim.Start())
	select {
	case <-running:
	case <-time.After(time.Minute):
		require.Fail(t, "the page never ran")
	}
	require.NotZero(t, processesUsing(temporary))
	require.NoError(t, victim.Process.Kill())
	require.Error(t, victim.Wait())
	assert.Eventually(t, func() bool { return processesUsing(temporary) == 0 }, time.Minute, 50*time.Millisecond)

	profiles := filepath.Join(temporary, "politely-browser-*")
	left, _ := filepath.Glob(profiles)
	require.Len(t, left, 1)
	trial.crawl(trial.Site().Page("/"))
	left, _ = filepath.Glob(profiles)
	assert.Empty(t, left)
}

func TestABrowserWithoutASandboxSaysWhatToAllow(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has this sandbox")
	}
	program := filepath.Join(t.TempDir(), "chromium")
	script := "#!/bin/sh\necho 'No usable sandbox! You can try using --no-sandbox.' >&2\nexit 1\n"
	require.NoError(t, os.WriteFile(program, []byte(script), 0o700))
	browser, err := render.New(program)
	require.NoError(t, err)
	_, err = browser.Start(t.Context())
	require.ErrorContains(t, err, "seccomp")
	assert.NotContains(t, err.Error(), "--no-sandbox")
}

func TestWithoutABrowserTheErrorSaysWhatToInstall(t *testing.T) {
	_, err := render.New(filepath.Join(t.TempDir(), "absent"))
	assert.ErrorContains(t, err, "chromium-headless-shell")

	c, err := crawler.New(crawler.Config{})
	require.NoError(t, err)
	_, err = c.NewCrawl(crawler.Job{URLs: []string{"http://127.0.0.1/"}, Render: crawler.RenderAuto})
	assert.ErrorContains(t, err, "Config.Renderer")
}
