package runstate

import (
	"reflect"
	"slices"
	"time"
)

// Config says how a run is crawled. It is stored with the run, and each start sets it anew.
//
// A process that joins the run takes all of it. If a field has an "option" tag
// and the process wanted another value, it warns under that name.
type Config struct {
	UserAgent string        `json:"user_agent" option:"user-agent"`
	Delay     time.Duration `json:"delay" option:"delay"` // least gap between requests to one host
	// DelayFollowsServer widens the gap to a slow server's time to first byte. It is set unless the user chose the delay.
	DelayFollowsServer bool `json:"delay_follows_server,omitempty"`
	// OwnDelay is the least gap between this run's own requests to a host. Unlike Delay, it holds up no other run.
	OwnDelay time.Duration `json:"own_delay,omitempty"`
	PerHost  int           `json:"per_host" option:"per-host"` // requests in flight to one host
	MaxRate  float64       `json:"max_rate,omitempty"`         // requests per second overall; 0 for no limit
	MaxWait  time.Duration `json:"max_wait" option:"max-wait"` // a host that asks for a longer wait is set aside
	Timeout  time.Duration `json:"timeout" option:"timeout"`   // for one whole request
	MaxPages int           `json:"max_pages,omitempty" option:"max-pages"`

	// AutoPace has the pace of the start sites' hosts found, with at most AutoPerHost requests in flight.
	AutoPace    bool `json:"auto_pace,omitempty" option:"pace"`
	AutoPerHost int  `json:"auto_per_host,omitempty"`

	CheckAssets    bool `json:"check_assets,omitempty" option:"no-assets"`
	CheckExternal  bool `json:"check_external,omitempty" option:"check-external"`
	FollowNofollow bool `json:"follow_nofollow,omitempty" option:"follow-nofollow"`
	Full           bool `json:"full,omitempty" option:"full"` // no request is conditional
	KeepBodies     bool `json:"keep_bodies,omitempty" option:"keep-bodies"`
	// RevisitEvery is the number of runs within which each URL is asked. It is 0 if each run asks for all.
	RevisitEvery int `json:"revisit_every,omitempty" option:"revisit-every"`
	// AcceptChanges takes the site as it is, even if all of it has changed at once.
	AcceptChanges bool `json:"accept_changes,omitempty" option:"accept-changes"`

	// Render is "auto" or "always", or "" if no page is run in a browser.
	Render     string   `json:"render,omitempty" option:"render"`
	RenderPost []string `json:"render_post,omitempty" option:"render-post"`

	Extract []string    `json:"extract,omitempty" option:"extract"` // each NAME=KIND:EXPRESSION
	Checks  []PageCheck `json:"checks,omitempty" option:"checks"`

	// AuditRobots, unless nil, is the robots.txt to judge the site by. It is never obeyed.
	AuditRobots []byte `json:"audit_robots,omitzero" option:"audit-robots"`

	// For workers: the names of the user's headers, and which private addresses may be reached.
	HeaderNames       []string `json:"header_names,omitempty"`
	AllowPrivate      bool     `json:"allow_private,omitempty" option:"allow-private"`
	AllowPrivateStart bool     `json:"allow_private_start,omitempty"`
	// Solo keeps other processes out, as they lack this one's callbacks.
	Solo bool `json:"solo,omitempty"`

	// Delivered says that a program has accepted each stored page, and KeepText that each has its text.
	Delivered bool `json:"delivered,omitempty"`
	KeepText  bool `json:"keep_text,omitempty"`
	// Markdown says that such a program is given each page's Markdown, and KeepMarkdown that each record has it.
	Markdown     bool `json:"markdown,omitempty" option:"markdown"`
	KeepMarkdown bool `json:"keep_markdown,omitempty"`
	// Resend says that the program may not hold what it has accepted, so that none can count as unchanged.
	Resend bool `json:"resend,omitempty"`
	// Announced says that a program is given the changes, and Reported that they are told only once the run has an audit note.
	Announced bool `json:"announced,omitempty"`
	Reported  bool `json:"reported,omitempty"`
}

// RenderAuto is the Render of a run that chooses which pages need a browser.
const RenderAuto = "auto"

// AutoDelay is the least gap under an automatic pace. There is none unless the user chose the delay.
func (c Config) AutoDelay() time.Duration {
	if c.DelayFollowsServer {
		return 0
	}
	return c.Delay
}

// DeliversMarkdown reports whether Markdown is wanted, and there is a program to give it to.
func (c Config) DeliversMarkdown() bool { return c.Markdown && c.Delivered }

// Covers reports whether a page that was crawled under this config need not be fetched again for the other.
func (c Config) Covers(other Config) bool {
	coversDelivery := (c.Delivered || !other.Delivered) && (c.DeliversMarkdown() || !other.DeliversMarkdown())
	coversRecord := (c.KeepText || !other.KeepText) && (c.KeepMarkdown || !other.KeepMarkdown)
	return coversDelivery && coversRecord
}

// Joined returns the config under which a process with its own works on this
// run: the run's, with whatever part of its own pace is gentler. A PerHost of 0 sets no limit.
func (c Config) Joined(own Config) Config {
	if own.AutoPace && own.Delay <= c.Delay { // the run's gap for other hosts is gentle enough
		own.Delay = own.AutoDelay()
	}
	c.OwnDelay = max(c.OwnDelay, own.OwnDelay, own.Delay)
	if own.PerHost > 0 {
		c.PerHost = min(c.PerHost, own.PerHost)
		c.AutoPerHost = min(c.AutoPerHost, max(own.AutoPerHost, own.PerHost))
	}
	return c
}

// Overruled names, in alphabetical order, the options that a process with its own config must do without on joining this run.
func (c Config) Overruled(own Config) []string {
	// A process keeps a gentler pace, so only a brisker one is overruled.
	own.Delay = min(own.Delay, c.Delay)
	own.PerHost = max(own.PerHost, c.PerHost)
	own.AutoPace = own.AutoPace || c.AutoPace

	var names []string
	wanted := reflect.ValueOf(own)
	for field, given := range reflect.ValueOf(c).Fields() {
		name := field.Tag.Get("option")
		if name != "" && !reflect.DeepEqual(given.Interface(), wanted.FieldByIndex(field.Index).Interface()) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
