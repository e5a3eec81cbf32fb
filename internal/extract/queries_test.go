package extract_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/extract"
	"github.com/politely/politely/internal/pagequery"
	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/internal/scheduler"
)

// A DOM takes an allocation or more for each element, and nothing else in reading a page does.
func TestADOMIsBuiltOnceAndOnlyIfAnExpressionNeedsIt(t *testing.T) {
	const elements = 5000
	page := "<title>Big</title>" + strings.Repeat("<hr>", elements)
	pool := extract.NewPool()
	request := &scheduler.Request{Permit: permitFor(t, "http://a/"), Purpose: scheduler.ForPage}
	domsBuilt := func(config runstate.Config) int {
		queries, err := pagequery.NewSet(&config)
		require.NoError(t, err)
		read := func() { pool.Extract(request, htmlResponse(page), extract.Options{Queries: queries}) }
		return int(testing.AllocsPerRun(3, read)) / elements
	}
	assert.Zero(t, domsBuilt(runstate.Config{}))
	assert.Zero(t, domsBuilt(runstate.Config{Extract: []string{"a=regex:Big", "b=jsonld:Product.name"}}))
	assert.Zero(t, domsBuilt(runstate.Config{Checks: []runstate.PageCheck{{ID: "a", URL: "/shop/", Require: "css:b"}}}))

	once := domsBuilt(runstate.Config{Extract: []string{"a=css:b"}})
	assert.Positive(t, once)
	assert.Equal(t, once, domsBuilt(runstate.Config{
		Extract: []string{"a=css:b", "b=css:i", "c=xpath:/html/head/title"},
		Checks:  []runstate.PageCheck{{ID: "a", Require: "css:b"}},
	}))
}

func TestARunWithoutExpressionsSpendsNothingOnThem(t *testing.T) {
	queries, err := pagequery.NewSet(new(runstate.Config))
	require.NoError(t, err)
	response := htmlResponse("<title>Page</title>")
	assert.Zero(t, testing.AllocsPerRun(10, func() { queries.Evaluate("http://a/", response.Body, &response.Page.Response) }))
}
