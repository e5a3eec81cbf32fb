//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/politely/politely/internal/dev/testsite"
)

// A limitedSite has so many workers, and a queue in front of them.
type limitedSite struct {
	pages   int
	work    time.Duration
	workers chan struct{}

	mu                     sync.Mutex
	first, last            time.Time
	requests               int
	inFlight, mostInFlight int
}

func (s *limitedSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	if s.requests == 0 {
		s.first = time.Now()
	}
	s.requests++
	s.inFlight++
	s.mostInFlight = max(s.mostInFlight, s.inFlight)
	s.mu.Unlock()

	s.workers <- struct{}{}
	time.Sleep(s.work)
	<-s.workers

	s.mu.Lock()
	s.inFlight--
	s.last = time.Now()
	s.mu.Unlock()
	testsite.Generated{Pages: s.pages, Links: 10, Words: 300}.ServeHTTP(w, r)
}

// pace shows what --pace auto makes of servers whose capacity is known.
func (b *bench) pace(ctx context.Context) error {
	header("Workers", "Each request", "Pages", "Requests a second", "Capacity used", "Most in flight", "Load average")
	for _, server := range []struct {
		workers int
		work    time.Duration
		pages   int
	}{
		{64, 20 * time.Millisecond, 1500},
		{64, 20 * time.Millisecond, 100},
		{4, 50 * time.Millisecond, 400},
		{1, 100 * time.Millisecond, 100},
		{1, 100 * time.Millisecond, 20},
	} {
		site := &limitedSite{pages: server.pages, work: server.work, workers: make(chan struct{}, server.workers)}
		if err := b.findPace(ctx, site); err != nil {
			return err
		}
	}
	if b.visit == "" {
		return nil
	}
	return b.visitorsWait(ctx)
}

func (b *bench) findPace(ctx context.Context, site *limitedSite) error {
	port, stop, err := listen(ctx, site)
	if err != nil {
		return err
	}
	defer stop()
	if _, err := b.measure(ctx, b.crawl("127.0.0.1:"+port, "--no-audit", "--pace", "auto")); err != nil {
		return err
	}
	site.mu.Lock()
	defer site.mu.Unlock()
	if site.requests < site.pages {
		return fmt.Errorf("%d requests for %d pages", site.requests, site.pages)
	}
	rate := float64(site.requests) / site.last.Sub(site.first).Seconds()
	used := rate * site.work.Seconds() / float64(cap(site.workers))
	row(strconv.Itoa(cap(site.workers)), site.work.String(), strconv.Itoa(site.pages),
		fmt.Sprintf("%.1f", rate), fmt.Sprintf("%.0f%%", 100*used), strconv.Itoa(site.mostInFlight), loadAverage())
	return nil
}

func loadAverage() string {
	text, _ := os.ReadFile("/proc/loadavg")
	lastMinute, _, _ := strings.Cut(string(text), " ")
	return lastMinute
}

// visitorsWait takes the paces in turn, round after round, so that all meet the same noise.
func (b *bench) visitorsWait(ctx context.Context) error {
	paces := []struct {
		name  string
		flags []string
		waits []time.Duration
	}{
		{name: "None"},
		{name: "Default pace", flags: []string{"--pace", "fixed"}},
		{name: "`--pace auto`", flags: []string{"--pace", "auto"}},
		{name: "`--delay 0s --per-host 16`", flags: []string{"--delay", "0s", "--per-host", "16"}},
	}
	for range b.rounds {
		for i := range paces {
			waits, err := b.visitDuringCrawl(ctx, paces[i].flags)
			if err != nil {
				return err
			}
			paces[i].waits = append(paces[i].waits, waits...)
		}
	}
	header("Crawl", "Visits", "Median wait", "90th percentile", "99th", "Load average")
	for _, pace := range paces {
		slices.Sort(pace.waits)
		percentile := func(n int) string { return pace.waits[len(pace.waits)*n/100].Round(time.Millisecond).String() }
		row(pace.name, strconv.Itoa(len(pace.waits)), percentile(50), percentile(90), percentile(99), loadAverage())
	}
	return nil
}

// visitDuringCrawl asks for the start page a few times a second, until the crawl ends. Without flags there is no crawl.
func (b *bench) visitDuringCrawl(ctx context.Context, flags []string) (waits []time.Duration, err error) {
	const (
		length    = 15 * time.Second
		pause     = 250 * time.Millisecond
		outOfTime = 3
	)
	ended := make(chan error, 1)
	if flags == nil {
		time.AfterFunc(length, func() { ended <- nil })
	} else {
		crawl := b.crawl(slices.Concat([]string{b.visit, "--no-audit", "--max-time", length.String()}, flags)...)
		go func() {
			_, err := b.measure(ctx, crawl, outOfTime)
			ended <- err
		}()
	}
	for {
		select {
		case err := <-ended:
			return waits, err
		case <-time.After(pause):
		}
		wait, err := timeVisit(ctx, b.visit)
		if err != nil {
			return nil, errors.Join(err, <-ended)
		}
		waits = append(waits, wait)
	}
}

func timeVisit(ctx context.Context, url string) (time.Duration, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return 0, err
	}
	began := time.Now()
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return 0, fmt.Errorf("%s answers %s", url, response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return time.Since(began), err
}
