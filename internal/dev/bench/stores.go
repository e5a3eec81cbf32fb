//go:build linux

package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/politely/politely/internal/dev/testdb"
)

// storeCommands read a run that has a baseline.
var storeCommands = []string{"export links", "export pages", "export findings", "report", "diff"}

// compareReading gives ratios of CPU time, with the database's included.
func (b *bench) compareReading(ctx context.Context, cluster *testdb.Cluster) error {
	header(slices.Concat([]string{"CPU on PostgreSQL", "Unchanged night against the first", "Against bbolt: first night", "Unchanged night"},
		storeCommands)...)
	for _, site := range staticSites {
		origin, stop, err := b.serveSite(ctx, site, plain)
		if err != nil {
			return err
		}
		steps, err := b.stepsOnBothStores(ctx, cluster, origin+site.start)
		stop()
		if err != nil {
			return fmt.Errorf("%s: %w", site.name, err)
		}
		cells := []string{site.name, ratio(median(steps[1].postgres).cpu, median(steps[0].postgres).cpu)}
		for _, step := range steps {
			cells = append(cells, ratio(median(step.postgres).cpu, median(step.bbolt).cpu))
		}
		row(cells...)
	}
	return nil
}

// A storeStep is what one command took on each store, in each round.
type storeStep struct{ bbolt, postgres []usage }

// stepsOnBothStores returns the two nights, and then storeCommands.
func (b *bench) stepsOnBothStores(ctx context.Context, cluster *testdb.Cluster, start string) ([]storeStep, error) {
	steps := make([]storeStep, 2+len(storeCommands))
	for round := range b.rounds {
		// A pattern that matches nothing makes each round a new site.
		crawl := b.crawl(append(flatOut(start), "--exclude", fmt.Sprint("/no-such/", round))...)
		commands := [][]string{crawl, crawl}
		for _, command := range storeCommands {
			commands = append(commands, slices.Concat([]string{b.program}, strings.Fields(command), []string{"--state", b.path("state")}))
		}
		for i, command := range commands {
			onBolt, err := b.measure(ctx, command)
			if err != nil {
				return nil, err
			}
			onPostgres, err := b.measureWithDatabase(ctx, cluster, command)
			if err != nil {
				return nil, err
			}
			steps[i].bbolt = append(steps[i].bbolt, onBolt)
			steps[i].postgres = append(steps[i].postgres, onPostgres)
		}
	}
	return steps, nil
}

func (b *bench) measureWithDatabase(ctx context.Context, cluster *testdb.Cluster, command []string) (usage, error) {
	before := familyCPU(cluster.PID())
	used, err := b.measure(ctx, slices.Concat(command, []string{"--store", cluster.URL()}))
	time.Sleep(100 * time.Millisecond) // until its sessions have ended, and are counted
	used.cpu += familyCPU(cluster.PID()) - before
	return used, err
}
