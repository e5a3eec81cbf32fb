//go:build unix

package main

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/politely/politely/internal/dev/testsite"
)

// A recipe is what one scheduler of docs/scheduling.md runs.
type recipe struct {
	script    string
	successes []string // exit codes that the scheduler is told to accept, besides 0
	needs     []string // programs
}

// captures returns the pattern's group from each of its matches, of which there must be some.
func captures(t *testing.T, text, pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	require.NotEmpty(t, found, "the recipes have nothing like %s", pattern)
	return found
}

func readRecipes(t *testing.T) map[string]recipe {
	file, err := os.ReadFile("../../docs/scheduling.md")
	require.NoError(t, err)
	doc := strings.ReplaceAll(string(file), "/usr/local/bin/", "")

	entrypoints := captures(t, doc, `(?m)^ENTRYPOINT (.*)`)
	require.Len(t, slices.Compact(entrypoints), 1, "the images must start alike")
	var words []string
	require.NoError(t, json.Unmarshal([]byte(entrypoints[0]), &words))
	entrypoint := strings.ReplaceAll(strings.Join(words, " "), "/", "") + " "

	require.NotContains(t, doc, " command:", "it would replace the image's entry point")
	var podArguments []string
	require.NoError(t, yaml.Unmarshal([]byte(captures(t, doc, `(?m)^ +args: (.*)`)[0]), &podArguments))

	return map[string]recipe{
		"cron": {script: captures(t, doc, "```cron\n(?:\\S+ ){5}([^%\n]*)\n")[0]}, // cron takes % for a line end
		"systemd": {
			script:    strings.ReplaceAll(captures(t, doc, `(?m)^ExecStart=(.*)`)[0], "%S", "$HOME"),
			successes: captures(t, doc, `(?m)^SuccessExitStatus=(.*)`),
		},
		"Docker": {
			script: entrypoint + captures(t, doc, `(?m)^docker run .* politely (.*)`)[0],
			needs:  []string{"tini-static"},
		},
		"Docker with a browser": {
			script: entrypoint + captures(t, doc, `(?m)^docker run .* politely-browser (.*)`)[0],
			needs:  []string{"tini-static", "chromium-headless-shell"},
		},
		"Kubernetes":     {script: entrypoint + strings.Join(podArguments, " "), needs: []string{"tini-static"}},
		"GitHub Actions": {script: strings.Join(captures(t, doc, `run: (politely .*)`), "\n")},
	}
}

// standIn is the recipes' "politely". It runs the test binary, and notes how a crawl ended.
const standIn = `#!/bin/sh
"$TEST_BINARY" "$@"
code=$?
[ "$1" = crawl ] && printf %s $code >"$HOME/code"
exit $code
`

// run returns the crawl's own exit code, and whether the scheduler sees a success.
func (r recipe) run(t *testing.T, programs, url, maxTime string) (code string, succeeded bool) {
	home := t.TempDir()
	self, err := os.Executable()
	require.NoError(t, err)

	script := strings.NewReplacer("https://example.com", url, "2h", maxTime).Replace(r.script)
	shell := exec.CommandContext(t.Context(), "/bin/sh", "-e", "-c", script)
	shell.Dir = home
	shell.Env = []string{
		asProgram + "=1", "TEST_BINARY=" + self, "GORACE=atexit_sleep_ms=0", "POLITELY_DELAY=1ms",
		"HOME=" + home, "PATH=" + programs + ":" + os.Getenv("PATH"), "GITHUB_STEP_SUMMARY=summary.md",
	}
	output, err := shell.CombinedOutput()
	t.Logf("%s\n%s", script, output)
	noted, readErr := os.ReadFile(filepath.Join(home, "code"))
	require.NoError(t, readErr)
	return string(noted), err == nil || slices.Contains(r.successes, strconv.Itoa(shell.ProcessState.ExitCode()))
}

func TestTheRecipesAgreeOnExitCodes(t *testing.T) {
	// This is written before the test turns parallel: a fork during the write would make the file "busy".
	programs := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(programs, "politely"), []byte(standIn), 0o700))
	t.Parallel()

	const page = "<!doctype html><title>Home</title><h1>Home</h1>"
	nights := []struct {
		code     string
		succeeds bool
		maxTime  string
		home     http.HandlerFunc
	}{
		{"0", true, "2h", testsite.HTML(page)},
		{"1", false, "2h", testsite.HTML(page + `<a href="/gone">Gone</a>`)},
		{"3", true, "300ms", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
		{"4", false, "2h", testsite.Status(http.StatusNotFound)},
	}
	for name, recipe := range readRecipes(t) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, program := range recipe.needs {
				if _, err := exec.LookPath(program); err != nil {
					t.Skip(program + " is not on the path")
				}
			}
			for _, night := range nights {
				site := testsite.New(t, time.Millisecond, 1).Site().Handle("/", night.home)
				code, succeeded := recipe.run(t, programs, site.URL, night.maxTime)
				assert.Equal(t, night.code, code)
				assert.Equal(t, night.succeeds, succeeded, "whether exit code %s is a success", code)
			}
		})
	}
}
