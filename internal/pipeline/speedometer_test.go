package pipeline

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/politely/politely/storage"
)

func TestTheSpeedLeavesOutWhatEarlierStartsDid(t *testing.T) {
	var meter Speedometer
	assert.False(t, meter.Begin(storage.Counts{}, time.Unix(0, 0)), "the run is not open yet")
	counts := storage.Counts{Fetched: 1000}
	counts.URLs = 2000
	assert.True(t, meter.Begin(counts, time.Unix(1, 0)))
	assert.Zero(t, meter.Read(counts, time.Unix(2, 0), time.Minute).TimePerURL)
	counts.Fetched += 5
	want := Speed{Done: 1005, Covers: 10 * time.Second, Rate: 0.5, TimePerURL: 2 * time.Second}
	assert.Equal(t, want, meter.Read(counts, time.Unix(11, 0), time.Minute))
}
