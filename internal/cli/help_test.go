package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/dev/testsite"
)

// subcommands returns what the shell would offer after a command.
func (s *shell) subcommands(command []string) (names []string) {
	if !strings.Contains(s.ok(append(command, "--help")...), " COMMAND\n") {
		return nil
	}
	for line := range strings.Lines(s.ok(slices.Concat([]string{"__complete"}, command, []string{""})...)) {
		if name, _, isCommand := strings.Cut(line, "\t"); isCommand {
			names = append(names, name)
		}
	}
	return names
}

func TestEveryHelpIsTidyAndListsEachFlagOnce(t *testing.T) {
	s := newShell(t)
	commands := [][]string{nil}
	for i := 0; i < len(commands); i++ {
		command := slices.Clip(commands[i])
		for _, name := range s.subcommands(command) {
			commands = append(commands, append(command, name))
		}
		help := s.ok(append(command, "--help")...)
		assert.NotRegexp(t, `(?m)[ \t]$`, help, command)
		for line := range strings.Lines(s.ok(slices.Concat([]string{"__complete"}, command, []string{"--"})...)) {
			if flag, _, isFlag := strings.Cut(line, "\t"); isFlag {
				assert.Len(t, regexp.MustCompile(`(?m)^  (-., )?`+flag+`( |$)`).FindAllString(help, -1), 1, "%s %s", command, flag)
			}
		}
	}
	assert.Greater(t, len(commands), 20)
	assert.Regexp(t, `(?s)Common flags:\n  --max-pages.*\nPace:\n  --per-host.*\nAlerts:\n  --webhook`, s.ok("crawl", "--help"))
}

func TestTheExtensionOfOutChoosesTheFormatOrIsRefused(t *testing.T) {
	s := newShell(t)
	s.ok("crawl", s.Site().Page("/").URL)
	for line, start := range map[string]string{
		"export pages --out p.CSV":                "url,",
		"export pages --out p.json":               `{"url"`,
		"export pages --out p":                    `{"url"`,
		"export pages --format jsonl --out p.csv": `{"url"`,
		"report --out r.markdown":                 "#",
		"report --out r.xml":                      "<?xml",
		"report --out r.xlsx":                     "PK",
		"export pages --out p.xlsx":               "",
		"report --out r.csv":                      "",
		"crawl 127.0.0.1:1 --report r.xlsx":       "",
	} {
		args := strings.Fields(line)
		path := filepath.Join(t.TempDir(), args[len(args)-1])
		out := s.run(append(args[:len(args)-1], path)...)
		if start == "" {
			assert.Equal(t, 2, out.code, line)
			assert.NoFileExists(t, path, line)
			continue
		}
		text, err := os.ReadFile(path)
		require.NoError(t, err, line)
		assert.Equal(t, start, strings.TrimPrefix(string(text), "\uFEFF")[:len(start)], line)
	}
}

func TestTheSummaryEndsWithOneNextStep(t *testing.T) {
	s := newShell(t)
	site := s.Site().Page("/", "/a", "/missing").Page("/a")
	lastLine := func(flags ...string) string {
		summary := s.run(append([]string{"crawl", site.URL}, flags...)...).stdout
		assert.Equal(t, 1, strings.Count(summary, "Next:"), summary)
		_, next, _ := strings.Cut(summary, "Next:")
		assert.Equal(t, 1, strings.Count(next, "\n"), summary)
		return next
	}
	assert.Contains(t, lastLine(), "politely export sources --out todo.csv\n")
	other := filepath.Join(t.TempDir(), "my runs")
	assert.Contains(t, lastLine("--state", other), " --state '"+other+"'")
	site.Page("/a", "/lost")
	assert.Contains(t, lastLine("--fail-on", "error"), "politely diff")
	assert.Contains(t, lastLine("--max-pages", "1"), "--max-pages")
	assert.Contains(t, lastLine("--no-audit"), "politely report")
	site.Handle("/a", testsite.Slow(time.Minute, testsite.Links()))
	assert.Contains(t, lastLine("--max-time", "1s"), "the same command")
}

func TestTheSummarySaysHowManyCausesItLeavesOut(t *testing.T) {
	s := newShell(t)
	summary := s.ok("crawl", s.shop().URL)
	shown := len(regexp.MustCompile(`(?m)^  (error|warning|notice) `).FindAllString(summary, -1))
	all := strings.Count(s.ok("export", "causes"), "\n")
	assert.Contains(t, summary, fmt.Sprintf("and %d more causes, in the report", all-shown))
}

func TestTheSummaryShowsThePaceThatWasFound(t *testing.T) {
	s := newShell(t)
	url := s.Site().Page("/").URL
	assert.NotContains(t, s.ok("crawl", url), "pace found")
	s.environment["POLITELY_PACE"] = "auto"
	assert.Regexp(t, `pace found: \d+\.\d/s, 1 at once`, s.ok("crawl", url))
}
