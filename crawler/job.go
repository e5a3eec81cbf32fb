package crawler

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/politely/politely/internal/fetch"
	"github.com/politely/politely/internal/option"
	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/robots"
	"github.com/politely/politely/storage"
)

// A Job says what to crawl. It needs URLs or Folder, and nothing else.
type Job struct {
	// URLs are where the crawl starts. Each brings into scope its folder, on its
	// origin and on the origins that differ only in "www." or the scheme. A user
	// name and password in one are sent like Header.
	URLs []string
	// Folder is a built site on disk, to crawl in place of URLs. It is read as a static host would serve it.
	Folder string
	// As is the address that the site or folder has when it is live. Its pages are stored and
	// judged under that address, and no request goes there.
	As string
	// Include, if not empty, replaces the folders. Exclude is never requested.
	// Both hold patterns in robots.txt syntax.
	Include, Exclude []string
	// MaxDepth limits the clicks from a start URL; nil for no limit.
	MaxDepth *int
	// Name tells apart jobs that agree in the fields above, but must not resume
	// each other or be compared, as when they feed different indexes.
	Name string

	// MaxPages limits the pages requested, assets aside; 0 for no limit.
	MaxPages int
	// Filter, if not nil, says whether a URL in scope is wanted. It may be asked
	// more than once, and while a callback is running. It must not block.
	Filter func(url string) bool
	// Delay slows this job down, and no other. It has no effect unless it is longer than the crawler's.
	Delay time.Duration
	// Pace may let the start sites be asked as fast as their servers can easily bear.
	Pace Pace

	// RevisitEvery has each URL asked at least once in this many runs, and in between only for a reason, such as a new
	// lastmod. The others keep their last result, in which Carried is set. With 0 or 1, each run asks for every URL.
	RevisitEvery int

	// AuditRobots, unless nil, is the robots.txt that audits of the run judge by. The crawl obeys the served one.
	AuditRobots []byte

	// Header goes to the start origins and their twins only, never from https
	// down to http, and is never stored or logged.
	Header http.Header
	// AllowPrivateStart lets the hosts of URLs, and no others, have private addresses.
	AllowPrivateStart bool
	// SitemapsFirst reads a start URL's sitemaps before its pages, so that InSitemap
	// is right even while the run is under way. Callbacks for pages imply it.
	SitemapsFirst bool

	// Render runs pages in the browser of [Config.Renderer]. All that they load obeys robots.txt and the pace.
	Render RenderMode
	// RenderPost holds patterns, in robots.txt syntax, for the paths on its own origin to which a rendered page may POST.
	RenderPost []string

	// Extract holds extractors such as "price=css:.price", whose values are stored with each HTML page. After the name
	// comes css:SELECTOR, css:SELECTOR@ATTRIBUTE, xpath:EXPRESSION, regex:PATTERN or jsonld:Type.property.property.
	Extract []string
	// Checks are your own, for audits of the run.
	Checks []PageCheck

	NoAssets       bool // leave images, scripts and style sheets unchecked
	CheckExternal  bool // check links that lead out of scope, without crawling them
	FollowNofollow bool // follow nofollow links and pages on the start sites; robots.txt still rules
	KeepText       bool // store each page's main text with its record
	KeepBodies     bool // store each page's response, so that a 304 still delivers its body, and exports can read it
	Markdown       bool // give callbacks each page's main content as Markdown too
	KeepMarkdown   bool // store that Markdown with the record
	Full           bool // fetch every page in full, and mark none as unchanged
	Fresh          bool // abandon an interrupted run, and do not resume it
	AcceptChanges  bool // take a site that has changed all at once as it now is, and do not hold the run
}

