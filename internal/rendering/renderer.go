package rendering

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/robots"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

const (
	minPatience, maxPatience = 5 * time.Second, 15 * time.Second
	maxHTMLSize              = 16 << 20 // as for a page that is served
)

// A Renderer renders the pages of one run. It is safe for concurrent use.
type Renderer struct {
	browser Browser
	config  runstate.Config
	agent   string
	mayPost robots.Patterns
	extract func(*scheduler.Request, *scheduler.Response)
	cache   *cache
	chooser *chooser // nil if every page is rendered
}

// New takes the function that reads a served page, to read the rendered one with.
func New(browser Browser, config runstate.Config, extract func(*scheduler.Request, *scheduler.Response)) *Renderer {
	r := &Renderer{
		browser: browser,
		config:  config,
		agent:   robots.AgentName(config.UserAgent),
		mayPost: robots.NewPatterns(config.RenderPost),
		extract: extract,
		cache:   newCache(maxCacheBytes),
	}
	if config.Render == runstate.RenderAuto {
		r.chooser = newChooser()
	}
	return r
}

// Render replaces a response by the rendered page's, if the page needs that, or by a cancelled one if ctx ends.
func (r *Renderer) Render(ctx context.Context, request *scheduler.Request, response *scheduler.Response, send scheduler.Subrequester) {
	source := response.Source
	response.Source = nil
	if response.Page.HTML == nil {
		return
	}
	choice := r.chooser.choose(request, response, source)
	if !choice.render {
		return
	}

	request.Memory.Release() // its holder must not wait for the network
	rendered := r.run(ctx, request, response, source, send)
	if ctx.Err() != nil || !request.Memory.Acquire(max(response.Page.Size, int64(len(rendered.html)))) {
		*response = scheduler.Response{}
		return
	}
	result := r.read(request, response, rendered)
	if r.chooser.keeps(choice, response, &result) {
		*response = result
	}
}

// An outcome is what came of running a page.
type outcome struct {
	facts    *facts.Rendering
	html     string
	redirect string // where the page sends its visitor, if anywhere
}

func (r *Renderer) run(
	ctx context.Context, request *scheduler.Request, served *scheduler.Response, source []byte, send scheduler.Subrequester,
) outcome {
	loader := newLoader(r, request, send)
	result, err := r.browser.Run(ctx, &Page{
		URL:       request.PageURL(),
		Document:  Reply{Status: http.StatusOK, Header: served.Header, Body: source},
		UserAgent: r.config.UserAgent,
		Patience:  min(max(r.config.Timeout, minPatience), maxPatience),
		Load:      loader.load,
	})
	if err != nil {
		loader.addGap("", err.Error())
		loader.facts.Failed = true
		return outcome{facts: loader.facts}
	}
	loader.finish(result)
	return outcome{facts: loader.facts, html: result.HTML, redirect: redirectOf(request.PageURL(), result)}
}

// redirectOf passes over a page that only tidies its own query or fragment.
func redirectOf(pageURL string, result *Result) string {
	target, err := weburl.Parse(result.Location)
	if err != nil || len(target) > weburl.MaxLength || weburl.Same(target, pageURL) {
		return ""
	}
	if !result.Navigated && weburl.Same(route(target), route(pageURL)) {
		return ""
	}
	return target
}

func route(url string) string {
	path := weburl.WithoutQuery(url)
	return strings.TrimSuffix(path, "/")
}

// read returns the response that the server would have given if it had built the page itself.
func (r *Renderer) read(request *scheduler.Request, served *scheduler.Response, rendered outcome) scheduler.Response {
	response := *served
	page := &response.Page
	page.Rendering = rendered.facts
	if rendered.facts.Failed {
		return response
	}

	header := http.Header(served.Header).Clone()
	header.Set("Content-Type", "text/html; charset=utf-8")
	response.Header = header
	dom := rendered.html[:min(len(rendered.html), maxHTMLSize)]
	response.Body = []byte(dom)
	if request.Keep {
		response.DOM = dom
	}
	page.Truncated = page.Truncated || len(rendered.html) > maxHTMLSize
	page.ContentType = "text/html"
	page.Canonical = ""
	page.LinkHeader = 0
	r.extract(request, &response)
	if page.HTML == nil {
		return response
	}

	// These are facts of the response, whatever the scripts do.
	response.Header = served.Header
	page.ContentType = served.Page.ContentType
	page.HTML.CharsetMissing = served.Page.HTML.CharsetMissing

	if rendered.redirect != "" && !slices.ContainsFunc(response.Links, isRefresh) {
		response.Links = append(response.Links, storage.Link{URL: rendered.redirect, Kind: storage.LinkRefresh})
	}
	page.Rendering.Differences = r.differences(&served.Page, page)
	return response
}

func isRefresh(link storage.Link) bool { return link.Kind == storage.LinkRefresh }

func (r *Renderer) differences(served, rendered *storage.Page) (differences []facts.Difference) {
	if served.HTML.Title != rendered.HTML.Title {
		differences = append(differences, facts.Difference{Field: "title", Served: served.HTML.Title, Rendered: rendered.HTML.Title})
	}
	if !weburl.Same(served.Canonical, rendered.Canonical) {
		differences = append(differences, facts.Difference{Field: "canonical", Served: served.Canonical, Rendered: rendered.Canonical})
	}
	before := strings.Join(served.Restrictions(r.agent), ", ")
	after := strings.Join(rendered.Restrictions(r.agent), ", ")
	if before != after {
		differences = append(differences, facts.Difference{Field: "robots", Served: before, Rendered: after})
	}
	return differences
}
