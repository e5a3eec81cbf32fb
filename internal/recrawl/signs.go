package recrawl

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/sitemap"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

const day = 24 * time.Hour

// ReadSigns notes in a result's candidates what it says of changes to their URLs.
func (s *Schedule) ReadSigns(result *storage.Result) {
	task := &result.Task
	switch {
	case task.Role == queue.RoleSitemap:
		s.readSitemap(result)
	case s.IsOn() && isStart(task.Candidate):
		markFeeds(result, storage.LinkFeed)
	case task.Due == queue.DueFeed:
		markFeeds(result, storage.LinkRedirect)
	}
}

func markFeeds(result *storage.Result, kind storage.LinkKind) {
	for i := range result.Candidates {
		if result.Links[i].Kind == kind && result.Candidates[i].InScope() {
			result.Candidates[i].Due = queue.DueFeed
		}
	}
}

// readSitemap stamps the entries even if this run asks for all, as the next one may not.
func (s *Schedule) readSitemap(result *storage.Result) {
	// The entries of a sitemap that has just failed are last run's. If it goes on failing, the site is one without.
	lastGood := result.Page.LastGood
	hasJustFailed := lastGood != nil && lastGood.FetchedAt.After(s.baselineStarted)
	var newest queue.Stamp
	var doubtful []*queue.Candidate
	for i := range result.Candidates {
		link, candidate := &result.Links[i], &result.Candidates[i]
		if link.Kind != storage.LinkListed || candidate.Role != queue.RolePage {
			continue
		}
		stamp, date := stampOf(link.Text)
		candidate.LastMod = stamp
		newest = max(newest, stamp)
		if s.mayCarry && (hasJustFailed || s.mayFollowLastCheck(date)) {
			doubtful = append(doubtful, candidate)
		}
	}
	for _, candidate := range doubtful {
		if hasJustFailed || !s.wasDayOver(candidate.LastMod, newest) {
			candidate.Due = queue.DueListing
		}
	}
}

// wasDayOver goes by the site's own calendar, which may be ahead of ours. If its
// sitemap has a later day, that day had all but surely begun a few minutes ago too.
func (s *Schedule) wasDayOver(stamp, newest queue.Stamp) bool {
	const shortWhile = 10 * time.Minute
	hasLaterDay := time.Duration(newest-stamp)*time.Second >= day
	return isWholeDay(stamp) && hasLaterDay && s.started.Sub(s.baselineStarted) < shortWhile
}

// stampOf returns a zero date for a lastmod that is no date. Such a one can still be seen to move.
func stampOf(lastMod string) (queue.Stamp, time.Time) {
	if lastMod == "" {
		return 0, time.Time{}
	}
	date, ok := sitemap.ParseLastMod(lastMod)
	if !ok || date.Unix() <= 0 || date.Unix() > math.MaxUint32 {
		const beforeTheWeb = 1 << 29
		return queue.Stamp(xxh3.HashString(lastMod)%beforeTheWeb | 1), time.Time{}
	}
	if isMidnight(date) { // a day, in whatever zone
		return queue.Stamp(time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, time.UTC).Unix()), date
	}
	return queue.Stamp(date.Unix()), date
}

func isMidnight(date time.Time) bool {
	hour, minute, second := date.Clock()
	return hour+minute+second == 0
}

func isWholeDay(stamp queue.Stamp) bool {
	return stamp != 0 && time.Duration(stamp)*time.Second%day == 0
}

// mayFollowLastCheck reports a lastmod whose change may have come after the baseline asked for the page,
// even if the baseline saw that same lastmod. A date stands for all of that day, which may have begun further east.
// Where it ends further west, a visit's MayChangeAgain makes up for that.
func (s *Schedule) mayFollowLastCheck(date time.Time) bool {
	const earliestZone = -14 * time.Hour
	from, until := date, date
	if isMidnight(date) {
		from, until = date.Add(earliestZone), date.Add(day)
	}
	return until.After(s.baselineStarted) && from.Before(time.Now())
}

// ReadFeed notes a feed's entries with its result, which [Schedule.Note] must have seen.
// It returns tasks that mark the known pages whose entries have come or moved.
func (s *Schedule) ReadFeed(plan *Plan, url string, page *storage.Page, entries []storage.Link) (moved []queue.Task) {
	var last string
	if visit := plan.earlier.Visit; visit != nil {
		last = visit.Feed
	}
	if !page.OK() || page.NotModified {
		page.Visit.Feed = last
		return nil
	}
	const hashSize, maxAnnounced = 8, 100
	known := map[uint64]bool{}
	for hash := range slices.Chunk([]byte(last), hashSize) {
		known[binary.LittleEndian.Uint64(hash)] = true
	}
	var hashes []byte
	for _, entry := range entries {
		hash := xxh3.HashString(entry.URL + " " + entry.Text)
		hashes = binary.LittleEndian.AppendUint64(hashes, hash)
		switch {
		case known[hash] || !s.mayCarry:
			continue
		case s.baseline.knowsPage(entry.URL):
			moved = append(moved, queue.Task{URL: entry.URL, Candidate: queue.Candidate{Due: queue.DueListing}})
		case weburl.Host(entry.URL) == weburl.Host(url) && len(page.Visit.Announced) < maxAnnounced:
			page.Visit.Announced = append(page.Visit.Announced, entry.URL)
		}
	}
	page.Visit.Feed = string(hashes)
	return moved
}

// knowsPage does not mark the page as asked, since this run may not come to it.
func (b *Baseline) knowsPage(url string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	record, err := b.run.Find(context.Background(), url)
	b.warnOnce(err)
	return record.Role == queue.RolePage
}
