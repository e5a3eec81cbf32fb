package crawler_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// packagesLinkedBy lists a package and all that it imports, directly or not.
func packagesLinkedBy(t *testing.T, path string) string {
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-deps", path).Output()
	require.NoError(t, err)
	return string(listed)
}

func TestAProgramThatOnlyCrawlsLinksNoneOfTheCommandsLibraries(t *testing.T) {
	t.Parallel()
	embedded := packagesLinkedBy(t, ".")
	command := packagesLinkedBy(t, "../cmd/politely")
	for purpose, pattern := range map[string]string{
		"the browser":      "chromedp",
		"spreadsheets":     "excelize",
		"PostgreSQL":       "jackc",
		"WARC":             "gowarc",
		"the command line": "spf13|progressbar",
		"metrics":          "prometheus",
	} {
		assert.Regexp(t, pattern, command, "the library for %s has changed; name the new one here", purpose)
		assert.NotRegexp(t, pattern, embedded, "the crawler links the library for %s", purpose)
	}
}
