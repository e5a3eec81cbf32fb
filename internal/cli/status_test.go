package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/politely/politely/frontier"
	"github.com/politely/politely/storage"
)

func TestStatusGivesRateTimeLeftAndTheWait(t *testing.T) {
	var speed speedometer
	start := time.Now()
	speed.read(frontier.Progress{Counts: storage.Counts{Fetched: 100}}, start) // as after a resume
	now := start.Add(40 * time.Second)
	status := speed.read(frontier.Progress{
		Counts: storage.Counts{Fetched: 119, Failed: 1, Queued: 150, Disallowed: 3},
		Wait:   &frontier.Wait{Cause: "Crawl-delay", Until: now.Add(1500 * time.Millisecond)},
	}, now)
	assert.Equal(t, "120 done, 150 queued, 3 disallowed, 0.5/s, 5m left; Crawl-delay 2s", status.String())
}
