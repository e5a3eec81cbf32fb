package crawler

import (
	"context"
	"errors"
	"os"

	"github.com/politely/politely/internal/rendering"
	"github.com/politely/politely/internal/runstate"
)

// A RenderMode says which pages are run in a browser.
type RenderMode string

// The modes. The zero value is RenderNever.
const (
	RenderNever  RenderMode = "never"
	RenderAuto   RenderMode = runstate.RenderAuto // those that scripts build
	RenderAlways RenderMode = "always"
)

// IsOn reports whether the mode needs a browser.
func (m RenderMode) IsOn() bool { return m == RenderAuto || m == RenderAlways }

func (m RenderMode) isValid() bool { return m == "" || m == RenderNever || m.IsOn() }

// A Renderer starts a browser for each run that renders. Package crawler/render has one.
type Renderer interface {
	// Start is for the crawler to call.
	Start(context.Context) (rendering.Browser, error)
}

var errNoRenderer = errors.New("needs a browser: set Config.Renderer to one from package crawler/render")

// startBrowser gives the policy a renderer if the run renders, and returns what ends that.
func (w *work) startBrowser(ctx context.Context, config runstate.Config, read responseReader) (stop func(), err error) {
	if config.Render == "" {
		return func() {}, nil
	}
	if w.crawler.config.Renderer == nil {
		return nil, errors.New("the run renders its pages, and this process has no browser")
	}
	browser, err := w.crawler.config.Renderer.Start(ctx)
	if err != nil {
		return nil, err
	}
	if os.Getuid() == 0 {
		w.policy.Log.Info("Chromium has no sandbox as root; render other people's sites as another user")
	}
	w.policy.Renderer = rendering.New(browser, config, read)
	return browser.Close, nil
}
