package diff

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/politely/politely/internal/indexing"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

// A move takes URLs from one origin to another. The zero move changes nothing.
type move struct{ from, to string }

func (m move) url(url string) string {
	if url == "" || weburl.Origin(url) != m.from {
		return url
	}
	return m.to + weburl.Target(url)
}

func (m move) back(url string) string { return move{from: m.to, to: m.from}.url(url) }

// page returns a copy in which the canonical and the redirect have moved.
func (m move) page(page storage.Page) storage.Page {
	page.Canonical = m.url(page.Canonical)
	page.RedirectTo = m.url(page.RedirectTo)
	if page.LastGood != nil {
		page.LastGood = new(m.page(*page.LastGood))
	}
	return page
}

// A movedRun shows a run at another origin, with its robots.txt files as they are judged.
type movedRun struct {
	storage.Reader
	move move
}

func (r movedRun) Run() storage.Run {
	run := r.Reader.Run()
	run.Site.URLs = slices.Clone(run.Site.URLs)
	for i, url := range run.Site.URLs {
		if weburl.AreTwins(url, r.move.from) {
			run.Site.URLs[i] = r.move.to + weburl.Target(url)
		}
	}
	run.Site.Source = ""
	run.Config.AuditRobots = nil
	return run
}

func (r movedRun) moved(record storage.Record, err error) (storage.Record, error) {
	record.URL = r.move.url(record.URL)
	record.Page = r.move.page(record.Page)
	return record, err
}

func (r movedRun) Records(ctx context.Context) iter.Seq2[storage.Record, error] {
	return changing(r.Reader.Records(ctx), r.moved)
}

func (r movedRun) RecordsOf(ctx context.Context, ids []queue.ID) iter.Seq2[*storage.Record, error] {
	return changing(r.Reader.RecordsOf(ctx, ids), func(record *storage.Record, err error) (*storage.Record, error) {
		if err == nil {
			*record, err = r.moved(*record, nil)
		}
		return record, err
	})
}

func (r movedRun) Record(ctx context.Context, id queue.ID) (storage.Record, error) {
	return r.moved(r.Reader.Record(ctx, id))
}

func (r movedRun) Find(ctx context.Context, url string) (storage.Record, error) {
	return r.findWith(ctx, r.Reader.Find, url)
}

func (r movedRun) FindSitemap(ctx context.Context, url string) (storage.Record, error) {
	return r.findWith(ctx, r.Reader.FindSitemap, url)
}

type finder func(ctx context.Context, url string) (storage.Record, error)

// findWith also finds a URL that the run itself knew at the new origin.
func (r movedRun) findWith(ctx context.Context, find finder, url string) (storage.Record, error) {
	record, err := find(ctx, r.move.back(url))
	if errors.Is(err, storage.ErrNotFound) {
		record, err = find(ctx, url)
	}
	return r.moved(record, err)
}

func (r movedRun) URL(ctx context.Context, id queue.ID) (string, error) {
	url, err := r.Reader.URL(ctx, id)
	return r.move.url(url), err
}

func (r movedRun) Hosts(ctx context.Context) iter.Seq2[storage.Host, error] {
	return changing(r.Reader.Hosts(ctx), func(host storage.Host, err error) (storage.Host, error) {
		for i := range host.Origins {
			host.Origins[i].Name = r.move.url(host.Origins[i].Name)
		}
		return host, err
	})
}

func (r movedRun) movedFile(file storage.RobotsFile, err error) (storage.RobotsFile, error) {
	file.Origin = r.move.url(file.Origin)
	file.URL = r.move.url(file.URL)
	return file, err
}

func (r movedRun) RobotsFile(ctx context.Context, origin string) (storage.RobotsFile, error) {
	return r.movedFile(indexing.RobotsFile(ctx, r.Reader, r.move.back(origin)))
}

func (r movedRun) RobotsFiles(ctx context.Context) iter.Seq2[storage.RobotsFile, error] {
	return changing(indexing.RobotsFiles(ctx, r.Reader), r.movedFile)
}

func changing[T any](items iter.Seq2[T, error], change func(T, error) (T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for item, err := range items {
			if !yield(change(item, err)) {
				return
			}
		}
	}
}
