package render

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/chromedp"

	"github.com/politely/politely/internal/rendering"
	"github.com/politely/politely/internal/weburl"
)

const (
	// A new tab costs more than two pages, so one is cleared and used this many times.
	pagesPerTab = 50
	// setUpTime limits the opening or clearing of a tab.
	setUpTime = 30 * time.Second
)

// The browser is kept from the network in three layers. The first is that every request
// is intercepted, and none continued. These switches stop what is no request.
var offlineSwitches = []string{
	// WebSockets, WebTransport, preconnects and speculation rules; the rule covers IP addresses too.
	"host-resolver-rules=MAP * ~NOTFOUND",
	"no-proxy-server",
	// WebRTC, for the shell and for the full browser.
	"force-webrtc-ip-handling-policy=disable_non_proxied_udp",
	"webrtc-ip-handling-policy=disable_non_proxied_udp",
}

var commonSwitches = []string{
	"headless", "no-first-run", "no-default-browser-check", "mute-audio", "hide-scrollbars", "password-store=basic", "use-mock-keychain",
	"disable-gpu", "disable-3d-apis", "disable-dev-shm-usage", "disable-extensions", "disable-sync", "disable-breakpad",
	"disable-background-networking", "disable-component-update", "disable-default-apps", "disable-ipc-flooding-protection",
	"disable-background-timer-throttling", "disable-renderer-backgrounding", "disable-backgrounding-occluded-windows",
	"block-new-web-contents", "disable-remote-fonts",
	"js-flags=--max-old-space-size=512",
	// The first four let a tab keep its process and frame from page to page. The rest would look around the local network.
	"disable-features=RenderDocument,BackForwardCache,ProactivelySwapBrowsingInstance,PaintHolding," +
		"MediaRouter,DialMediaRouteProvider,WebRtcHideLocalIpsWithMdns",
}

// With these, the shell draws a frame only when it is told to.
var shellSwitches = []string{"enable-begin-frame-control", "run-all-compositor-stages-before-draw"}

// errNoSandbox replaces Chromium's own advice, which is a switch that a user of ours cannot give.
var errNoSandbox = errors.New("its sandbox needs user namespaces, which this system forbids; " +
	"in a container, use a seccomp profile that allows clone and unshare, or --security-opt seccomp=unconfined")

// A browser is one running Chromium, with one tab.
type browser struct {
	ctx     context.Context // ends with its process
	session *chromedp.Browser
	isShell bool
	profile *profile
	kill    func() // returns when the process has ended

	tab   *tab
	visit atomic.Pointer[visit] // nil between pages
}

func startBrowser(ctx context.Context, path string) (*browser, error) {
	profile, err := newProfile()
	if err != nil {
		return nil, fmt.Errorf("the browser's temporary folder: %w", err)
	}
	name := filepath.Base(path)
	b := &browser{profile: profile, isShell: strings.Contains(name, "headless") && strings.Contains(name, "shell")}

	allocator, freeAllocator := chromedp.NewExecAllocator(context.Background(), b.options(path)...)
	silent := func(string, ...any) {}
	running, stop := chromedp.NewContext(allocator, chromedp.WithLogf(silent), chromedp.WithErrorf(silent))
	b.ctx = running
	b.kill = sync.OnceFunc(func() {
		stop()
		freeAllocator()
	})
	defer context.AfterFunc(ctx, b.kill)()

	if err := b.connect(); err != nil {
		b.close()
		if strings.Contains(err.Error(), "No usable sandbox") {
			err = errNoSandbox
		}
		return nil, fmt.Errorf("could not start the browser %s: %.1000w", path, err)
	}
	return b, nil
}

func (b *browser) options(path string) []chromedp.ExecAllocatorOption {
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path),
		chromedp.UserDataDir(b.profile.data()),
		chromedp.Env(b.profile.environment()...),
		chromedp.ModifyCmdFunc(killAsGroup),
		chromedp.Flag("no-sandbox", os.Getuid() == 0), // Chromium does not start as root with it
	}
	add := func(switches []string) {
		for _, text := range switches {
			if name, value, hasValue := strings.Cut(text, "="); hasValue {
				options = append(options, chromedp.Flag(name, value))
			} else {
				options = append(options, chromedp.Flag(name, true))
			}
		}
	}
	add(offlineSwitches)
	add(commonSwitches)
	if b.isShell {
		add(shellSwitches)
	}
	return options
}

// connect intercepts on the browser's own session, which unlike a tab's also covers workers, frames and pop-ups.
func (b *browser) connect() error {
	if err := chromedp.ListenBrowser(b.ctx, b.onEvent); err != nil {
		return err
	}
	b.session = chromedp.FromContext(b.ctx).Browser
	ctx, cancel := context.WithTimeout(b.ctx, setUpTime)
	defer cancel()
	_, err := cdp.Call(ctx, b.session, fetch.Enable, fetch.EnableParams{})
	return err
}

// onEvent must not block.
func (b *browser) onEvent(event any) {
	paused, isRequest := event.(*fetch.EventRequestPaused)
	if !isRequest {
		return
	}
	if v := b.visit.Load(); v != nil {
		v.enqueue(paused)
		return
	}
	go b.answer(b.ctx, paused.RequestID, nil, false)
}

// prepare leaves a tab that has nothing of earlier pages.
func (b *browser) prepare(ctx context.Context, page *rendering.Page) (err error) {
	ctx, cancel := context.WithTimeout(ctx, setUpTime)
	defer cancel()
	defer context.AfterFunc(ctx, b.kill)()

	origin := weburl.Origin(page.URL)
	if b.tab != nil && b.tab.suits(origin) {
		return b.tab.clear()
	}
	if b.tab != nil {
		if err := b.tab.close(); err != nil {
			return err
		}
	}
	b.tab, err = b.openTab(origin, page.UserAgent)
	return err
}

func (b *browser) close() {
	b.kill()
	b.profile.remove()
}
