package crawler

import (
	"cmp"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/politely/politely/internal/option"
	"github.com/politely/politely/internal/runstate"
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
	DefaultBackoff = time.Second
	DefaultKeep    = 14

	// DefaultAutoPerHost stands for PerHost where the pace is [PaceAuto]. Only probes reach it.
	DefaultAutoPerHost = 16
)

// KeepAll is the Keep of a [Config] that leaves the deletion of runs to the program.
const KeepAll = math.MaxInt

// maxWorkers bounds both Workers and PerHost.
const maxWorkers = 10_000

// Config describes a crawler. Every zero value is polite and safe, and nothing turns robots.txt off.
type Config struct {
	// UserAgent also gives the name that is looked for in robots.txt.
	UserAgent string

	// Delay is the least gap between requests to one host. A Crawl-delay can only raise it.
	// If it is nil, the gap is a second or the host's recent time to first byte, whichever is longer.
	Delay   *time.Duration
	PerHost int           // requests in flight to one host
	Workers int           // requests in flight for one crawl
	MaxRate float64       // requests per second overall; 0 for no limit
	Timeout time.Duration // for one whole request, body included
	MaxWait time.Duration // a host that asks for a longer wait is set aside
	Backoff time.Duration // the wait before the first retry; it doubles with each further one

	// AllowPrivate lifts the refusal of private, loopback and link-local addresses.
	AllowPrivate bool
	// RootCAs replaces the system's certificate authorities.
	RootCAs *x509.CertPool
	// Transport, if not nil, sends the requests that have passed every check. It
	// must send each once, and it sees to TLS and proxies itself.
	Transport http.RoundTripper

	// Renderer supplies the browser for jobs that render; see package crawler/render.
	Renderer Renderer

	// Store keeps the runs, so that a crawl can be resumed and the next one is
	// incremental. If it is nil, each run has a temporary one. All processes that
	// use one store share each host's pace.
	Store storage.Store
	Keep  int // finished runs kept for each site

	Logger *slog.Logger // nil for no log
}

// Options declares the config's fields to politely's own command line and service. Other programs have no use for it.
func (c *Config) Options() []option.Option {
	return []option.Option{
		{
			Name: "delay", Group: option.Pace, Help: "least gap between requests to one host",
			Value: option.OptionalDuration(&c.Delay, DefaultDelay),
		},
		{
			Name: "per-host", Group: option.Pace, Help: "requests in flight per host",
			Value: option.OptionalCount(&c.PerHost, DefaultPerHost),
		},
		{
			Name: "workers", Group: option.Pace, Help: "requests in flight overall",
			Value: option.Count(&c.Workers, DefaultWorkers),
		},
		{
			Name: "max-rate", Group: option.Pace, Help: "requests per second overall",
			Value: option.Rate(&c.MaxRate),
		},
		{
			Name: "timeout", Group: option.Pace, Help: "limit for one whole request",
			Value: option.Duration(&c.Timeout, DefaultTimeout, time.Millisecond),
		},
		{
			Name: "max-wait", Group: option.Pace, Help: "set a host aside if it asks for a longer wait",
			Value: option.Duration(&c.MaxWait, DefaultMaxWait, time.Millisecond),
		},
		{
			Name: "user-agent", Group: option.Network, Help: "also gives the name to look for in robots.txt",
			Value: option.Text(&c.UserAgent, "TEXT", DefaultUserAgent()),
		},
		{
			Name: "allow-private", Group: option.Network, Help: "reach private addresses on hosts that you did not name",
			Value: option.Switch(&c.AllowPrivate),
		},
		{
			Name: "keep", Group: option.Runs, Help: "finished runs kept per site",
			Value: option.Count(&c.Keep, DefaultKeep),
		},
	}
}

// A ConfigError names a field of [Config] or [Job] and what is wrong with it.
type ConfigError struct {
	Field string
	Err   error
}

func (e *ConfigError) Error() string { return e.Field + ": " + e.Err.Error() }

func (e *ConfigError) Unwrap() error { return e.Err }

// DefaultUserAgent returns "politely/" and the version.
func DefaultUserAgent() string { return "politely/" + Version() }

func (c *Config) applyDefaults() {
	c.Workers = cmp.Or(c.Workers, DefaultWorkers)
	c.Timeout = cmp.Or(c.Timeout, DefaultTimeout)
	c.MaxWait = cmp.Or(c.MaxWait, DefaultMaxWait)
	c.Backoff = cmp.Or(c.Backoff, DefaultBackoff)
	c.Keep = cmp.Or(c.Keep, DefaultKeep)
	c.UserAgent = cmp.Or(strings.TrimSpace(c.UserAgent), DefaultUserAgent())
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
}

const negative = "must not be negative"

// A requirement is one thing that can be wrong with a field.
type requirement struct {
	field   string
	broken  bool
	problem string
}

func firstBroken(requirements []requirement) error {
	for _, r := range requirements {
		if r.broken {
			return &ConfigError{r.field, errors.New(r.problem)}
		}
	}
	return nil
}

// isRate is false for NaN too.
func isRate(perSecond float64) bool {
	const minRate = 1e-6
	return perSecond >= minRate && !math.IsInf(perSecond, 1)
}

func (c *Config) check() error {
	outOfRange := fmt.Sprintf("must be between 1 and %d", maxWorkers)
	return firstBroken([]requirement{
		{"Delay", c.Delay != nil && *c.Delay < 0, negative},
		{"PerHost", c.PerHost < 0 || c.PerHost > maxWorkers, outOfRange},
		{"Workers", c.Workers < 0 || c.Workers > maxWorkers, outOfRange},
		{"MaxRate", c.MaxRate != 0 && !isRate(c.MaxRate), "must be a positive number"},
		{"Timeout", c.Timeout < 0, negative},
		{"MaxWait", c.MaxWait < 0, negative},
		{"Backoff", c.Backoff < 0, negative},
		{"Keep", c.Keep < 0, negative},
		{"RootCAs", c.RootCAs != nil && c.Transport != nil, "has no effect beside Transport; set it in that transport's TLS configuration"},
		{"UserAgent", !httpguts.ValidHeaderFieldValue(c.UserAgent), "has a control character"},
		{"UserAgent", robots.AgentName(c.UserAgent) == "", "must start with a name that robots.txt can refer to, as in AcmeBot/1.0"},
	})
}

// runConfig returns the crawler's part of what is stored with a run.
func (c *Config) runConfig() runstate.Config {
	return runstate.Config{
		UserAgent:          c.UserAgent,
		Delay:              *cmp.Or(c.Delay, new(DefaultDelay)),
		DelayFollowsServer: c.Delay == nil,
		PerHost:            cmp.Or(c.PerHost, DefaultPerHost),
		MaxRate:            c.MaxRate,
		MaxWait:            c.MaxWait,
		Timeout:            c.Timeout,
		AllowPrivate:       c.AllowPrivate,
	}
}
