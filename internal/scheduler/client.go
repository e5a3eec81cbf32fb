package scheduler

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/politely/politely/internal/autopace"
	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

// A client without a journal keeps about this many idle hosts, for their rules.
const maxIdleHosts = 4096

// Config is one client's policy. It has no defaults.
type Config struct {
	// Of the run's config, the scheduler uses the pace.
	runstate.Config
	// Agent is the name to look for in robots.txt.
	Agent string
	// AutoHosts has the names of the hosts whose pace is found, and not fixed.
	AutoHosts map[string]bool
	// Workers limits the client's requests in flight; 0 for no limit.
	Workers int
	Backoff Backoff
	// OwnRules keeps the client's robots.txt files from other clients, and theirs
	// from it. What a site shows may depend on a login.
	OwnRules bool
	// ReadsFolder says that the host of [weburl.FolderOrigin] is the user's own disk.
	// It has no pace, and its robots.txt closes nothing.
	ReadsFolder bool

	// LookUp returns a host's addresses, or none if they are unknown. It may be nil.
	LookUp func(ctx context.Context, host string) []netip.Addr
	// FetchRobots is called from the scheduler's own goroutines.
	FetchRobots func(context.Context, *Request) Response
	// Journal is nil if nothing outlives the client.
	Journal Journal
	Log     *slog.Logger
}

// A Journal hears of the requests that the scheduler makes by itself, which are
// those for robots.txt, so that a crawl can record them. No lock is held during its calls.
type Journal interface {
	// Hold returns once the host has been restored and is this process's to ask.
	Hold(ctx context.Context, host string) error
	// Answered says that a request to a host that is held has ended.
	Answered(host string)
	// Release ends a Hold.
	Release(host string)
	// Stalled returns nil if requests may go out, or else a channel that is closed when they might.
	Stalled() <-chan struct{}
	// SaveRobots is given each robots.txt that comes into force.
	SaveRobots(file storage.RobotsFile)
}

// A Client is one user of a scheduler. It is safe for concurrent use.
type Client struct {
	scheduler *Scheduler
	config    Config
	started   time.Time

	ctx        context.Context // of the requests for robots.txt
	cancel     context.CancelFunc
	background sync.WaitGroup

	warnedOfBoard atomic.Bool

	// The scheduler's lock guards these.
	hosts   map[string]*Host
	sweepAt int                         // the number of hosts at which the idle ones are next dropped
	workers *pace                       // has no gap; it only counts the requests in flight
	ceiling *ceiling                    // nil for none
	found   map[*autoPace]autopace.Pace // as of each one's latest response
}

// NewClient returns a client whose requests for robots.txt end with ctx.
func (s *Scheduler) NewClient(ctx context.Context, config Config) *Client {
	config.MaxWait = max(config.MaxWait, config.Delay)
	c := &Client{
		scheduler: s,
		config:    config,
		started:   time.Now(),
		hosts:     map[string]*Host{},
		found:     map[*autoPace]autopace.Pace{},
		workers:   &pace{maxInFlight: cmp.Or(config.Workers, math.MaxInt)},
		ceiling:   newCeiling(config.MaxRate),
	}
	c.ctx, c.cancel = context.WithCancel(ctx)
	return c
}

// Close ends the client's requests for robots.txt and waits for them. It must
// not be called during a wait for a permit. Hosts that are open stay valid.
func (c *Client) Close() {
	c.cancel()
	c.background.Wait()
	now := c.scheduler.lock()
	defer c.scheduler.unlock()
	c.dropIdleHosts(now)
}

// Host opens a host by its name. The caller must close it.
func (c *Client) Host(name string) *Host {
	now := c.scheduler.lock()
	defer c.scheduler.unlock()
	h := c.hosts[name]
	if h != nil && h.deservesAnotherTry(now) {
		h.drop(now)
		h = nil
	}
	if h == nil {
		if len(c.hosts) >= c.sweepAt {
			c.dropIdleHosts(now)
			c.sweepAt = len(c.hosts) + maxIdleHosts
		}
		h = newHost(c, strings.Clone(name), now)
		c.hosts[h.name] = h
	}
	h.opened++
	return h
}

func (c *Client) dropIdleHosts(now time.Time) {
	for _, h := range c.hosts {
		if h.opened == 0 {
			h.drop(now)
		}
	}
}

// Acquire waits until a canonical URL may be requested. It returns a permit,
// which must be ended with [Permit.Done], or a [*Refusal], or ctx's error.
func (c *Client) Acquire(ctx context.Context, method, url string) (*Permit, error) {
	h := c.Host(weburl.Host(url))
	defer h.Close()
	ticket := h.NewTicket()
	defer ticket.Cancel()
	for {
		verdict := ticket.Check(url)
		if verdict.Refusal != nil {
			return nil, verdict.Refusal
		}
		if permit := ticket.Redeem(verdict, method); permit != nil {
			return permit, nil
		}
		if err := ticket.Wait(ctx, url); err != nil {
			return nil, err
		}
	}
}

// Robots returns the current robots.txt of a canonical URL's origin, and fetches
// it if need be. An unreachable file is a result and not an error.
func (c *Client) Robots(ctx context.Context, url string) (*Robots, error) {
	h := c.Host(weburl.Host(url))
	defer h.Close()
	for ticket := h.NewTicket(); ; {
		verdict := ticket.Check(url)
		if verdict.Robots != nil {
			return verdict.Robots, nil
		}
		if refusal := verdict.Refusal; refusal != nil {
			return unreachable(storage.RobotsFile{Origin: weburl.Origin(url)}, refusal.Reason, refusal.Cause()), nil
		}
		if err := ticket.awaitRules(ctx, url); err != nil {
			return nil, err
		}
	}
}

// ceilings returns those that there are of the client's and the scheduler's.
func (c *Client) ceilings() []*ceiling {
	return slices.DeleteFunc([]*ceiling{c.ceiling, c.scheduler.ceiling}, func(c *ceiling) bool { return c == nil })
}

// SetMaxRate changes the ceiling of a client that was given one.
func (c *Client) SetMaxRate(perSecond float64) {
	now := c.scheduler.lock()
	defer c.scheduler.unlock()
	c.ceiling.limiter.SetLimitAt(now, rate.Limit(perSecond))
	c.scheduler.advance(c.ceiling, now)
}

// warn logs once the scheduler's lock has been released.
func (c *Client) warn(message string, attributes ...slog.Attr) {
	write := func() { c.config.Log.LogAttrs(c.ctx, slog.LevelWarn, message, attributes...) }
	c.scheduler.logs = append(c.scheduler.logs, write)
}