// Options declares the job's fields to politely's own command line and service. Other programs have no use for it.
func (j *Job) Options() []option.Option {
	return []option.Option{
		{
			Name: "urls", Group: option.Scope, Help: "start URLs",
			Value: option.List(&j.URLs, "URL"), Request: option.Free(&j.URLs),
		},
		{
			Name: "as", Group: option.Scope, Help: "the address that this site or folder has when it is live; it is never asked",
			Value: option.Text(&j.As, "URL", ""), Request: option.Free(&j.As),
		},
		{
			Name: "include", Group: option.Scope,
			Help:  "crawl these paths instead of the start URL's folder; robots.txt syntax; repeatable",
			Value: option.Patterns(&j.Include), Request: option.Free(&j.Include),
		},
		{
			Name: "exclude", Group: option.Scope, Help: "never request these paths; repeatable",
			Value: option.Patterns(&j.Exclude), Request: option.MayAdd(&j.Exclude),
		},
		{
			Name: "max-pages", Group: option.Scope, Help: "stop after this many pages",
			Value: option.Limit(&j.MaxPages), Request: option.MayLower(&j.MaxPages),
		},
		{
			Name: "max-depth", Group: option.Scope, Help: "go this many clicks from a start URL",
			Value: option.OptionalLimit(&j.MaxDepth), Request: option.MayLowerOptional(&j.MaxDepth),
		},
		{
			Name: "no-assets", Group: option.Scope, Help: "leave images, scripts and style sheets unchecked",
			Value: option.Switch(&j.NoAssets), Request: option.MayTurnOn(&j.NoAssets),
		},
		{
			Name: "check-external", Group: option.Scope, Help: "check links to other sites, without crawling them",
			Value: option.Switch(&j.CheckExternal), Request: option.IfAllowed(&j.CheckExternal),
		},
		{
			Name: "follow-nofollow", Group: option.Scope, Help: "follow nofollow links on the start sites; robots.txt still rules",
			Value: option.Switch(&j.FollowNofollow), Request: option.IfAllowed(&j.FollowNofollow),
		},
		{
			Name: "render", Group: option.Scope, Help: "run pages in Chromium; auto picks those that need it",
			Value:   option.Choice(&j.Render, RenderNever, RenderAuto, RenderAlways),
			Request: option.UpTo(&j.Render, RenderNever, RenderAuto, RenderAlways),
		},
		{
			Name: "render-post", Group: option.Scope, Help: "let a rendered page POST to these paths of its origin; repeatable",
			Value: option.Patterns(&j.RenderPost), Request: option.MayPick(&j.RenderPost),
		},
		{
			Name: "pace", Group: option.Pace, Help: "auto finds the rate that a server of your own can easily bear",
			Value: option.Choice(&j.Pace, PaceFixed, PaceAuto), Request: option.UpTo(&j.Pace, PaceFixed, PaceAuto),
		},
		{
			Name: "extract", Group: option.Output, Help: "store what css:, xpath:, regex: or jsonld: finds in each page; repeatable",
			Value: option.List(&j.Extract, "NAME=KIND:EXPRESSION"), Request: option.MayAdd(&j.Extract),
		},
		{
			Name: "markdown", Group: option.Output, Help: "add each page's main content as Markdown to --stream",
			Value: option.Switch(&j.Markdown), Request: option.Free(&j.KeepMarkdown), // the service serves pages from the store
		},
		{
			Name: "fresh", Group: option.Runs, Help: "abandon an unfinished run and start anew",
			Value: option.Switch(&j.Fresh),
		},
		{
			Name: "revisit-every", Group: option.Runs, Help: "ask for each URL once in N runs, and in between only for a reason",
			Value: option.Count(&j.RevisitEvery, 1), Request: option.Free(&j.RevisitEvery),
		},
		{
			Name: "full", Group: option.Runs, Help: "ask for every URL, and send no conditional requests",
			Value: option.Switch(&j.Full), Request: option.Free(&j.Full),
		},
		{
			Name: "keep-bodies", Group: option.Runs, Help: "store each page's response, for export markdown, warc and pages --extract",
			Value: option.Switch(&j.KeepBodies), Request: option.IfAllowed(&j.KeepBodies),
		},
		{
			Name: "accept-changes", Group: option.Runs, Help: "take a site that has changed all at once as it now is",
			Value: option.Switch(&j.AcceptChanges), Request: option.Free(&j.AcceptChanges),
		},
	}
}

