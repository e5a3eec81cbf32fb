package crawler_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/dev/testsite"
)

func TestAPageHasItsValuesMarkdownAndOptOuts(t *testing.T) {
	trial := newTrial(t)
	site := trial.Site().Handle("/", testsite.HTML("<h1>Kettle</h1><p>It costs <b>19.90</b>.</p>", "X-Robots-Tag", "noai, nosnippet"))
	trial.job = crawler.Job{Extract: []string{"price=css:b", "sku=css:.sku"}, Markdown: true}
	var pages []*crawler.Page
	for page, err := range trial.newCrawl(site.URL).Pages(t.Context()) {
		require.NoError(t, err)
		pages = append(pages, page)
	}
	require.Len(t, pages, 1)
	assert.Equal(t, map[string][]string{"price": {"19.90"}, "sku": {}}, pages[0].Extracted)
	assert.Contains(t, pages[0].Markdown, "It costs **19.90**.")
	assert.Empty(t, pages[0].HTML.Markdown, "only KeepMarkdown stores it")
	assert.Equal(t, []string{"noai"}, pages[0].OptOuts)
}

func TestAResumedRunGivesEveryPageToANewExtractor(t *testing.T) {
	trial := newTrial(t)
	site := trial.Site().Page("/", "/a", "/b").Page("/a").Page("/b")
	trial.job.Extract = []string{"links=xpath:count(//a)"}
	crawl := trial.newCrawl(site.URL)
	crawl.OnPage(func(_ context.Context, page *crawler.Page) error {
		if page.URL == site.URL+"/b" {
			return errors.New("enough")
		}
		return nil
	})
	stopped, err := crawl.Run(t.Context())
	require.Error(t, err)

	trial.job.Extract = []string{"links=css:a@href"}
	resumed := trial.crawl(site.URL)
	assert.Equal(t, stopped.ID, resumed.ID)
	assert.Equal(t, []string{"/a", "/b"}, resumed.pages[site.URL+"/"].HTML.Extracted[0].Values)
	assert.Empty(t, resumed.pages[site.URL+"/a"].HTML.Extracted[0].Values)
}

func TestWorkersTakeTheRunsExtractorsAndChecks(t *testing.T) {
	team := newTeam(t)
	team.startHelper(crawler.Helper{})
	job := crawler.Job{
		URLs:    team.sites(4, 100),
		Extract: []string{"heading=css:title"},
		Checks:  []crawler.PageCheck{{ID: "linked", Require: "css:a"}},
	}
	summary, err := team.startCrawl(t.Context(), job)()
	require.NoError(t, err)
	run, err := team.config.Store.Open(t.Context(), summary.ID)
	require.NoError(t, err)
	defer func() { require.NoError(t, run.Close()) }()
	pages := 0
	for record, err := range run.Records(t.Context()) {
		require.NoError(t, err)
		if record.HTML != nil {
			pages++
			require.Len(t, record.HTML.Tested, 1)
			require.Equal(t, []string{record.HTML.Title}, record.HTML.Extracted[0].Values)
		}
	}
	assert.Equal(t, 400, pages)
}
