package frontier

import (
	"context"
	"errors"
	"time"

	"github.com/politely/politely/internal/login"
	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

const (
	// A crawl that renders has at most this many pages between their permits and their results.
	maxOpenPages = 16
	// Two processes may each have a page open that needs the other's host. After this long, the page does without.
	leasePatience = time.Minute
	// A browser waits meanwhile, so a subrequest gets fewer retries than a page.
	maxSubrequestRetries = 2
)

// A Renderer runs pages in a browser. It is called after the page's permit has ended, and without the frontier's lock.
type Renderer interface {
	// Render replaces a response's facts and links by those of the rendered page, if the page needs that.
	Render(context.Context, *scheduler.Request, *scheduler.Response, scheduler.Subrequester)
	// Revalidate reports whether all that an earlier rendering was made from is unchanged.
	Revalidate(ctx context.Context, url string, earlier *storage.Page, send scheduler.Subrequester) bool

	// The next two answer at once, from what this run has seen so far.

	// Outdated reports that a 304 could not revive the earlier page.
	Outdated(url string, earlier *storage.Page) bool
	// Loaded returns the response for a script or style sheet that a page has loaded, or nil.
	Loaded(url string) *scheduler.Response
}

func (f *Frontier) hasTooManyOpenPages() bool {
	return f.config.Renderer != nil && f.openPages >= maxOpenPages
}

// isRenderingOutdated reports that the earlier record is not worth a conditional request.
func (f *Frontier) isRenderingOutdated(earlier *storage.Record) bool {
	if f.config.Renderer == nil {
		return earlier.Known().Rendering != nil
	}
	return f.config.Renderer.Outdated(earlier.URL, earlier.Known())
}

// isRenderingConfirmed reports whether a 304 for the document speaks for the whole page.
func (f *Frontier) isRenderingConfirmed(earlier *storage.Record) bool {
	page := earlier.Known()
	return page.Rendering == nil || f.config.Renderer.Revalidate(f.waits, earlier.URL, page, f.subrequest)
}

// completeIfLoaded completes an asset that a rendered page has loaded, and that so needs no request of its own.
func (f *Frontier) completeIfLoaded(h *host, t *task, now time.Time) bool {
	if f.config.Renderer == nil || t.Role > queue.RoleAsset || t.requested {
		return false
	}
	response := f.config.Renderer.Loaded(t.URL)
	if response == nil {
		return false
	}
	if t.Role < queue.RoleAsset {
		response.Links = nil // another site's file is only checked
	}
	h.take(t)
	a := &attempt{task: t, host: h, response: *response}
	a.candidates = f.scope.candidates(&a.Task, &a.response.Page, a.response.Links)
	f.finish(a, now)
	return true
}

// subrequest is a [scheduler.Subrequester].
func (f *Frontier) subrequest(ctx context.Context, sub *scheduler.Subrequest) scheduler.Response {
	if reason := f.forbidsSubrequest(sub.URL); reason != storage.NoReason {
		return scheduler.Response{Page: *skipped(reason, "")}
	}
	host := weburl.Host(f.scope.mapping.Served(sub.URL))
	if err := f.holdForPage(ctx, host); err != nil {
		if ctx.Err() != nil {
			return scheduler.Response{}
		}
		return scheduler.Response{Page: *skipped(storage.ReasonNotReached, "another process has its host")}
	}
	defer journal{f}.Release(host)

	for failures := 0; ; failures++ {
		response := f.sendSubrequest(ctx, sub, failures)
		if !isWorthRepeating(sub, &response) || failures == maxSubrequestRetries {
			return response
		}
		select {
		case <-time.After(f.config.Backoff.After(failures)):
		case <-ctx.Done():
			return scheduler.Response{}
		}
	}
}

// isWorthRepeating is false after a time-out, as a page may wait for news on a request that is meant to hang.
func isWorthRepeating(sub *scheduler.Subrequest, response *scheduler.Response) bool {
	return response.WorthRetrying() && sub.Method != scheduler.MethodPost && response.Page.Reason != storage.ReasonTimeout
}

func (f *Frontier) forbidsSubrequest(url string) storage.Reason {
	switch {
	case len(url) > weburl.MaxLength:
		return storage.ReasonURLTooLong
	case f.scope.exclude.Match(url) || f.scope.mapping.Lacks(url):
		return storage.ReasonExcluded
	case f.signedIn(url) && login.IsActionURL(url):
		return storage.ReasonUnsafe
	default:
		return storage.NoReason
	}
}

func (f *Frontier) holdForPage(ctx context.Context, host string) error {
	if _, isShared := f.coordinator.(*clustered); isShared {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, leasePatience)
		defer cancel()
	}
	return journal{f}.Hold(ctx, host)
}

func (f *Frontier) sendSubrequest(ctx context.Context, sub *scheduler.Subrequest, failures int) scheduler.Response {
	log := journal{f}
	for stalled := log.Stalled(); stalled != nil; stalled = log.Stalled() {
		select {
		case <-stalled:
		case <-ctx.Done():
			return scheduler.Response{}
		}
	}
	served := f.scope.mapping.Served(sub.URL)
	permit, err := f.client.Acquire(ctx, sub.Method, served)
	if err != nil {
		return withoutPermit(err)
	}
	request := sub.Request(permit)
	request.As = sub.URL
	request.Memory = f.memory.NewClaim()
	defer request.Memory.Release() // the renderer has its own bound on what it keeps
	response := f.config.Fetch(ctx, request)
	toLive(f.scope.mapping, &response)
	request.Done(&response, failures)
	log.Answered(weburl.Host(served))
	return response
}

// withoutPermit returns a refusal as a response, and a cancelled response for any other error.
func withoutPermit(err error) scheduler.Response {
	if refusal, refused := errors.AsType[*scheduler.Refusal](err); refused {
		return scheduler.Response{Page: refusal.Page}
	}
	return scheduler.Response{}
}
