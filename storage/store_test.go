package storage_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/testdb"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/postgres"
)

// The tests in this file use only the Store interface: they are its contract.

const home = "http://a/"

var site = storage.Site{URLs: []string{home}}

func TestTheContract(t *testing.T) {
	for kind, newStore := range map[string]func(*testing.T) storage.Store{
		"bbolt": func(t *testing.T) storage.Store { return storage.NewFolder(t.TempDir()) },
		"postgres": func(t *testing.T) storage.Store {
			store, err := postgres.New(testdb.New(t), postgres.Options{})
			require.NoError(t, err)
			t.Cleanup(store.Close)
			return store
		},
	} {
		for name, test := range map[string]func(*testing.T, storage.Store){
			"APageComesBackAsItWasStored":                aPageComesBackAsItWasStored,
			"ATaskStaysQueuedUntilItsResultIsCommitted":  aTaskStaysQueuedUntilItsResultIsCommitted,
			"AShorterRouteMovesATaskForward":             aShorterRouteMovesATaskForward,
			"AHigherRoleQueuesAURLAgain":                 aHigherRoleQueuesAURLAgain,
			"WaitingHosts":                               waitingHosts,
			"RandomHistoriesStayConsistent":              randomHistoriesStayConsistent,
			"OnlyAnInterruptedRunOfTheSameSiteIsResumed": onlyAnInterruptedRunOfTheSameSiteIsResumed,
			"WaitsAndRobotsFilesPassToTheNextRun":        waitsAndRobotsFilesPassToTheNextRun,
			"SurveyFindsTrueDepthAndInlinks":             surveyFindsTrueDepthAndInlinks,
			"ResultsComeInOrderAndARepeatComesAgain":     resultsComeInOrderAndARepeatComesAgain,
			"AnyBytesAndTheLongestURLCanBeStored":        anyBytesAndTheLongestURLCanBeStored,
			"ARunIsDeletedWithItsNote":                   aRunIsDeletedWithItsNote,
		} {
			t.Run(kind+"/"+name, func(t *testing.T) {
				store := newStore(t)
				t.Parallel()
				test(t, store)
			})
		}
	}
}

type fixture struct {
	*testing.T
	storage.Writer
}

func begin(t *testing.T, store storage.Store) fixture {
	t.Helper()
	run, err := store.Begin(t.Context(), site, false)
	require.NoError(t, err)
	t.Cleanup(func() { _ = run.Close() })
	_, err = run.Host(t.Context(), "a")
	require.NoError(t, err)
	return fixture{t, run}
}

func (f fixture) commit(batch storage.Batch) []string {
	f.Helper()
	grown, err := f.Commit(f.Context(), &batch)
	require.NoError(f, err)
	return grown
}

func (f fixture) end(state storage.State) {
	f.commit(storage.Batch{State: state})
	require.NoError(f, f.Close())
}

func wanted(role storage.Role, depth storage.Depth) storage.Offer {
	return storage.Offer{Claim: storage.Claim{Want: storage.Want{Role: role, Depth: depth}}, Host: "a"}
}

func (f fixture) offer(url string, offer storage.Offer) {
	f.commit(storage.Batch{Seeds: []storage.Seed{{URL: url, Offer: offer}}})
}

func (f fixture) tasks() []storage.Task {
	tasks, err := f.Tasks(f.Context(), "a", 1000)
	require.NoError(f, err)
	return tasks
}

func (f fixture) queue() (urls []string) {
	for _, task := range f.tasks() {
		urls = append(urls, task.URL)
	}
	return urls
}

func (f fixture) find(url string) storage.Record {
	record, err := f.Find(f.Context(), url)
	require.NoError(f, err)
	return record
}

func fetched(task storage.Task, links ...storage.Link) storage.Result {
	return storage.Result{
		Task: task, Serves: storage.RolePage, Page: storage.Page{Outcome: storage.Fetched, Status: 200},
		Links: links, Offers: slices.Repeat([]storage.Offer{wanted(storage.RolePage, task.Depth.Next())}, len(links)),
	}
}

