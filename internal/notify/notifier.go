package notify

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/storage"
)

const (
	// The terminal and the webhook each have their own record, so that a start
	// by hand, without the webhook, takes no news away from it.
	alertsRecord  = "alerts"
	failingRecord = "failing"
	sendingLock   = "sending"

	maxRetries = 3
	// The store may be the very thing that has failed.
	storeTimeout = 20 * time.Second
)

// A Notifier decides what is news about a site, and gets it to the webhook.
// An alert is stored first and removed once it is delivered, so none is lost.
type Notifier struct {
	Store   runstate.SiteRecords[storage.Site]
	Site    storage.Site
	Webhook Webhook        // unused without a URL
	AlertOn audit.Severity // the least severity of a new finding that is news
	Log     *slog.Logger
}

// Keep stores the webhook's alert, if the outcome is news to it.
func (n *Notifier) Keep(ctx context.Context, o *Outcome) error {
	if n.Webhook.URL == "" {
		return nil
	}
	err := updateRecord(ctx, n, alertsRecord, func(l *alertLog) { l.enter(o, n.AlertOn) })
	if err != nil {
		return fmt.Errorf("keep the alert: %w", err)
	}
	return nil
}

// SendBacklog tries once to deliver what earlier starts left, so that it need not wait for a long crawl.
func (n *Notifier) SendBacklog(ctx context.Context) {
	if err := n.send(ctx, 0); err != nil {
		n.Log.Debug("could not yet deliver an earlier alert", "cause", err)
	}
}

// Tell ends a start: it keeps the alert and delivers the backlog. It reports
// whether the outcome is news to someone who reads the terminal.
func (n *Notifier) Tell(ctx context.Context, o *Outcome) (isNews bool) {
	keepErr := n.Keep(ctx, o)
	if ctx.Err() == nil { // after Ctrl-C, the next start sends it
		if err := n.send(ctx, maxRetries); err != nil {
			n.Log.Error("could not deliver the webhook", "cause", err)
		}
	}
	if keepErr != nil {
		n.Log.Error("could not store the alert", "cause", keepErr)
		n.sendUnstored(ctx, o)
	}
	recovered := n.noteVerdict(ctx, o)
	return recovered || o.Failure != nil || o.newFindings(n.AlertOn) > 0
}

// noteVerdict remembers whether the site is failing, and reports that it has ceased to.
func (n *Notifier) noteVerdict(ctx context.Context, o *Outcome) (recovered bool) {
	if o.Failure == nil && !o.succeeded() {
		return false
	}
	err := updateRecord(ctx, n, failingRecord, func(failing *bool) {
		recovered = recovered || *failing && o.succeeded()
		*failing = o.Failure != nil
	})
	if err != nil && o.Failure == nil { // a failure has most likely shown this cause already
		n.Log.Warn("could not store how the crawl went", "cause", err)
	}
	return recovered
}

// sendUnstored tells of a failure even if the store is full or down.
func (n *Notifier) sendUnstored(ctx context.Context, o *Outcome) {
	if o.Failure == nil {
		return
	}
	if err := n.post(ctx, newAlert(Failure, o), maxRetries); err != nil {
		n.Log.Error("could not deliver the webhook", "cause", err)
	}
}

// send delivers the backlog. Processes take turns, or each would post the same alert.
func (n *Notifier) send(ctx context.Context, retries int) error {
	if n.Webhook.URL == "" {
		return nil
	}
	backlog, err := n.backlog(ctx)
	if err != nil || len(backlog) == 0 {
		return err
	}
	return n.Store.WithSiteLock(ctx, n.Site, sendingLock, func() error { return n.sendInOrder(ctx, retries) })
}

// sendInOrder stops at the first alert that fails, unless the receiver blames its
// body. Such an alert is given up only if a later one shows that the receiver works.
func (n *Notifier) sendInOrder(ctx context.Context, retries int) error {
	backlog, err := n.backlog(ctx)
	if err != nil {
		return err
	}
	var refusal error
	for _, alert := range backlog {
		err := n.post(ctx, alert, retries)
		if blamesBody(err) {
			refusal = err
			continue
		}
		if err != nil {
			return err
		}
		if refusal != nil {
			n.Log.Error("gave up an alert that the webhook refuses", "cause", refusal)
			refusal = nil
		}
		if err := updateRecord(ctx, n, alertsRecord, func(l *alertLog) { l.removeThrough(alert.ID) }); err != nil {
			return err
		}
	}
	return refusal
}

func (n *Notifier) post(ctx context.Context, alert Alert, retries int) error {
	body, err := encodeBody(alert, n.Site, n.Webhook.URL)
	if err != nil {
		return err
	}
	return n.Webhook.post(ctx, body, retries)
}

func (n *Notifier) backlog(ctx context.Context) ([]Alert, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	l, err := runstate.ReadJSON[alertLog](ctx, n.Store, n.Site, alertsRecord)
	return l.Backlog, err
}

// updateRecord goes on after Ctrl-C, since what has happened must still be recorded.
func updateRecord[Record alertLog | bool](ctx context.Context, n *Notifier, name string, update func(*Record)) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	return runstate.UpdateJSON(ctx, n.Store, n.Site, name, func(record *Record) error {
		update(record)
		return nil
	})
}
