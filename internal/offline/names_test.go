package offline

import (
	"io/fs"
	"math/rand/v2"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/politely/politely/internal/weburl"
)

func TestNamesAreReadable(t *testing.T) {
	hash := regexp.MustCompile(`~[a-z2-7]{16}\.md$`)
	for url, want := range map[string]string{
		"https://example.com/":                    "example.com/index.md",
		"https://example.com/docs":                "example.com/docs.md",
		"https://example.com/docs/":               "example.com/docs/index.md",
		"https://example.com/docs/v1.2/a_b.html":  "example.com/docs/v1.2/a_b.html.md",
		"http://example.com:8080/a":               "example.com+http+8080/a.md",
		"https://example.com/index":               "example.com/index~.md",
		"https://example.com/About":               "example.com/about~.md",
		"https://example.com/search?q=tea&page=2": "example.com/search_q-tea-page-2~.md",
		"https://example.com/caf%C3%A9/%E8%8C%B6": "example.com/café/茶~.md",
		"https://example.com/notes.md/a":          "example.com/notes-md/a~.md",
		"https://example.com/.git/con.txt":        "example.com/git/_con.txt~.md",
		"https://example.com/..%2F..%2Fetc":       "example.com/etc~.md",
	} {
		assert.Equal(t, want, hash.ReplaceAllString(fileName(url), "~.md"), url)
	}
}

func TestNamesNeverCollideOrLeaveTheFolder(t *testing.T) {
	random := rand.New(rand.NewPCG(20, 2))
	origins := []string{"https://a", "http://a", "https://a:80", "https://a.", "https://[::1]", "https://nul.md", "https://a_80"}
	pieces := []string{
		"/", "/", "/", "a", "A", "%61", "index", ".md", ".MD", "-md", ".", "..", "%2e", "%2F", "%5C", "\\", "?", "_", "-", "~", "+", ":", "%00", "%20",
		"\u00e9", "e\u0301", "ß", "ss", "\u212A", "k", "%FF", "con", "NUL", "com1", "COM\u00b9", strings.Repeat("long", 30), strings.Repeat("茶", 50),
	}
	unsafe := regexp.MustCompile(`(?i)[\x00-\x20<>:"\\|?*]|(^|/)[.-]|\.(/|$)|(^|/)(con|nul|com[1¹])([./]|$)`)
	files := map[string]string{}
	folders := map[string]bool{}
	for range 10_000 {
		typed := origins[random.IntN(len(origins))] + "/"
		for range random.IntN(6) {
			typed += pieces[random.IntN(len(pieces))]
		}
		url, err := weburl.Parse(typed)
		require.NoError(t, err)
		name := fileName(url)
		require.True(t, fs.ValidPath(name) && !unsafe.MatchString(name) && len(name) < 240, "%s: %s", url, name)

		folded := norm.NFD.String(cases.Fold().String(name))
		if other, isTaken := files[folded]; isTaken {
			require.Equal(t, other, url, name)
		}
		files[folded] = url
		for folder := path.Dir(folded); folder != "."; folder = path.Dir(folder) {
			folders[folder] = true
		}
	}
	for folder := range folders {
		require.Empty(t, files[folder], folder)
	}
}
