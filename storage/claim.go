package storage

import "math"

// An ID numbers a URL within one run, densely from 1, in order of discovery.
type ID uint32

// A Role is what a URL is fetched for. Each role up to RolePage covers the ones before it.
type Role uint8

// A URL that is both a page and a sitemap has two records.
const (
	RoleNone     Role = iota
	RoleExternal      // a link out of scope; only its status matters
	RoleAsset         // an image, script or style sheet; only its status matters
	RolePage
	RoleSitemap
)

func (r Role) String() string {
	return [...]string{"none", "external", "asset", "page", "sitemap"}[r]
}

// A Depth counts clicks from a start URL or, for a sitemap, the indexes above it.
type Depth uint32

// NoDepth is the depth of a URL that no link leads to. It sorts last.
const NoDepth Depth = math.MaxUint32

// Next returns the depth one click further on.
func (d Depth) Next() Depth { return min(d, NoDepth-1) + 1 }

// A Want is a wish to fetch a URL.
type Want struct {
	// Depth is that of the best route found so far. [Survey] finds the true one.
	Depth Depth
	Role  Role
	Hops  uint8 // redirects that led here
	// Echoes weighs the pages in a row, on the way here, that only repeated others. It betrays a crawl trap.
	Echoes uint16
}

// A Claim is what the frontier makes of one mention of a URL. A store keeps the
// [Claim.Merge] of all claims on a URL, and queues it while it is wanted.
type Claim struct {
	Want
	Skip      Reason // why a URL in scope is not wanted
	External  bool   // out of scope
	InSitemap bool
}

// Merge combines two claims. The order in which claims arrive makes no difference.
func (c Claim) Merge(other Claim) Claim {
	if c.Role == other.Role {
		c.Echoes = min(c.Echoes, other.Echoes)
		other.Echoes = c.Echoes
	}
	if other.Role > c.Role || other.Role == c.Role && (other.Depth < c.Depth || other.Depth == c.Depth && other.Hops < c.Hops) {
		c.Want = other.Want
	}
	c.Skip = max(c.Skip, other.Skip)
	c.External = c.External || other.External
	c.InSitemap = c.InSitemap || other.InSitemap
	return c
}

// InScope reports whether the URL is one of the site's own pages or assets.
func (c Claim) InScope() bool {
	return c.Role == RolePage || c.Role == RoleAsset || c.Role != RoleSitemap && c.Skip != NoReason
}

// A Task is a queued URL.
type Task struct {
	ID   ID
	URL  string
	Host string
	Want
}
