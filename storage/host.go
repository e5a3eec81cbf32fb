package storage

import "time"

// A Host records how a host name was treated, and how long it must still be left alone.
type Host struct {
	Name string `json:"name"`
	// Start is the value of [Run.Starts] when the record was written, or 0 if another run wrote it.
	Start     int           `json:"start"`
	NotBefore time.Time     `json:"not_before,omitzero"`
	Gap       time.Duration `json:"gap,omitempty"`       // that was being kept
	SetAside  string        `json:"set_aside,omitempty"` // why no more requests are made
	// FailedInARow counts the URLs that have failed for good since its last healthy answer.
	FailedInARow int      `json:"failed_in_a_row,omitempty"`
	Origins      []Origin `json:"origins,omitempty"`

	Requests   int `json:"requests"`
	Disallowed int `json:"disallowed"`
	Throttled  int `json:"throttled"` // answers of 429 and 503
	// MinGap is the least time from the latest request or response to the next request; nil before the second.
	MinGap *time.Duration `json:"min_gap,omitempty"`
	Paused time.Duration  `json:"paused,omitempty"` // in all, after 429 and 503

	CertificateExpiry time.Time `json:"certificate_expiry,omitzero"`
}

// An Origin is one scheme and port of a host.
type Origin struct {
	Name       string        `json:"name"`
	CrawlDelay time.Duration `json:"crawl_delay,omitempty"`
	Pages      int           `json:"pages"` // that answered 2xx
	// Abandoned counts the pages left, since this start, because the host was set aside or robots.txt was unreachable.
	Abandoned int `json:"abandoned,omitempty"`
}

// CrawlDelay returns the longest that any of the host's origins asks for.
func (h *Host) CrawlDelay() (longest time.Duration) {
	for _, origin := range h.Origins {
		longest = max(longest, origin.CrawlDelay)
	}
	return longest
}

// A RobotsFile is the answer to a request for an origin's robots.txt.
type RobotsFile struct {
	Origin string `json:"origin"`
	// Start is as for [Host]. Rules from an earlier start must be revalidated before use.
	Start int `json:"start"`
	// URL is where the redirects, if any, ended. The validators belong to it.
	URL          string    `json:"url"`
	Redirects    int       `json:"redirects,omitempty"`
	Status       int       `json:"status"`            // 0 if there was no usable answer
	Problem      string    `json:"problem,omitempty"` // why the file is unreachable
	FetchedAt    time.Time `json:"fetched_at"`
	Expires      time.Time `json:"expires"`
	ETag         string    `json:"etag,omitempty"`
	LastModified string    `json:"last_modified,omitempty"`

	Text      []byte `json:"text,omitempty"`
	Truncated bool   `json:"truncated,omitempty"`
	// Agent is the crawler's name, and Rules the encoded, parsed rules for it.
	Agent string `json:"agent"`
	Rules []byte `json:"rules,omitempty"`
}
