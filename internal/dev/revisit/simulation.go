package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http/httptest"
	"os"
	"strings"
	"time"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/dev/blog"
	"github.com/politely/politely/storage"
)

type scenario struct {
	name    string
	sitemap blog.SitemapKind
	hasFeed bool
	churns  bool
}

// A simulation edits 1% of the posts each night.
type simulation struct {
	posts, nights, every int
	seed                 uint64
}

// An outcome gives requests as shares of the first night's.
type outcome struct {
	meanShare, worstShare float64
	changes, late         int
	longestDelay          int
}

func (o *outcome) toldAtOnce() float64 { return 1 - float64(o.late)/float64(o.changes) }

// A trial is one scenario under way.
type trial struct {
	scenario
	outcome
	site   *blog.Blog
	random *rand.Rand
	night  int
	// untold holds, by path, the nights of the changes that have yet to be told.
	untold     map[string][]int
	lastEdited []*blog.Post
}

func (s *simulation) run(ctx context.Context, scenario scenario) (outcome, error) {
	t := trial{scenario: scenario, site: blog.New(s.posts), random: rand.New(rand.NewPCG(s.seed, 0)), untold: map[string][]int{}}
	t.site.Sitemap = scenario.sitemap
	t.site.HasFeed = scenario.hasFeed
	server := httptest.NewServer(t.site)
	defer server.Close()
	folder, err := os.MkdirTemp("", "politely-revisit-")
	if err != nil {
		return outcome{}, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	crawl, err := t.newCrawl(server.URL, folder, s.every)
	if err != nil {
		return outcome{}, err
	}

	var full float64
	// After the last edit, the nights go on until all has been told.
	for ; t.night <= s.nights || len(t.untold) > 0; t.night++ {
		isCounted := 0 < t.night && t.night <= s.nights
		if isCounted {
			t.edit(s.posts / 100)
		}
		if _, err := crawl.Run(ctx); err != nil {
			return outcome{}, err
		}
		requests := float64(len(t.site.TakeLog()))
		switch {
		case t.night == 0:
			full = requests
		case isCounted:
			t.meanShare += requests / full / float64(s.nights)
			t.worstShare = max(t.worstShare, requests/full)
		case t.night > s.nights+s.every:
			return outcome{}, fmt.Errorf("%s: %d changed pages were never told", t.name, len(t.untold))
		}
	}
	return t.outcome, nil
}

func (t *trial) newCrawl(url, folder string, every int) (*crawler.Crawl, error) {
	c, err := crawler.New(crawler.Config{Delay: new(time.Duration), AllowPrivate: true, Store: storage.NewFolder(folder), Keep: 1})
	if err != nil {
		return nil, err
	}
	crawl, err := c.NewCrawl(crawler.Job{URLs: []string{url}, RevisitEvery: every})
	if err != nil {
		return nil, err
	}
	crawl.OnChange(func(_ context.Context, change crawler.Change) error {
		t.tell(strings.TrimPrefix(change.URL, url))
		return nil
	})
	return crawl, nil
}

func (t *trial) edit(count int) {
	var edited []*blog.Post
	if t.sitemap == blog.DatesOnly { // the last run was in the midst of a day
		edited = t.lastEdited[len(t.lastEdited)-len(t.lastEdited)/4:]
	}
	for _, post := range edited {
		t.site.Edit(post)
	}
	t.site.Now = t.site.Now.Add(24 * time.Hour)
	for len(edited) < count {
		edited = append(edited, t.anyPost())
		t.site.Edit(edited[len(edited)-1])
	}
	t.lastEdited = edited
	if t.churns {
		gone := t.anyPost()
		t.site.Delete(gone)
		edited = append(edited, gone, t.site.Publish())
	}
	for _, post := range edited {
		t.untold[post.Path] = append(t.untold[post.Path], t.night)
	}
}

func (t *trial) anyPost() *blog.Post {
	for {
		if post := t.site.Posts[t.random.IntN(len(t.site.Posts))]; !post.Deleted {
			return post
		}
	}
}

func (t *trial) tell(path string) {
	for _, night := range t.untold[path] {
		t.changes++
		if night < t.night {
			t.late++
			t.longestDelay = max(t.longestDelay, t.night-night)
		}
	}
	delete(t.untold, path)
}
