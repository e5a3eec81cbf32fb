//go:build linux

package main

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/politely/politely/internal/dev/testsite"
)

func (b *bench) scale(ctx context.Context) error {
	header("Pages", "CPU with audit, µs a page", "Peak RssAnon", "Disk, bytes a page", "Resume", "Second night: CPU", "Peak RssAnon", "`diff`: peak RssAnon")
	if err := b.crawlLarge(ctx, b.pages/10); err != nil {
		return err
	}
	return b.crawlLarge(ctx, b.pages)
}

// crawlLarge kills the crawl when nine tenths are done, and times how long the next start takes to make a request.
// By the second night a page has gone. So findings are missing, and the first run must be audited again to learn which.
func (b *bench) crawlLarge(ctx context.Context, pages int) error {
	var (
		site       = testsite.Generated{Pages: pages, Links: 99, Words: 300}
		served     atomic.Int64
		askedRules atomic.Pointer[time.Time]
		hasShrunk  atomic.Bool
	)
	untilKill, kill := context.WithCancel(ctx)
	defer kill()
	port, stop, err := listen(ctx, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/robots.txt" {
			askedRules.Store(new(time.Now()))
		} else if served.Add(1) == int64(pages*9/10) {
			kill()
		}
		if hasShrunk.Load() && r.URL.Path == site.Path(pages-1) {
			http.NotFound(w, r)
			return
		}
		site.ServeHTTP(w, r)
	}))
	if err != nil {
		return err
	}
	defer stop()
	const killed = -1
	crawl := b.crawl(flatOut("http://127.0.0.1:" + port)...)
	before, err := b.measure(untilKill, crawl, killed)
	if err != nil {
		return err
	}
	restarted := time.Now()
	after, err := b.measure(ctx, crawl)
	if err != nil {
		return err
	}
	files, _ := filepath.Glob(b.path("state", "*", "*.db"))
	if len(files) != 1 || served.Load() < int64(pages) {
		return fmt.Errorf("%d runs fetched %d of %d pages", len(files), served.Load(), pages)
	}
	file, err := os.Stat(files[0])
	if err != nil {
		return err
	}
	resume := askedRules.Load().Sub(restarted)
	hasShrunk.Store(true)
	second, err := b.measure(ctx, crawl)
	if err != nil {
		return err
	}
	diff, err := b.measure(ctx, []string{b.program, "diff", "--state", b.path("state")})
	if err != nil {
		return err
	}
	row(strconv.Itoa(pages), microsecondsPerPage(before.cpu+after.cpu, pages), fmt.Sprint(max(before.peakMB, after.peakMB), " MB"),
		strconv.Itoa(int(file.Size())/pages), fmt.Sprintf("%.2f s", resume.Seconds()),
		microsecondsPerPage(second.cpu, pages), fmt.Sprint(second.peakMB, " MB"), fmt.Sprint(diff.peakMB, " MB"))
	return nil
}
