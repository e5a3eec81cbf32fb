//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/politely/politely/internal/dev/testdb"
	"github.com/politely/politely/internal/dev/testsite"
)

// postgres uses a server of its own on this machine, with default settings and real fsyncs.
func (b *bench) postgres(ctx context.Context) (err error) {
	cluster, err := testdb.StartCluster()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	header("Site", "bbolt, pages/s", "PostgreSQL, pages/s", "Ratio", "Ratio with audit", "Database CPU, µs a page")
	for _, site := range staticSites {
		if err := b.compareStores(ctx, cluster, site); err != nil {
			return err
		}
	}
	if err := b.compareReading(ctx, cluster); err != nil {
		return err
	}
	return b.addProcesses(ctx, cluster.URL())
}

func (b *bench) compareStores(ctx context.Context, cluster *testdb.Cluster, site staticSite) error {
	origin, stop, err := b.serveSite(ctx, site, plain)
	if err != nil {
		return err
	}
	defer stop()
	var (
		ways     = [][]string{{"--no-audit"}, {"--no-audit", "--store", cluster.URL()}, {}, {"--store", cluster.URL()}}
		runs     = make([][]usage, len(ways))
		database []usage
		pages    int
	)
	for turn := range b.rounds * len(ways) {
		i := turn % len(ways)
		before := familyCPU(cluster.PID())
		// A pattern that matches nothing makes each crawl a site's first.
		args := slices.Concat(flatOut(origin+site.start), ways[i], []string{"--exclude", fmt.Sprint("/none/", turn)})
		used, err := b.measure(ctx, b.crawl(args...))
		served, _, errLog := b.takeServed()
		pages = max(pages, len(served))
		if err != nil || errLog != nil || len(served) != pages {
			return errors.Join(fmt.Errorf("%v fetched %d of %d pages", ways[i], len(served), pages), err, errLog)
		}
		runs[i] = append(runs[i], used)
		if i == 1 { // PostgreSQL without the audit
			time.Sleep(100 * time.Millisecond) // until its sessions have ended, and are counted
			database = append(database, usage{cpu: familyCPU(cluster.PID()) - before})
		}
	}
	rate := func(i int) string { return fmt.Sprintf("%.0f", float64(pages)/median(runs[i]).wall.Seconds()) }
	row(site.name, rate(0), rate(1), ratio(median(runs[0]).wall, median(runs[1]).wall), ratio(median(runs[2]).wall, median(runs[3]).wall),
		microsecondsPerPage(median(database).cpu, pages))
	return nil
}

// familyCPU adds up the time of a process and of its children, ended or not.
func familyCPU(pid int) (used time.Duration) {
	const (
		utimeField = 11 // counted from after the name; stime, cutime and cstime follow
		tick       = 10 * time.Millisecond
	)
	children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	for _, member := range append(strings.Fields(string(children)), strconv.Itoa(pid)) {
		stat, _ := os.ReadFile("/proc/" + member + "/stat")
		if _, fields, ok := strings.Cut(string(stat), ") "); ok {
			for _, field := range strings.Fields(fields)[utimeField:][:4] {
				ticks, _ := strconv.Atoi(field)
				used += time.Duration(ticks) * tick
			}
		}
	}
	return used
}

// addProcesses caps each process's workers against slow hosts, so that processes are what limits the rate.
func (b *bench) addProcesses(ctx context.Context, store string) error {
	const (
		hosts   = 120
		workers = "8"
		latency = 200 * time.Millisecond
		budget  = "15s"
	)
	var served atomic.Int64
	port, stop, err := listen(ctx, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(latency)
		served.Add(1)
		testsite.Generated{Pages: 1000, Links: 99, Words: 1000}.ServeHTTP(w, r)
	}))
	if err != nil {
		return err
	}
	defer stop()
	crawl := []string{"--store", store, "--fresh", "--no-audit", "--delay", "0", "--workers", workers, "--max-time", budget}
	for n := range hosts {
		crawl = append(crawl, fmt.Sprintf("127.0.0.%d:%s", n+1, port))
	}
	var requests []float64
	for _, helpers := range []int{0, 2} {
		var helping sync.WaitGroup
		untilDone, kill := context.WithCancel(ctx)
		for range helpers {
			helping.Go(func() {
				_, _ = b.measure(untilDone, []string{b.program, "worker", "--store", store, "--workers", workers})
			})
		}
		const outOfTime = 3
		served.Store(0)
		_, err := b.measure(ctx, b.crawl(crawl...), outOfTime)
		requests = append(requests, float64(served.Load()))
		kill()
		helping.Wait()
		if err != nil {
			return err
		}
	}
	header("Requests in "+budget+" to slow hosts: one process", "Three", "Ratio")
	row(fmt.Sprint(requests[0]), fmt.Sprint(requests[1]), fmt.Sprintf("%.2f", requests[1]/requests[0]))
	return nil
}
