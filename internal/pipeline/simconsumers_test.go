package pipeline_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/compare"
	"github.com/politely/politely/internal/diff"
	"github.com/politely/politely/internal/notify"
	"github.com/politely/politely/internal/pipeline"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/storage"
)

func (s *simulation) drop(from index, url string) {
	path := s.path(url)
	wasAway := s.latelyTrue(func(t truth) bool { return !t.present[path] })
	assert.True(s, wasAway || from[path] == "", "%s is dropped, though it is live and linked", path)
	delete(from, path)
}

// subscribe has one consumer take the pages, as a reader of the stream does, and another the changes.
func (s *simulation) subscribe(crawl *crawler.Crawl, brokenPipeAt int) {
	before := maps.Clone(s.byStream)
	delivered := 0
	crawl.OnPage(func(_ context.Context, page *crawler.Page) error {
		path := s.path(page.URL)
		s.note("  page %s: %d, unchanged %t", path, page.Status, page.Unchanged)
		delivered++
		switch {
		case delivered == brokenPipeAt:
			s.byStream = before // the rest was still in the pipe
			return pipeline.ConsumerError{Err: errors.New("broken pipe")}
		case page.Indexable() && page.Unchanged:
			assert.Contains(s, s.byStream, path, "it is marked as unchanged")
		case page.Indexable():
			s.byStream[path] = page.Text
		case page.Conclusive():
			s.drop(s.byStream, page.URL)
		default:
			delete(s.byStream, path) // rash, but the page must come back
		}
		return nil
	})
	crawl.OnSkip(func(_ context.Context, skip crawler.Skip) error {
		if skip.Outcome == storage.Disallowed || skip.Reason == storage.ReasonUnlinked {
			s.drop(s.byStream, skip.URL)
		}
		return nil
	})
	crawl.OnChange(func(_ context.Context, change crawler.Change) error {
		s.apply(s.byCallback, diff.Kind(change.Kind), change.URL)
		return nil
	})
}

// apply has a consumer of changes fetch the page's text for itself.
func (s *simulation) apply(to index, kind diff.Kind, url string) {
	if kind == diff.Gone {
		s.drop(to, url)
	} else {
		to[s.path(url)] = "fetched"
	}
}

// applyDiff does what "politely diff" does.
func (s *simulation) applyDiff() {
	s.diffHasNews = false
	ctx := s.Context()
	runs, err := s.store.Runs(ctx)
	require.NoError(s, err)
	comparer := compare.Comparer{Store: s.store, Settings: simSettings(), Lacking: func(err error) error { return err }}
	err = pipeline.ReadRun(ctx, s.store, runs[len(runs)-1].ID, func(run storage.Reader) error {
		return comparer.With(ctx, run, func(c *compare.Comparison) error {
			return report.EachDifference(ctx, c, func(d diff.Difference) error { return s.applyDifference(run, &d) })
		})
	})
	require.NoError(s, err)
}

func (s *simulation) applyDifference(run storage.Reader, d *diff.Difference) error {
	path := s.path(d.URL)
	s.note("  diff: %s %s %s %s", d.Kind, path, d.Check, d.Reason)
	assert.NotEqual(s, storage.StateHeld, run.Run().State, "a held run tells a change")
	switch d.Kind {
	case diff.FindingNew, diff.FindingFixed:
		s.openFindings[d.Check+" "+path] = d.Kind == diff.FindingNew
		s.diffHasNews = s.diffHasNews || d.Kind == diff.FindingNew
	case diff.Gone:
		s.drop(s.byDiff, d.URL)
		delete(s.byStream, path)
	case diff.Added, diff.Changed:
		record, err := run.Find(s.Context(), d.URL)
		s.byDiff[path] = fmt.Sprint(record.Known().HTML.MainHash)
		return err
	default:
		assert.Equal(s, diff.RobotsChanged, d.Kind)
	}
	return nil
}

// leadsTo and hasFlaw are the two halves of a fault.
func (t truth) leadsTo(check, path string) bool {
	switch check {
	case "broken-link":
		return t.linkedTo[path]
	case "title-missing":
		return t.reached[path]
	default:
		return true
	}
}

func (t truth) hasFlaw(check, path string) bool {
	if check == "title-missing" {
		return t.untitled[path]
	}
	return t.missing[path]
}

func (t truth) hasFault(check, path string) bool {
	return t.leadsTo(check, path) && t.hasFlaw(check, path)
}

func (s *simulation) forgetCeasedFaults() {
	now := s.site.truth()
	maps.DeleteFunc(s.alerted, func(fault string, _ bool) bool {
		check, path, _ := strings.Cut(fault, " ")
		return !now.hasFault(check, path)
	})
}

func (s *simulation) checkAlerts() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, alert := range s.alerts {
		s.note("  alert: %s", alert.Event)
		switch alert.Event {
		case notify.Failure:
			s.failing = true
		case notify.Recovery:
			assert.True(s, s.failing, "a recovery without a failure")
			s.failing = false
		case notify.NewFindings:
			assert.NotEmpty(s, alert.Findings)
			s.failing = false
		}
		for _, finding := range alert.Findings {
			s.checkAlerted(finding.Check, s.path(finding.URL))
		}
	}
	s.alerts = nil
}

func (s *simulation) checkAlerted(check, path string) {
	fault := check + " " + path
	s.note("    %s", fault)
	// A resumed run can see a link on one night, and its target on the next.
	wasLinked := s.trueWhenLastAsked(func(t truth) bool { return t.leadsTo(check, path) })
	wasFlawed := s.latelyTrue(func(t truth) bool { return t.hasFlaw(check, path) })
	assert.True(s, wasLinked && wasFlawed, "%s is a false alarm", fault)
	assert.False(s, s.alerted[fault], "%s is alerted twice", fault)
	s.alerted[fault] = true
}

func (s *simulation) checkEveryLivePageIsHeld() {
	for path, isPresent := range s.site.truth().present {
		if isPresent {
			assert.Contains(s, s.byDiff, path)
		}
	}
}

func (s *simulation) checkAgainstAFreshCrawl() {
	texts, hashes := index{}, index{}
	crawl := s.newCrawl(nil, crawler.Job{URLs: []string{s.url}})
	for page, err := range crawl.Pages(s.Context()) {
		require.NoError(s, err)
		if page.Indexable() {
			texts[s.path(page.URL)] = page.Text
			hashes[s.path(page.URL)] = fmt.Sprint(page.HTML.MainHash)
		}
	}
	assert.Equal(s, hashes, s.byDiff, "by the diffs")
	if s.hasCallbacks {
		assert.Equal(s, texts, s.byStream, "by the stream")
		assert.ElementsMatch(s, slices.Collect(maps.Keys(texts)), slices.Collect(maps.Keys(s.byCallback)), "by OnChange")
	}
	now := s.site.truth()
	for page := range simPages {
		for _, check := range []string{"broken-link", "title-missing"} {
			fault := check + " " + pathOf(page)
			if now.hasFault(check, pathOf(page)) {
				assert.True(s, s.openFindings[fault], "%s was never told", fault)
			}
		}
	}
}