func aPageComesBackAsItWasStored(t *testing.T, store storage.Store) {
	run := begin(t, store)
	run.offer(home, wanted(storage.RolePage, 0))
	result := fetched(run.tasks()[0],
		storage.Link{URL: "http://a/1", Kind: storage.LinkSitemap, Nofollow: true, Text: "é", Fragment: "x"},
		storage.Link{URL: home, Kind: storage.LinkImage, NoAlt: true})
	result.Page = storage.Page{
		Outcome: storage.Failed, Reason: storage.ReasonThrottled, Detail: "detail", RobotsLine: 7, Status: 429, ContentType: "text/html",
		RedirectTo: "http://b/", FetchedAt: time.UnixMilli(1e12).UTC(), FirstByte: time.Second, Size: 5 << 30, Truncated: true, NotModified: true,
		ETag: `"e"`, LastModified: "then", Canonical: home, Directives: []storage.Directive{{Agent: "bot", Value: "none", InHeader: true}},
		HeaderSignals: []string{"h"}, RobotsSignals: []string{"r", "s"},
		Extractor: 1, LastGood: &storage.Page{Outcome: storage.Fetched, Reason: storage.ReasonBadRedirect, Status: 302, ETag: "old"},
		HTML: &storage.HTML{
			Title: "t", Titles: 2, Description: "d", Heading: "h", Lang: "en", HasViewport: true, Words: 3,
			TextHash: 1<<64 - 1, Gist: 6, Scripts: 4, JSONLDError: "j", BadCanonical: "c", Anchors: storage.NewAnchors([]uint32{1, 1<<32 - 1}),
		},
		Sitemap: &storage.Sitemap{Format: "rss", Entries: 5, Problem: "p"},
	}
	run.commit(storage.Batch{Results: []storage.Result{result}})
	id := run.Writer.Run().ID
	run.end(storage.StateComplete)

	reader, err := store.Open(t.Context(), id)
	require.NoError(t, err)
	defer func() { require.NoError(t, reader.Close()) }()
	record, err := reader.Find(t.Context(), home)
	require.NoError(t, err)
	assert.Equal(t, result.Page, record.Page)
	links, err := storage.Links(t.Context(), reader, nil, record.ID)
	require.NoError(t, err)
	assert.Equal(t, result.Links, links)
	assert.Equal(t, []storage.ID{2, 1}, []storage.ID{links[0].To, links[1].To})
	_, err = reader.Find(t.Context(), "http://a/unknown")
	assert.ErrorIs(t, err, storage.ErrNotFound)
}

func aTaskStaysQueuedUntilItsResultIsCommitted(t *testing.T, store storage.Store) {
	run := begin(t, store)
	run.offer(home, wanted(storage.RolePage, 0))
	task := run.tasks()[0]
	require.NoError(t, run.Close())

	run = begin(t, store)
	assert.Equal(t, 2, run.Writer.Run().Starts)
	assert.True(t, run.Writer.Run().Crashed)
	assert.Equal(t, []storage.Task{task}, run.tasks())
	grown := run.commit(storage.Batch{Results: []storage.Result{fetched(task, storage.Link{URL: home}, storage.Link{URL: "http://a/1"})}})
	assert.Equal(t, []string{"a"}, grown)
	assert.Equal(t, []string{"http://a/1"}, run.queue())
}

func aShorterRouteMovesATaskForward(t *testing.T, store storage.Store) {
	run := begin(t, store)
	run.offer("http://a/listed", wanted(storage.RolePage, storage.NoDepth))
	run.offer("http://a/deep", wanted(storage.RolePage, 2))
	assert.Equal(t, []string{"http://a/deep", "http://a/listed"}, run.queue())
	run.offer("http://a/listed", wanted(storage.RolePage, 1))
	assert.Equal(t, []string{"http://a/listed", "http://a/deep"}, run.queue())
}

func aHigherRoleQueuesAURLAgain(t *testing.T, store storage.Store) {
	run := begin(t, store)
	run.offer(home, wanted(storage.RoleAsset, 1))
	asAsset := fetched(run.tasks()[0])
	asAsset.Serves = storage.RoleAsset
	run.offer(home, wanted(storage.RolePage, 3)) // while it is in flight
	run.commit(storage.Batch{Results: []storage.Result{asAsset}})
	require.Len(t, run.tasks(), 1)
	assert.Equal(t, storage.Want{Role: storage.RolePage, Depth: 3}, run.tasks()[0].Want)

	run.commit(storage.Batch{Results: []storage.Result{fetched(run.tasks()[0])}})
	run.offer(home, wanted(storage.RoleSitemap, 0))
	assert.Equal(t, storage.RoleSitemap, run.tasks()[0].Role)
	assert.Equal(t, storage.Counts{Fetched: 1, PagesRequested: 1, PagesOK: 1, URLs: 2}, run.Writer.Run().Counts)
}

func waitingHosts(t *testing.T, store storage.Store) {
	run := begin(t, store)
	for _, host := range []string{"a", "a.b", "ab", "c", "d"} {
		offer := wanted(storage.RolePage, 0)
		offer.Host = host
		run.offer("http://"+host+"/1", offer)
		run.offer("http://"+host+"/2", offer)
	}
	hosts, err := run.WaitingHosts(t.Context(), 2, func(host string) bool { return host == "a" })
	require.NoError(t, err)
	assert.Equal(t, []string{"a.b", "ab"}, hosts)
	assert.Len(t, run.tasks(), 2)
}

