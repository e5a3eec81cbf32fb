package diff_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/diff"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

const origin = "https://shop.test"

// pages holds a run's results by path.
type pages map[string]storage.Page

func storedRun(t *testing.T, results pages, files ...storage.RobotsFile) storage.Reader {
	t.Helper()
	run, err := storage.NewFolder(t.TempDir()).Begin(t.Context(), storage.Site{URLs: []string{origin + "/"}}, false)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, run.Close()) })
	queued := storage.Batch{Robots: files}
	var fetched storage.Batch
	for i, path := range slices.Sorted(maps.Keys(results)) {
		task := queue.Task{URL: origin + path, Candidate: queue.Candidate{Role: queue.RolePage}}
		queued.Enqueue = append(queued.Enqueue, task)
		task.ID = queue.ID(i + 1)
		fetched.Results = append(fetched.Results, storage.Result{Task: task, Serves: queue.RolePage, Page: results[path]})
	}
	for _, batch := range []*storage.Batch{&queued, &fetched} {
		_, err = run.Commit(t.Context(), batch)
		require.NoError(t, err)
	}
	return run
}

func robotsFile(text string) storage.RobotsFile {
	return storage.RobotsFile{Origin: origin, Status: 200, Text: []byte(text), RobotsCache: runstate.RobotsCache{Agent: "politely"}}
}

func html(edits ...func(*storage.Page)) storage.Page {
	page := answer(200)
	page.ContentType = "text/html"
	page.Size = 100
	page.HTML = &facts.HTML{Title: "Seeds", Words: 3, TextHash: 1}
	for _, edit := range edits {
		edit(&page)
	}
	return page
}

func answer(status int) storage.Page { return storage.Page{Outcome: storage.Fetched, Status: status} }

func redirect(status int) storage.Page {
	page := answer(status)
	page.RedirectTo = origin + "/new"
	return page
}

func file(size int64) storage.Page {
	page := answer(200)
	page.Size = size
	return page
}

func timeOut() storage.Page {
	return storage.Page{Outcome: storage.Failed, Reason: storage.ReasonTimeout}
}

// onceGood gives a result that proves nothing the record of an earlier night, as a crawl does.
func onceGood(page storage.Page) storage.Page {
	page.LastGood = new(html())
	return page
}

func says(agent, value string) func(*storage.Page) {
	return func(p *storage.Page) { p.Directives = []facts.Directive{{Agent: agent, Value: value}} }
}

func retitled(p *storage.Page)  { p.HTML.Title = "Bulbs" }
func rewritten(p *storage.Page) { p.HTML.TextHash = 2 }
func upgraded(p *storage.Page)  { p.ParserVersion++ }

