package crawler

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"net/url"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/politely/politely/frontier"
	"github.com/politely/politely/internal/pagefacts"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/robots"
	"github.com/politely/politely/storage"
)

// What the zero values in a [Config] stand for.
const (
	DefaultDelay   = time.Second
	DefaultPerHost = 1
	DefaultWorkers = 64
	DefaultTimeout = 30 * time.Second
	DefaultMaxWait = 10 * time.Minute
)

// MaxWorkers is the most that Workers and PerHost may be.
const MaxWorkers = 10_000

// Config describes a crawl. Only URLs is required; every other zero
// value is polite and safe. Nothing turns robots.txt off.
type Config struct {
	// URLs are where the crawl starts. Each brings into scope its folder, on its
	// origin and on the origins that differ only in "www." or the scheme. A user
	// name and password in one are sent like Header.
	URLs []string
	// Include, if not empty, replaces the folders. Exclude is never requested.
	// Both hold patterns in robots.txt syntax.
	Include, Exclude []string
	// MaxDepth limits the clicks from a start URL; nil for no limit.
	MaxDepth *int
	// MaxPages limits the pages requested, assets aside; 0 for no limit.
	MaxPages int

	// Delay is the least gap between requests to one host. A Crawl-delay can only raise it.
	Delay   *time.Duration
	PerHost int           // requests in flight to one host
	Workers int           // requests in flight overall
	MaxRate float64       // requests per second overall; 0 for no limit
	Timeout time.Duration // for one whole request, body included
	MaxWait time.Duration // a host that asks for a longer wait is set aside

	// UserAgent also gives the name that is looked for in robots.txt.
	UserAgent string
	// Header goes to the start origins and their twins only, never from https
	// down to http, and is never stored or logged.
	Header http.Header

	NoAssets      bool // leave images, scripts and style sheets unchecked
	CheckExternal bool // check links that lead out of scope, without crawling them

	// Private, loopback and link-local addresses are refused, unless
	// AllowPrivate is set, or AllowPrivateStart is and the host is a start URL's.
	AllowPrivate, AllowPrivateStart bool
	// RootCAs replaces the system's certificate authorities.
	RootCAs *x509.CertPool

	// Store keeps the runs. If it is nil, a temporary one serves for one Run.
	Store storage.Store
	Full  bool // send no conditional requests
	Fresh bool // abandon an interrupted run, and do not resume it

	Logger *slog.Logger // nil for no log
}

// A ConfigError names a field of [Config] and what is wrong with it.
type ConfigError struct {
	Field string
	Err   error
}

func (e *ConfigError) Error() string { return e.Field + ": " + e.Err.Error() }

func (e *ConfigError) Unwrap() error { return e.Err }

// Version returns this module's version, or "dev" if the build does not record one.
func Version() string {
	const module = "github.com/politely/politely"
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(build.Deps, &build.Main) {
			if m.Path == module && strings.HasPrefix(m.Version, "v") {
				return m.Version[1:]
			}
		}
	}
	return "dev"
}

// DefaultUserAgent returns "politely/" and the version.
func DefaultUserAgent() string { return "politely/" + Version() }

func (c *Config) applyDefaults() {
	c.Delay = cmp.Or(c.Delay, new(DefaultDelay))
	c.PerHost = cmp.Or(c.PerHost, DefaultPerHost)
	c.Workers = cmp.Or(c.Workers, DefaultWorkers)
	c.Timeout = cmp.Or(c.Timeout, DefaultTimeout)
	c.MaxWait = cmp.Or(c.MaxWait, DefaultMaxWait)
	c.UserAgent = cmp.Or(strings.TrimSpace(c.UserAgent), DefaultUserAgent())
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
}

func (c *Config) check() error {
	const negative, minRate = "must not be negative", 1e-6
	outOfRange := fmt.Sprintf("must be between 1 and %d", MaxWorkers)
	blank := func(pattern string) bool { return strings.TrimSpace(pattern) == "" }
	for _, rule := range []struct {
		field   string
		broken  bool
		problem string
	}{
		{"URLs", len(c.URLs) == 0, "no start URL given"},
		{"Include", slices.ContainsFunc(c.Include, blank), "a pattern is empty"},
		{"Exclude", slices.ContainsFunc(c.Exclude, blank), "a pattern is empty"},
		{"MaxDepth", c.MaxDepth != nil && *c.MaxDepth < 0, negative},
		{"MaxPages", c.MaxPages < 0, negative},
		{"Delay", *c.Delay < 0, negative},
		{"PerHost", c.PerHost < 0 || c.PerHost > MaxWorkers, outOfRange},
		{"Workers", c.Workers < 0 || c.Workers > MaxWorkers, outOfRange},
		{"MaxRate", c.MaxRate != 0 && c.MaxRate < minRate || math.IsNaN(c.MaxRate) || math.IsInf(c.MaxRate, 0), "must be a positive number"},
		{"Timeout", c.Timeout < 0, negative},
		{"MaxWait", c.MaxWait < 0, negative},
		{"UserAgent", !httpguts.ValidHeaderFieldValue(c.UserAgent), "has a control character"},
		{"UserAgent", robots.AgentName(c.UserAgent) == "", "must start with a name that robots.txt can refer to, as in AcmeBot/1.0"},
	} {
		if rule.broken {
			return &ConfigError{rule.field, errors.New(rule.problem)}
		}
	}
	if err := checkHeader(c.Header); err != nil {
		return &ConfigError{"Header", err}
	}
	return nil
}

// A start is a start URL in canonical form.
type start struct {
	url         string
	credentials *url.Userinfo
}

func (c *Config) starts() ([]start, error) {
	starts := make([]start, len(c.URLs))
	exclude := robots.NewPatterns(c.Exclude)
	for i, typed := range c.URLs {
		url, credentials, err := weburl.ParseTyped(typed)
		switch {
		case err != nil:
			return nil, &ConfigError{"URLs", fmt.Errorf("%.200q is %w", weburl.Redact(typed), err)}
		case len(url) > frontier.MaxURLLength:
			return nil, &ConfigError{"URLs", fmt.Errorf("%.60s... is longer than %d bytes", url, frontier.MaxURLLength)}
		case exclude.Match(url):
			return nil, &ConfigError{"Exclude", fmt.Errorf("it matches the start URL %s", url)}
		}
		starts[i] = start{url, credentials}
	}
	return starts, nil
}

func (c *Config) site(starts []start) storage.Site {
	site := storage.Site{Include: slices.Clone(c.Include), Exclude: slices.Clone(c.Exclude), MaxDepth: c.MaxDepth}
	for _, start := range starts {
		site.URLs = append(site.URLs, start.url)
	}
	site.URLs = slices.Compact(slices.Sorted(slices.Values(site.URLs)))
	return site
}

func (c *Config) policy() frontier.Config {
	return frontier.Config{
		Agent: robots.AgentName(c.UserAgent), Delay: *c.Delay, PerHost: c.PerHost, MaxRate: c.MaxRate, MaxWait: c.MaxWait,
		MaxPages: c.MaxPages, CheckAssets: !c.NoAssets, CheckExternal: c.CheckExternal, Log: c.Logger,
		Full: c.Full, Extractor: pagefacts.Version,
	}
}