// Whatever the order of claims, results and restarts, the queue and the counts agree with the records.
func randomHistoriesStayConsistent(t *testing.T, store storage.Store) {
	random := rand.New(rand.NewPCG(1, 2))
	run := begin(t, store)
	claims := map[string]storage.Claim{}
	for step := range 60 {
		var batch storage.Batch
		for _, task := range run.tasks() {
			if random.IntN(3) == 0 {
				result := fetched(task)
				result.Serves = task.Role
				batch.Results = append(batch.Results, result)
			}
		}
		for range 30 {
			url, offer := fmt.Sprint(home, random.IntN(400)), wanted(storage.Role(1+random.IntN(3)), storage.Depth(random.IntN(5)))
			if random.IntN(3) == 0 {
				offer = storage.Offer{Claim: storage.Claim{Skip: storage.Reason(random.IntN(3)), InSitemap: random.IntN(2) == 0}}
			}
			batch.Seeds = append(batch.Seeds, storage.Seed{URL: url, Offer: offer})
			claims[url] = offer.Merge(claims[url]) // the other way round from the store
		}
		run.commit(batch)
		if step%20 == 0 {
			require.NoError(t, run.Close())
			run = begin(t, store)
		}
	}
	queued, rows, queuedRows := run.queue(), 0, 0
	for record, err := range run.Records(t.Context()) {
		require.NoError(t, err)
		require.Equal(t, claims[record.URL], record.Claim)
		if record.Reason == storage.ReasonNotReached {
			require.Contains(t, queued, record.URL)
		}
		if record.InScope() {
			rows++
			if slices.Contains(queued, record.URL) {
				queuedRows++
			}
		}
	}
	counts := run.Writer.Run().Counts
	assert.Equal(t, len(claims), counts.URLs)
	assert.Equal(t, queuedRows, counts.Queued)
	assert.Equal(t, rows, counts.Queued+counts.Fetched+counts.Skipped)
	assert.Len(t, slices.Compact(slices.Sorted(slices.Values(queued))), len(queued), "no URL is queued twice")
}

func onlyAnInterruptedRunOfTheSameSiteIsResumed(t *testing.T, store storage.Store) {
	start := func(site storage.Site, fresh bool, end storage.State) string {
		run, err := store.Begin(t.Context(), site, fresh)
		require.NoError(t, err)
		fixture{t, run}.end(end)
		return run.Run().ID
	}
	first := start(site, false, storage.StateInterrupted)
	assert.NotEqual(t, first, start(storage.Site{URLs: site.URLs, MaxDepth: new(0)}, false, storage.StateComplete))
	assert.Equal(t, first, start(site, false, storage.StatePartial))
	second := start(site, false, storage.StateInterrupted)
	assert.Greater(t, second, first)
	assert.Greater(t, start(site, true, storage.StateComplete), second)

	runs, err := store.Runs(t.Context())
	require.NoError(t, err)
	var states []storage.State
	for _, run := range runs {
		states = append(states, run.State)
	}
	assert.ElementsMatch(t, []storage.State{storage.StatePartial, storage.StateComplete, storage.StateFailed, storage.StateComplete}, states)
}

func TestSiteKeyIgnoresOrder(t *testing.T) {
	assert.Equal(t, storage.Site{URLs: []string{"a", "b"}}.Key(), storage.Site{URLs: []string{"b", "a", "a"}}.Key())
	assert.NotEqual(t, storage.Site{Include: []string{"a"}}.Key(), storage.Site{Exclude: []string{"a"}}.Key())
}

func waitsAndRobotsFilesPassToTheNextRun(t *testing.T, store storage.Store) {
	until := time.Now().Add(time.Hour).UTC()
	run := begin(t, store)
	run.commit(storage.Batch{
		Hosts:  []storage.Host{{Name: "a", Start: 1, NotBefore: until, Requests: 9}},
		Robots: []storage.RobotsFile{{Origin: "http://a", Start: 1, ETag: "v1", Text: []byte("\xff")}},
	})
	run.end(storage.StateComplete)

	run = begin(t, store)
	file, err := run.RobotsFile(t.Context(), "http://a")
	require.NoError(t, err)
	assert.Equal(t, storage.RobotsFile{Origin: "http://a", ETag: "v1", Text: []byte("\xff")}, file)
	run.end(storage.StateComplete)

	other, err := store.Begin(t.Context(), storage.Site{URLs: []string{"http://a/other/"}}, true)
	require.NoError(t, err)
	defer func() { require.NoError(t, other.Close()) }()
	host, err := other.Host(t.Context(), "a")
	require.NoError(t, err)
	assert.WithinRange(t, host.NotBefore, until, until.Add(time.Second))
	assert.Equal(t, storage.Host{Name: "a", NotBefore: host.NotBefore}, host)
}