// pageDifferences gives each as its kind, path, reason and fields.
func pageDifferences(t *testing.T, runs diff.Runs) string {
	t.Helper()
	var words []string
	require.NoError(t, runs.Pages(t.Context(), func(d diff.Difference) error {
		words = append(words, string(d.Kind), strings.TrimPrefix(d.URL, origin), d.Reason)
		for _, name := range slices.Sorted(maps.Keys(d.Fields)) {
			words = append(words, fmt.Sprintf("%s:%s>%s", name, d.Fields[name].Before, d.Fields[name].After))
		}
		return nil
	}))
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func TestWhatBecameOfAPage(t *testing.T) {
	for _, test := range []struct {
		name          string
		before, after storage.Page
		want          string
	}{
		{"the same", html(), html(), ""},
		{"only the markup changed", html(), html(func(p *storage.Page) { p.Size = 200 }), ""},
		{"a new title", html(), html(retitled), "changed / title:Seeds>Bulbs"},
		{"new text", html(), html(rewritten), "changed / text:3 words (0000000000000001)>3 words (0000000000000002)"},
		{"another release's hash", html(), html(rewritten, upgraded), ""},
		{"a new directive", html(), html(says("", "nofollow")), "changed / directives:>nofollow"},
		{"a new canonical", html(), html(func(p *storage.Page) { p.Canonical = "/x" }), "changed / canonical:>/x"},
		{"a file of another size", file(1), file(2), "changed / bytes:1>2"},
		{"a file of unknown size", file(1), file(0), ""},
		{"repaired", answer(404), html(), "added /"},
		{"missing", html(), answer(404), "gone / HTTP 404"},
		{"moved for good", html(), redirect(301), "gone / 301 redirect to " + origin + "/new"},
		{"disallowed", html(), storage.Page{Outcome: storage.Disallowed, RobotsLine: 2}, "gone / robots.txt rule on line 2"},
		{"noindex for all", html(), html(says("", "noindex")), "gone / noindex"},
		{"noindex for us", html(), html(says("politely", "noindex")), "gone / noindex"},
		{"noindex for another", html(), html(says("otherbot", "noindex")), "changed / directives:>otherbot: noindex"},
		{"a time-out is not gone", html(), onceGood(timeOut()), ""},
		{"nor is it without a last good record", html(), timeOut(), ""},
		{"a refusal is not gone", html(), onceGood(answer(403)), "changed / status:200>403"},
		{"a temporary redirect is not gone", html(), onceGood(redirect(302)), "changed / status:200>302"},
		{"back after a time-out", onceGood(timeOut()), html(), ""},
		{"changed during a time-out", onceGood(timeOut()), html(retitled), "changed / title:Seeds>Bulbs"},
	} {
		t.Run(test.name, func(t *testing.T) {
			runs := diff.Runs{From: storedRun(t, pages{"/": test.before}), To: storedRun(t, pages{"/": test.after}, robotsFile(""))}
			assert.Equal(t, test.want, pageDifferences(t, runs))
		})
	}
}

func TestAFirstRunAddsEveryPageThatWorks(t *testing.T) {
	run := storedRun(t, pages{"/": html(), "/broken": answer(404), "/hidden": html(says("", "noindex"))})
	assert.Equal(t, "added /", pageDifferences(t, diff.Runs{To: run}))
}

func TestAPageThatTheLastRunNeverAskedFor(t *testing.T) {
	for _, test := range []struct {
		name    string
		between []pages // newest first
		want    string
	}{
		{"is unknown", nil, ""},
		{"is gone if a run in between saw it go", []pages{{}, {"/a": answer(410)}}, "gone /a HTTP 410"},
		{"is not gone if it came back", []pages{{"/a": html()}, {"/a": answer(410)}}, ""},
		{"is not gone if it only timed out", []pages{{"/a": timeOut()}}, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			runs := diff.Runs{From: storedRun(t, pages{"/": html(), "/a": html()}), To: storedRun(t, pages{"/": html()})}
			for _, results := range test.between {
				runs.Between = append(runs.Between, storedRun(t, results))
			}
			assert.Equal(t, test.want, pageDifferences(t, runs))
		})
	}
}

func TestSameNeedsTwoWholeTexts(t *testing.T) {
	for name, test := range map[string]struct {
		after storage.Page
		want  bool
	}{
		"equal":           {html(), true},
		"retitled":        {html(retitled), false},
		"truncated":       {html(func(p *storage.Page) { p.Truncated = true }), false},
		"another release": {html(upgraded), true},
		"no HTML":         {file(100), false},
	} {
		assert.Equal(t, test.want, diff.Same(new(html()), &test.after), name)
	}
}

func TestEditsToRobotsTxt(t *testing.T) {
	const all = "User-agent: *\n"
	edit := func(removed, added string, blocked, opened []string) []diff.Difference {
		return []diff.Difference{{
			Kind: diff.RobotsChanged, URL: origin + "/robots.txt", Fields: map[string]diff.Field{"rules": {Before: removed, After: added}},
			Reason:  fmt.Sprintf("blocks %d and opens %d known URLs", len(blocked), len(opened)),
			Blocked: blocked, BlockedCount: len(blocked), Opened: opened, OpenedCount: len(opened),
		}}
	}
	a := []string{origin + "/a", origin + "/a/behind"} // only the earlier run knows the second
	b := []string{origin + "/b"}
	unreachable := storage.RobotsFile{Origin: origin, Status: 503, Problem: "HTTP 503"}
	for _, test := range []struct {
		name          string
		before, after storage.RobotsFile
		want          []diff.Difference
	}{
		{"comments and spaces", robotsFile(all + "Disallow: /b # Monday"), robotsFile(all + "Disallow:   /b # Tuesday"), nil},
		{"unreachable now", robotsFile(all + "Disallow: /b"), unreachable, nil},
		{"unreachable before", unreachable, robotsFile(all + "Disallow: /b"), nil},
		{"one rule for another", robotsFile(all + "Disallow: /b"), robotsFile(all + "Disallow: /a"), edit("Disallow: /b", "Disallow: /a", a, b)},
		{
			"only for the search engine", robotsFile(""), robotsFile("User-agent: Googlebot\nDisallow: /b"),
			edit("", "User-agent: Googlebot | Disallow: /b", b, nil),
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			runs := diff.Runs{
				From: storedRun(t, pages{"/a": html(), "/a/behind": html(), "/b": html()}, test.before),
				To:   storedRun(t, pages{"/a": html(), "/b": html()}, test.after),
			}
			var got []diff.Difference
			require.NoError(t, runs.Robots(t.Context(), "Googlebot", func(d diff.Difference) error {
				got = append(got, d)
				return nil
			}))
			assert.Equal(t, test.want, got)
		})
	}
}