const maxAuditRobots = 1 << 20

func isBlank(pattern string) bool { return strings.TrimSpace(pattern) == "" }

func (j *Job) check() error {
	if err := fetch.CheckHeader(j.Header); err != nil {
		return &ConfigError{"Header", err}
	}
	if err := j.checkQueries(); err != nil {
		return err
	}
	return firstBroken([]requirement{
		{"URLs", len(j.URLs) == 0 && j.Folder == "", "no start URL given"},
		{"Folder", len(j.URLs) > 0 && j.Folder != "", "a folder is crawled alone, without start URLs"},
		{"AuditRobots", len(j.AuditRobots) > maxAuditRobots, "the file is larger than 1 MiB, and search engines read only half of that"},
		{"Include", slices.ContainsFunc(j.Include, isBlank), "a pattern is empty"},
		{"Exclude", slices.ContainsFunc(j.Exclude, isBlank), "a pattern is empty"},
		{"Render", !j.Render.isValid(), "must be never, auto or always"},
		{"RenderPost", slices.ContainsFunc(j.RenderPost, isBlank), "a pattern is empty"},
		{"MaxDepth", j.MaxDepth != nil && *j.MaxDepth < 0, negative},
		{"MaxPages", j.MaxPages < 0, negative},
		{"RevisitEvery", j.RevisitEvery < 0, negative},
		{"Delay", j.Delay < 0, negative},
		{"Pace", !j.Pace.isValid(), "must be fixed or auto"},
	})
}

// A start is a start URL in canonical form.
type start struct {
	url         string
	credentials *url.Userinfo
}

func (j *Job) starts() ([]start, error) {
	starts := make([]start, len(j.URLs))
	exclude := robots.NewPatterns(j.Exclude)
	for i, typed := range j.URLs {
		url, credentials, err := weburl.ParseTyped(typed)
		switch {
		case err != nil:
			return nil, &ConfigError{"URLs", fmt.Errorf("%.200q is %w", weburl.Redact(typed), err)}
		case len(url) > weburl.MaxLength:
			return nil, &ConfigError{"URLs", fmt.Errorf("%.60s... is longer than %d bytes", url, weburl.MaxLength)}
		case exclude.Match(url):
			return nil, &ConfigError{"Exclude", fmt.Errorf("it matches the start URL %s", url)}
		}
		starts[i] = start{url, credentials}
	}
	return starts, nil
}

func (j *Job) site(starts []start, source string) storage.Site {
	urls := make([]string, len(starts))
	for i, start := range starts {
		urls[i] = start.url
	}
	slices.Sort(urls)
	return storage.Site{
		URLs:     slices.Compact(urls),
		Include:  slices.Clone(j.Include),
		Exclude:  slices.Clone(j.Exclude),
		MaxDepth: j.MaxDepth,
		Name:     j.Name,
		Source:   source,
	}
}

// runConfig returns what is stored with the job's runs, for the frontier and for processes that join.
func (j *Job) runConfig(crawler *Config) runstate.Config {
	config := crawler.runConfig()
	config.OwnDelay = j.Delay
	j.Pace.applyTo(&config, crawler.PerHost)
	config.MaxPages = j.MaxPages
	config.CheckAssets = !j.NoAssets
	config.CheckExternal = j.CheckExternal
	config.FollowNofollow = j.FollowNofollow
	config.Full = j.Full
	if j.RevisitEvery > 1 {
		config.RevisitEvery = j.RevisitEvery
	}
	if j.Render.IsOn() {
		config.Render = string(j.Render)
	}
	config.RenderPost = j.RenderPost
	config.AcceptChanges = j.AcceptChanges
	config.KeepText = j.KeepText
	config.KeepBodies = j.KeepBodies
	config.Markdown = j.Markdown
	config.KeepMarkdown = j.KeepMarkdown
	config.Extract = j.Extract
	config.Checks = j.storedChecks()
	config.AllowPrivateStart = j.AllowPrivateStart
	config.AuditRobots = j.AuditRobots
	return config
}