func surveyFindsTrueDepthAndInlinks(t *testing.T, store storage.Store) {
	graph := map[string][]storage.Link{
		home:        {{URL: "long"}, {URL: "long"}, {URL: "moved"}, {URL: home}, {URL: "canonical", Kind: storage.LinkCanonical}},
		"long":      {{URL: "target"}, {URL: "logo", Kind: storage.LinkImage}},
		"moved":     {{URL: "target", Kind: storage.LinkRedirect}},
		"target":    {{URL: "leaf"}},
		"canonical": {{URL: "leaf"}, {URL: "island"}},
	}
	run := begin(t, store)
	run.offer(home, wanted(storage.RolePage, 0))
	for len(run.tasks()) > 0 {
		task := run.tasks()[0]
		run.commit(storage.Batch{Results: []storage.Result{fetched(task, graph[task.URL]...)}})
	}
	survey, err := storage.NewSurvey(t.Context(), run.Writer)
	require.NoError(t, err)
	const none = int(storage.NoDepth)
	for url, want := range map[string][2]int{
		home: {0, 0}, "long": {1, 1}, "moved": {1, 1}, "target": {1, 1}, "leaf": {2, 2}, "logo": {none, 1}, "canonical": {none, 0}, "island": {none, 1},
	} {
		id := run.find(url).ID
		assert.Equal(t, want, [2]int{int(survey.Depth(id)), survey.Inlinks(id)}, "depth and inlinks of %s", url)
	}
	assert.Equal(t, run.find("moved").ID, survey.Parent(run.find("target").ID))
}

func resultsComeInOrderAndARepeatComesAgain(t *testing.T, store storage.Store) {
	run := begin(t, store)
	run.offer(home, wanted(storage.RolePage, 0))
	first := run.tasks()[0]
	run.commit(storage.Batch{Results: []storage.Result{fetched(first, storage.Link{URL: "http://a/1"})}})
	run.commit(storage.Batch{Results: []storage.Result{fetched(run.tasks()[0])}})
	after := func(cursor storage.Cursor, limit int) (urls []string, next storage.Cursor) {
		records, next, err := run.Settled(t.Context(), cursor, limit)
		require.NoError(t, err)
		for _, record := range records {
			urls = append(urls, record.URL)
		}
		return urls, next
	}
	urls, cursor := after(0, 1)
	assert.Equal(t, []string{home}, urls)

	run.commit(storage.Batch{Results: []storage.Result{fetched(first)}})
	urls, cursor = after(cursor, 9)
	assert.Equal(t, []string{"http://a/1", home}, urls)
	urls, last := after(cursor, 9)
	assert.Empty(t, urls)
	assert.Equal(t, cursor, last)
}

func anyBytesAndTheLongestURLCanBeStored(t *testing.T, store storage.Store) {
	run, random := begin(t, store), rand.New(rand.NewPCG(3, 4))
	long := home
	for len(long) < 8000 {
		long += fmt.Sprint(random.Uint64())
	}
	run.offer(long, wanted(storage.RolePage, 0))
	result := fetched(run.tasks()[0], storage.Link{URL: home, Fragment: "\x00\xff"})
	result.Page.ETag, result.Page.HTML = "\xff", &storage.HTML{Title: "\x00", Text: "text"}
	run.commit(storage.Batch{Results: []storage.Result{result}, Hosts: []storage.Host{{Name: "a", SetAside: "\x00"}}})
	record := run.find(long)
	assert.Equal(t, result.Page, record.Page)
	links, err := storage.Links(t.Context(), run.Writer, nil, record.ID)
	require.NoError(t, err)
	assert.Equal(t, result.Links, links)
}

func aRunIsDeletedWithItsNote(t *testing.T, store storage.Store) {
	run := begin(t, store)
	run.offer(home, wanted(storage.RolePage, 0))
	run.end(storage.StateComplete)
	id, note := run.Writer.Run().ID, storage.AuditNote{Tally: storage.Tally{Errors: 2}, Key: "k", Findings: []uint64{1, 1 << 63}}
	require.NoError(t, store.SetAuditNote(t.Context(), id, note))
	stored, err := store.AuditNote(t.Context(), id)
	require.NoError(t, err)
	assert.Equal(t, note, stored)
	runs, err := store.Runs(t.Context())
	require.NoError(t, err)
	assert.Equal(t, &note.Tally, runs[0].Tally)

	require.NoError(t, store.Delete(t.Context(), id))
	_, err = store.Open(t.Context(), id)
	require.ErrorIs(t, err, storage.ErrNotFound)
	_, err = store.AuditNote(t.Context(), id)
	require.ErrorIs(t, err, storage.ErrNotFound)
}
