package pipeline

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/politely/politely/storage"
)

func TestReportsKeepWithinTheirShareOfTheTime(t *testing.T) {
	const costPerURL = 200 * time.Microsecond
	for _, perSecond := range []int{1, 10, 100, 1000} {
		schedule := reportSchedule{started: time.Unix(0, 0)}
		reports := 0
		for second := 1; second <= 3600; second++ {
			now := time.Unix(int64(second), 0)
			counts := storage.Counts{Fetched: second * perSecond}
			if schedule.isDue(now, counts) {
				reports++
				schedule.record(now, 20*time.Millisecond+time.Duration(counts.Fetched)*costPerURL, counts)
			}
			if second >= 30 {
				assert.Positive(t, reports)
				assert.LessOrEqual(t, schedule.spent.Seconds(), 0.0501*float64(second), "at %d a second", perSecond)
			}
		}
		if perSecond <= 10 {
			assert.Greater(t, reports, 30, "a polite crawl's report stays fresh")
		}
	}
}

func TestAFastCrawlHasAnEarlyReportUnlessItIsAboutToEnd(t *testing.T) {
	schedule := reportSchedule{started: time.Unix(0, 0)}
	counts := storage.Counts{Fetched: 1000}
	counts.Queued = 1500
	assert.False(t, schedule.isDue(time.Unix(1, 0), counts))
	assert.True(t, schedule.isDue(time.Unix(5, 0), counts), "it has not ended after all")
	counts.Queued = 50_000
	assert.True(t, schedule.isDue(time.Unix(1, 0), counts))
}
