package corpus

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// PageSets are the collections of real HTML: Debian's manuals, and the corpus's pages from the web.
var PageSets = []string{"manuals", "web"}

// Pages returns every Nth page of a set. It skips the test if there is no corpus, or the set is missing.
func Pages(tb testing.TB, set string, every int) (pages [][]byte) {
	tb.Helper()
	corpus := os.Getenv("POLITELY_CORPUS")
	if corpus == "" {
		tb.Skip("POLITELY_CORPUS does not name a folder with the public test files")
	}
	folders := []string{filepath.Join(corpus, "pages")}
	if set == "manuals" {
		folders = []string{"/usr/share/doc/python3.11/html/", "/usr/share/doc/postgresql-doc-15/html/", "/usr/share/doc/sqlite3/"}
	}
	var paths []string
	for _, folder := range folders {
		_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error { // a missing folder has no pages
			if filepath.Ext(path) == ".html" {
				paths = append(paths, path)
			}
			return nil
		})
	}
	if len(paths) == 0 {
		tb.Skipf("no pages are installed or unpacked in %v", folders)
	}
	for i := 0; i < len(paths); i += every {
		page, err := os.ReadFile(paths[i])
		require.NoError(tb, err)
		pages = append(pages, page)
	}
	return pages
}
