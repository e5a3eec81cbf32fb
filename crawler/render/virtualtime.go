package render

import (
	"context"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/headlessexperimental"
	"github.com/chromedp/cdproto/page"

	"github.com/politely/politely/internal/rendering"
)

// A page lives in virtual time, which stands still while it waits for a response. So it gives the same result at any pace.
const (
	sliceMilliseconds = 1000
	// It gets the least number of slices, and more for as long as it still changes.
	minSlices, maxSlices = 5, 15
	// After this many tasks in a row, time moves on although the page is not idle.
	maxStarvation = 100
)

// A pulse is what the page script says of its page after a slice.
type pulse struct {
	Mutations  int  `json:"mutations"`
	HasWorker  bool `json:"hasWorker"`
	SetsCookie bool `json:"setsCookie"`
	NeedsFrame bool `json:"needsFrame"`
	IsWaiting  bool `json:"isWaiting"`
}

func (v *visit) settleAndRead(ctx context.Context) (*rendering.Result, error) {
	navigated, err := cdp.Call(ctx, v.tab.session(), page.Navigate, page.NavigateParams{URL: v.page.URL})
	if err != nil {
		return nil, err
	}
	if navigated.ErrorText != "" {
		return nil, fmt.Errorf("the browser did not open it: %s", navigated.ErrorText)
	}

	var last pulse
	for slice := 1; slice <= maxSlices; slice++ {
		loads := v.loads.Load()
		now, err := v.runSlice(ctx)
		if err != nil {
			return nil, err
		}
		isAtRest := now.Mutations == last.Mutations && loads == v.loads.Load()
		if slice >= minSlices && isAtRest {
			break
		}
		last = now
	}
	return v.read(ctx)
}

// runSlice then waits for what the page has asked of the browser's storage or compiler, with its clock all but stopped.
func (v *visit) runSlice(ctx context.Context) (pulse, error) {
	now, err := v.advance(ctx, sliceMilliseconds)
	for waits := 0; err == nil && now.IsWaiting && waits < maxWaits; waits++ {
		time.Sleep(waitTime)
		now, err = v.advance(ctx, 1)
	}
	if now.SetsCookie {
		v.tab.spoiled.Store(true)
	}
	if now.HasWorker {
		time.Sleep(workerTime)
	}
	return now, err
}

func (v *visit) advance(ctx context.Context, milliseconds float64) (now pulse, err error) {
	if err := v.grantTime(ctx, milliseconds); err != nil {
		return now, err
	}
	if err := v.evaluate(ctx, "__politely.pulse()", &now); err != nil || !now.NeedsFrame {
		return now, err
	}
	return now, v.drawFrame(ctx)
}

func (v *visit) grantTime(ctx context.Context, milliseconds float64) error {
	err := do(ctx, v.tab.session(), emulation.SetVirtualTimePolicy, emulation.SetVirtualTimePolicyParams{
		Policy:                            emulation.VirtualTimePolicyPauseIfNetworkFetchesPending,
		Budget:                            &milliseconds,
		MaxVirtualTimeTaskStarvationCount: maxStarvation,
	})
	if err != nil {
		return err
	}
	select {
	case <-v.sliceEnded:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// drawFrame lets observers of size fire. Only the shell can be told to.
func (v *visit) drawFrame(ctx context.Context) error {
	if !v.tab.browser.isShell {
		return nil
	}
	return do(ctx, v.tab.session(), headlessexperimental.BeginFrame, headlessexperimental.BeginFrameParams{NoDisplayUpdates: new(true)})
}

func (v *visit) endSlice() {
	select {
	case v.sliceEnded <- struct{}{}:
	default:
	}
}
