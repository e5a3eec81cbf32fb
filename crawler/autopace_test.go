package crawler_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/dev/testsite"
)

func TestOnlyTheStartSitesGetTheAutomaticPace(t *testing.T) {
	trial := newPacedTrial(t, 0, crawler.DefaultAutoPerHost)
	trial.config.Delay, trial.config.PerHost = nil, 0
	trial.job = crawler.Job{Pace: crawler.PaceAuto, CheckExternal: true}
	other := trial.Site().Page("/")
	own := trial.Site().Otherwise(testsite.Generated{Pages: 100, Links: 5}).Page("/start", "/", other.URL+"/")

	crawl := trial.newCrawl(own.URL + "/start")
	summary, err := crawl.Run(t.Context())
	require.NoError(t, err)
	assert.Equal(t, 101, summary.Counts.PagesOK)
	assert.Less(t, leastGap(own), time.Second)
	assert.GreaterOrEqual(t, leastGap(other), time.Second)
	assert.Len(t, other.Requests(), 2)
	assert.Positive(t, crawl.Progress().Pace.Rate)
}

func leastGap(site *testsite.Site) time.Duration {
	least, requests := time.Hour, site.Requests()
	for i := 1; i < len(requests); i++ {
		least = min(least, requests[i].Start.Sub(requests[i-1].End))
	}
	return least
}

func TestAChosenDelayAndPerHostBoundTheAutomaticPace(t *testing.T) {
	trial := newPacedTrial(t, 20*time.Millisecond, 1) // the web's log is held to both
	trial.job.Pace = crawler.PaceAuto
	site := trial.Site().Otherwise(testsite.Generated{Pages: 20, Links: 5})
	assert.Equal(t, 20, trial.crawl(site.URL).Counts.PagesOK)
}
