package render

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/runtime"

	"github.com/politely/politely/internal/rendering"
)

// These are in real time.
const (
	watchInterval      = 100 * time.Millisecond
	workerTime         = 150 * time.Millisecond    // for each slice, as a worker's clock is not the page's
	waitTime, maxWaits = 20 * time.Millisecond, 30 // for each slice
	lastReadTime       = 5 * time.Second           // for the DOM of a page that was stopped
)

const (
	maxQueuedRequests = 5000
	maxExceptions     = 50
)

var (
	errCrashed  = errors.New("it crashed the browser, or ran out of memory")
	errBusy     = errors.New("it hung the browser")
	errFlooding = fmt.Errorf("it made more than %d requests at once", maxQueuedRequests)
)

// A visit is one page in a tab.
type visit struct {
	tab  *tab
	page *rendering.Page
	fail context.CancelCauseFunc

	requests   chan *fetch.EventRequestPaused
	sliceEnded chan struct{}
	loading    atomic.Bool  // the crawler is busy with one of its requests
	loads      atomic.Int64 // so far

	// Only serve uses these until it has returned.
	hasDocument bool
	navigation  string // where the page first tried to go

	mu         sync.Mutex // guards exceptions
	exceptions []*runtime.ExceptionDetails
}

func (b *browser) run(ctx context.Context, page *rendering.Page) (*rendering.Result, error) {
	b.tab.pages++
	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	defer context.AfterFunc(b.ctx, func() { fail(errCrashed) })()
	v := &visit{
		tab:        b.tab,
		page:       page,
		fail:       fail,
		requests:   make(chan *fetch.EventRequestPaused, maxQueuedRequests),
		sliceEnded: make(chan struct{}, 1),
	}
	b.visit.Store(v)
	defer b.visit.Store(nil)

	var helpers sync.WaitGroup
	helpers.Go(func() { v.serve(running) })
	helpers.Go(func() { v.watch(running) })
	result, err := v.settleAndRead(running)
	if err != nil {
		err = cmp.Or(context.Cause(running), err)
	}
	fail(nil)
	helpers.Wait()

	if errors.Is(err, errBusy) {
		result, err = v.stopAndRead(ctx)
	}
	if errors.Is(err, context.Canceled) && ctx.Err() == nil { // how chromedp reports a lost connection
		err = errCrashed
	}
	if err != nil {
		return nil, err
	}
	if v.navigation != "" {
		result.Location = v.navigation
		result.Navigated = true
	}
	result.Loaded = slices.DeleteFunc(result.Loaded, func(url string) bool { return !b.tab.kept[url] })
	result.Errors = v.errors()
	return result, nil
}

// watch ends a visit that takes too much time or memory.
func (v *visit) watch(ctx context.Context) {
	const ticksPerMemoryCheck = 3
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()
	var spent time.Duration
	for ticks := 1; ; ticks++ {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if !v.loading.Load() {
			spent += watchInterval
		}
		if spent > v.page.Patience {
			v.fail(errBusy)
		}
		if ticks%ticksPerMemoryCheck == 0 {
			v.checkMemory(ctx)
		}
	}
}

func (v *visit) checkMemory(ctx context.Context) {
	asking, cancel := context.WithTimeout(ctx, setUpTime)
	defer cancel()
	if v.tab.browser.memory(asking) > maxMemory {
		v.fail(errGreedy)
	}
	if asking.Err() != nil {
		v.fail(errBusy)
	}
}

func (v *visit) evaluate(ctx context.Context, expression string, result any) error {
	reply, err := cdp.Call(ctx, v.tab.session(), runtime.Evaluate, runtime.EvaluateParams{Expression: expression, ReturnByValue: new(true)})
	if err != nil {
		return err
	}
	if reply.ExceptionDetails != nil {
		return fmt.Errorf("its DOM could not be read: %s", describe(reply.ExceptionDetails))
	}
	return json.Unmarshal(reply.Result.Value, result)
}

func (v *visit) read(ctx context.Context) (*rendering.Result, error) {
	var result rendering.Result
	if err := v.evaluate(ctx, "__politely.read()", &result); err != nil {
		return nil, err
	}
	if !strings.HasPrefix(result.Location, "http") {
		return nil, errors.New("it replaced itself by a document that is not on the web")
	}
	return &result, nil
}

// stopAndRead takes what a page has built so far.
func (v *visit) stopAndRead(ctx context.Context) (*rendering.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, lastReadTime)
	defer cancel()
	if err := do(ctx, v.tab.session(), runtime.TerminateExecution, cdp.Empty{}); err != nil {
		return nil, errBusy
	}
	result, err := v.read(ctx)
	if err != nil {
		return nil, errBusy
	}
	result.Stopped = true
	return result, nil
}

func (v *visit) noteException(exception *runtime.ExceptionDetails) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(v.exceptions) < maxExceptions {
		v.exceptions = append(v.exceptions, exception)
	}
}

// revokeException is for a rejected promise that got its handler late.
func (v *visit) revokeException(id int64) {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.exceptions = slices.DeleteFunc(v.exceptions, func(e *runtime.ExceptionDetails) bool { return e.ExceptionID == id })
}

func (v *visit) errors() (messages []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, exception := range v.exceptions {
		messages = append(messages, describe(exception))
	}
	return messages
}

func describe(exception *runtime.ExceptionDetails) string {
	message := exception.Text
	if thrown := exception.Exception; thrown != nil {
		message = cmp.Or(thrown.Description, string(thrown.Value), message)
	}
	message, _, _ = strings.Cut(message, "\n") // the stack follows
	if exception.URL == "" {
		return message
	}
	return fmt.Sprintf("%.150s (%s:%d)", message, exception.URL, exception.LineNumber+1)
}
