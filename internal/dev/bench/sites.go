//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/politely/politely/internal/dev/testsite"
)

// A staticSite is written to disk for nginx to serve.
type staticSite struct {
	name  string
	start string // the path of its first page
	write func(root string) error
}

var (
	manuals     = staticSite{"Manuals", "/", writeManuals}
	realPages   = staticSite{"Real pages", "/pages/", writeRealPages}
	generated   = staticSite{"Generated", "/", writeGenerated}
	smallPages  = staticSite{"Small pages", "/", writeSmallPages}
	staticSites = []staticSite{manuals, realPages, generated}
)

// writePage writes a page and a gzipped copy, so that the server spends no time on compression.
func writePage(path string, page []byte, zipper *gzip.Writer) error {
	var zipped bytes.Buffer
	zipper.Reset(&zipped)
	_, err := zipper.Write(page)
	return errors.Join(err, zipper.Close(), os.MkdirAll(filepath.Dir(path), 0o700),
		os.WriteFile(path, page, 0o600), os.WriteFile(path+".gz", zipped.Bytes(), 0o600))
}

func writeManuals(root string) error {
	zipper := gzip.NewWriter(nil)
	home := "<!doctype html><title>Manuals</title>"
	for _, manual := range []string{"python3.11/html", "postgresql-doc-15/html", "sqlite3"} {
		source := os.DirFS(filepath.Join("/usr/share/doc", manual))
		home += fmt.Sprintf(`<a href="/%s/index.html">%[1]s</a>`, manual)
		err := fs.WalkDir(source, ".", func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".html") {
				return err
			}
			page, err := fs.ReadFile(source, name)
			return errors.Join(err, writePage(filepath.Join(root, manual, name), page, zipper))
		})
		if err != nil {
			return fmt.Errorf("install python3.11-doc, postgresql-doc-15 and sqlite3-doc: %w", err)
		}
	}
	return writePage(filepath.Join(root, "index.html"), []byte(home), zipper)
}

// writeGenerated writes pages of about 30 KB with 100 links.
func writeGenerated(root string) error {
	return writePagesOf(testsite.Generated{Pages: 5000, Links: 99, Words: 4800}, root)
}

func writeSmallPages(root string) error {
	return writePagesOf(testsite.Generated{Pages: 5000, Links: 10, Words: 250}, root)
}

func writePagesOf(site testsite.Generated, root string) error {
	zipper := gzip.NewWriter(nil)
	for n := range site.Pages {
		name := site.Path(n)
		page := httptest.NewRecorder()
		site.ServeHTTP(page, httptest.NewRequestWithContext(context.Background(), http.MethodGet, name, nil))
		if n == 0 {
			name = "index.html"
		}
		if err := writePage(filepath.Join(root, name), page.Body.Bytes(), zipper); err != nil {
			return err
		}
	}
	return nil
}

// writeRealPages unpacks the corpus's pages into a folder, and adds an index that links to each.
// Nearly all of their own links lead out of that folder, so no crawler follows them.
func writeRealPages(root string) error {
	corpus := os.Getenv("POLITELY_CORPUS")
	if corpus == "" {
		return errors.New("POLITELY_CORPUS must name the folder of public test files; see docs/development.md")
	}
	if err := os.MkdirAll(root, 0o700); err != nil {
		return err
	}
	unpack := exec.CommandContext(context.Background(), "tar", "-C", root, "-xf", filepath.Join(corpus, "pages", "pages.tar.xz"))
	if output, err := unpack.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	paths, err := filepath.Glob(filepath.Join(root, "pages", "*.html"))
	if err != nil {
		return err
	}
	zipper := gzip.NewWriter(nil)
	index := []byte("<!doctype html><title>Pages</title>")
	for _, path := range paths {
		page, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if err := writePage(path, page, zipper); err != nil {
			return err
		}
		index = fmt.Appendf(index, `<a href="%s">%[1]s</a>`, filepath.Base(path))
	}
	return writePage(filepath.Join(root, "pages", "index.html"), index, zipper)
}
