package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector sets how far the heap may grow before the next collection, and
// runs again after that one. Go's fixed doubling suits neither end: a small
// crawl would collect every few pages, and a large one would double tables
// that hold no pointers, and so cost little to collect more often.
func paceCollector() {
	const (
		headroom     = 40 << 20
		leastPercent = 35
		mostPercent  = 400
		// A heap near this size is the tables of a large audit. It is collected more often still, to stay below it.
		ceiling      = 240 << 20
		largePercent = 10
	)
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := 100 * headroom / (live[0].Value.Uint64() + 1)
	percent = min(max(percent, leastPercent), mostPercent)
	belowCeiling := 100 * (ceiling - min(live[0].Value.Uint64(), ceiling)) / (live[0].Value.Uint64() + 1)
	percent = min(percent, max(belowCeiling, largePercent))
	debug.SetGCPercent(int(percent))
	limitMemory(live[0].Value.Uint64(), percent)
	// The next collection frees this object, which calls us again.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}

// limitMemory makes the runtime give back at once what a large heap has freed.
// Left alone it does so slowly, and the tables that a crawl outgrew would add
// to those of its audit. The limit follows the heap, so no run is too large for it.
func limitMemory(live, percent uint64) {
	const (
		leastLimit = 256 << 20
		// Stacks and the collector's own tables count toward the limit too.
		overhead = 32 << 20
	)
	if os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	nextCollection := live + live*percent/100
	debug.SetMemoryLimit(int64(max(nextCollection+overhead, leastLimit)))
}
