package frontier

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/politely/politely/internal/linkgraph"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/storage"
)

// No request goes out, and no task is read, while this many pages wait for the consumer.
const maxUndelivered = 32

// A Delivery is the result for a page, fetched or not, before it is stored.
type Delivery struct {
	storage.Record
	Links []storage.Link

	// These are not stored.
	Header   map[string][]string
	Body     []byte
	Text     string
	Markdown string

	// Visits takes canonical URLs, to be treated as further links of the page.
	Visits []string
}

// An outbox holds the pages that wait for the consumer, oldest first.
type outbox struct {
	pages       []*undelivered
	changed     sync.Cond
	delivering  bool // the consumer has the first
	holdsRefill bool // a refill was put off because the outbox was full
}

type undelivered struct {
	finishedTask
	response *scheduler.Response
}

func (o *outbox) full() bool { return len(o.pages) >= maxUndelivered }

func (o *outbox) add(page *undelivered) {
	o.pages = append(o.pages, page)
	o.changed.Broadcast()
}

// Deliver hands each page to consume, one at a time, until the frontier stops or
// consume fails. A page is stored only after consume has returned nil; any other
// stays queued. It must be called exactly if the config says Consumed.
func (f *Frontier) Deliver(consume func(*Delivery) error) error {
	for page := f.nextDelivery(); page != nil; page = f.nextDelivery() {
		if err := f.deliver(page, consume); err != nil {
			return err
		}
	}
	return nil
}

// nextDelivery returns nil once the frontier has stopped.
func (f *Frontier) nextDelivery() *undelivered {
	f.mu.Lock()
	defer f.mu.Unlock()
	for len(f.outbox.pages) == 0 && !f.stopped {
		f.outbox.changed.Wait()
	}
	if f.stopped {
		return nil
	}
	f.outbox.delivering = true
	return f.outbox.pages[0]
}

func (f *Frontier) deliver(page *undelivered, consume func(*Delivery) error) error {
	accepted := false
	defer func() { f.endDelivery(page, accepted) }() // even if consume panics
	delivery := Delivery{
		Record:   storage.Record{ID: page.Task.ID, URL: page.Task.URL, Candidate: page.Task.Candidate, Page: page.Page},
		Links:    slices.Clone(page.Links),
		Header:   page.response.Header,
		Body:     page.response.Body,
		Text:     page.response.Text,
		Markdown: page.response.Markdown,
	}
	if err := consume(&delivery); err != nil {
		return err
	}
	visits := make([]storage.Link, len(delivery.Visits))
	for i, url := range delivery.Visits {
		visits[i] = storage.Link{URL: url, Kind: storage.LinkVisited}
	}
	page.Candidates = append(page.Candidates, f.scope.candidates(&page.Task, &page.Page, visits)...)
	page.Links = append(page.Links, visits...)
	accepted = true
	return nil
}

func (f *Frontier) endDelivery(page *undelivered, accepted bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	now, outbox := time.Now(), &f.outbox
	outbox.pages[0] = nil
	outbox.pages = outbox.pages[1:]
	outbox.delivering = false
	outbox.changed.Broadcast()
	if accepted {
		f.accept(&page.finishedTask, now)
	}
	if outbox.full() {
		return
	}
	f.unstall()
	if outbox.holdsRefill {
		outbox.holdsRefill = false
		f.commitSoon()
	}
	if len(outbox.pages) == 0 {
		f.commitIfStarved(page.host, now)
	}
}

// DeliverCarried hands a run's carried pages to consume. That must wait for the end of the run, as until then any may
// be asked for after all. Like a page after a 304, one has its body and text only if keeper is not nil.
func DeliverCarried(ctx context.Context, run storage.Reader, keeper Keeper, consume func(*Delivery) error) error {
	if run.Run().Counts.PagesCarried == 0 {
		return nil
	}
	for record, err := range run.Records(ctx) {
		if err != nil {
			return err
		}
		if record.Carried == 0 || record.Role != queue.RolePage {
			continue
		}
		response := scheduler.Response{Page: record.Page}
		if keeper != nil && record.OK() && record.Kept != nil {
			keeper.Reread(ctx, &scheduler.Request{As: record.URL, Purpose: scheduler.ForPage, Depth: record.Depth}, &response)
		}
		links, err := linkgraph.Links(ctx, run, nil, record.ID)
		if err != nil {
			return err
		}
		err = consume(&Delivery{
			Record: record, Links: links, Header: response.Header, Body: response.Body, Text: response.Text, Markdown: response.Markdown,
		})
		if err != nil {
			return err
		}
	}
	return nil
}
