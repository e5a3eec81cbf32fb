//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/politely/politely/internal/dev/testsite"
)

// timedCommands are command lines, in which URL stands for a page of the site.
var timedCommands = []string{
	"--version", "export pages", "export links", "export findings", "report", "diff", "explain URL",
	"export pages --extract h1=css:h1", "export markdown --out markdown", "export warc --out site.warc.gz",
	"robots test robots.txt < paths.txt", "robots lint robots.txt", "sitemap list sitemap.xml", "sitemap write --out maps",
}

// commands times every command but crawl, on small inputs and on large ones.
func (b *bench) commands(ctx context.Context) error {
	cells := map[string][]string{}
	for _, scale := range []int{1, 100} {
		home, err := b.prepareInputs(ctx, scale)
		if err != nil {
			return err
		}
		for _, command := range timedCommands {
			line := "exec " + b.program + " " + strings.Replace(command, "URL", home+"/p/999", 1)
			var runs []usage
			for range b.rounds {
				_ = os.RemoveAll(b.path("markdown")) // so that each round is a first export
				const foundBlocked = 1
				used, err := b.measure(ctx, []string{"sh", "-c", "export POLITELY_STATE=state; " + line}, foundBlocked)
				if err != nil {
					return err
				}
				runs = append(runs, used)
			}
			cells[command] = append(cells[command], fmt.Sprintf("%.3f s", median(runs).wall.Seconds()))
		}
	}
	header("Command", "Small", "100 times that")
	for _, command := range timedCommands {
		row(slices.Concat([]string{"`" + command + "`"}, cells[command])...)
	}
	return nil
}

// prepareInputs makes, for each unit of scale, 1,000 pages, 10,000 paths, 100 rules and 500 KB of sitemap.
func (b *bench) prepareInputs(ctx context.Context, scale int) (home string, err error) {
	site := &testsite.Generated{Pages: 1000 * scale, Links: 99, Words: 300}
	port, stop, err := listen(ctx, site)
	if err != nil {
		return "", err
	}
	defer stop()
	home = "http://127.0.0.1:" + port
	crawl := b.crawl(append(flatOut(home), "--keep-bodies")...)
	for range 2 {
		if _, err := b.measure(ctx, crawl); err != nil {
			return "", err
		}
		site.Words++ // so that every page has changed
	}
	return home, b.writeInputFiles(scale)
}

func (b *bench) writeInputFiles(scale int) error {
	var paths []byte
	for n := range 10_000 * scale {
		paths = fmt.Appendf(paths, "/shelf%d/item-%d?sort=%d\n", n%9973, n, n%7)
	}
	rules := []byte("User-agent: *\n")
	for n := range 100 * scale {
		rules = fmt.Appendf(rules, "Disallow: /shelf%d/*sort=%d$\n", n, n%5)
	}
	sitemap := []byte("<urlset>")
	folder := strings.Repeat("words-", 150)
	for n := range 500 * scale {
		sitemap = fmt.Appendf(sitemap, "<url><loc>https://example.com/%s/%d</loc><lastmod>2026-01-02</lastmod></url>\n", folder, n)
	}
	sitemap = append(sitemap, "</urlset>"...)
	return errors.Join(
		os.WriteFile(b.path("robots.txt"), rules, 0o600),
		os.WriteFile(b.path("paths.txt"), paths, 0o600),
		os.WriteFile(b.path("sitemap.xml"), sitemap, 0o600),
	)
}
