package server

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/option"
)

func TestTheOpenAPIDocumentHasEveryFieldOfARequest(t *testing.T) {
	document, err := openapi3.NewLoader().LoadFromFile("openapi.yaml")
	require.NoError(t, err)
	documented := slices.Collect(maps.Keys(document.Components.Schemas["CrawlRequest"].Value.Properties))

	var config Config
	var fields []string
	for _, o := range requestOptions(&config.Bounds, &config.Crawler) {
		if o.Request != nil {
			fields = append(fields, option.Key(o.Name))
		}
	}
	assert.ElementsMatch(t, fields, documented)
}

const fullRequest = `{"urls":["http://127.0.0.1/"],"include":["/a"],"exclude":["/b"],"name":"n","max_pages":9,"max_depth":2,` +
	`"delay":"2s","no_assets":true,"no_text":true,"check_external":true,"full":true}`

func storedRequest(t *testing.T, text string) *crawlRequest {
	request := newCrawlRequest()
	require.NoError(t, json.Unmarshal([]byte(text), request))
	return request
}

func TestARequestIsStoredAsItCame(t *testing.T) {
	for _, text := range []string{fullRequest, `{"urls":["http://127.0.0.1/"],"max_depth":0}`} {
		stored, err := json.Marshal(storedRequest(t, text))
		require.NoError(t, err)
		assert.Equal(t, text, string(stored))
	}
}

func TestAStoredRequestIsCutDownToTighterBounds(t *testing.T) {
	request := storedRequest(t, fullRequest)
	var config Config
	config.Bounds.Job = crawler.Job{CheckExternal: true}
	want := crawler.Job{
		URLs: []string{"http://127.0.0.1/"}, Include: []string{"/a"}, Exclude: []string{"/b"}, Name: "service/n",
		MaxPages: 9, MaxDepth: new(2), Delay: 2 * time.Second, NoAssets: true, CheckExternal: true, Full: true,
	}
	require.NoError(t, request.check(&config))
	assert.Equal(t, want, request.settings(&config).Job)

	config.Bounds.Job = crawler.Job{MaxPages: 5, MaxDepth: new(1), Exclude: []string{"/c"}}
	want.MaxPages = 5
	want.MaxDepth = new(1)
	want.Exclude = []string{"/b", "/c"}
	want.CheckExternal = false
	require.Error(t, request.check(&config))
	assert.Equal(t, want, request.settings(&config).Job)
}

func TestASilentRequestGetsTheBoundsAndNoExternalChecks(t *testing.T) {
	var config Config
	config.Bounds.Job = crawler.Job{MaxPages: 5, MaxDepth: new(1), NoAssets: true, CheckExternal: true}
	want := crawler.Job{Name: "service/", MaxPages: 5, MaxDepth: new(1), NoAssets: true, KeepText: true}
	assert.Equal(t, want, newCrawlRequest().settings(&config).Job)
}

func TestARequestRendersOnlyAsFarAsTheOperatorAllows(t *testing.T) {
	var config Config
	asking := func(fields string) *crawlRequest {
		return storedRequest(t, `{"urls":["http://127.0.0.1/"],`+fields+`}`)
	}
	require.ErrorContains(t, asking(`"render":"auto"`).check(&config), "--render auto")

	config.Bounds.Job = crawler.Job{Render: crawler.RenderAuto, RenderPost: []string{"/graphql"}}
	require.ErrorContains(t, asking(`"render":"always"`).check(&config), "--render always")
	require.ErrorContains(t, asking(`"render_post":["/"]`).check(&config), "--render-post")
	assert.False(t, asking(`"full":true`).settings(&config).Job.Render.IsOn())

	job := asking(`"render":"auto","render_post":["/graphql"]`).settings(&config).Job
	assert.Equal(t, crawler.RenderAuto, job.Render)
	assert.Equal(t, []string{"/graphql"}, job.RenderPost)
}

func TestAJobGetsTheAutomaticPaceOnlyIfItAsksAndTheOperatorAllows(t *testing.T) {
	var config Config
	asks := storedRequest(t, `{"urls":["http://127.0.0.1/"],"pace":"auto"}`)
	require.ErrorContains(t, asks.check(&config), "--pace auto")
	assert.NotEqual(t, crawler.PaceAuto, asks.settings(&config).Job.Pace)

	config.Bounds.Job.Pace = crawler.PaceAuto
	assert.Equal(t, crawler.PaceAuto, asks.settings(&config).Job.Pace)
	assert.NotEqual(t, crawler.PaceAuto, storedRequest(t, `{"urls":["http://127.0.0.1/"]}`).settings(&config).Job.Pace)
}
