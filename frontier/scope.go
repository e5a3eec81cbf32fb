package frontier

import (
	"strings"

	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/robots"
	"github.com/politely/politely/storage"
)

const (
	// MaxURLLength is the longest URL that is requested. A longer one is recorded, cut to this length.
	MaxURLLength = 8 << 10

	maxRedirectHops = 20 // as in browsers
)

// A scope decides what is done about each link. It never changes, so it needs no lock.
type scope struct {
	config           Config
	origins          map[string]*startOrigin
	include, exclude robots.Patterns
	hasInclude       bool
	maxDepth         storage.Depth
}

// A startOrigin is the origin of a start URL, or a twin of one.
type startOrigin struct {
	name, host string
	folders    map[string]bool // paths that end in "/"
	whole      bool
}

func newScope(site storage.Site, config Config) *scope {
	s := &scope{
		config: config, origins: map[string]*startOrigin{}, maxDepth: storage.NoDepth,
		include: robots.NewPatterns(site.Include), exclude: robots.NewPatterns(site.Exclude), hasInclude: len(site.Include) > 0,
	}
	if site.MaxDepth != nil {
		s.maxDepth = storage.Depth(min(int64(*site.MaxDepth), int64(storage.NoDepth-1)))
	}
	for _, url := range site.URLs {
		folder := weburl.Target(weburl.Folder(url))
		for _, name := range weburl.Twins(url) {
			if s.origins[name] == nil {
				s.origins[name] = &startOrigin{name: name, host: weburl.Host(name), folders: map[string]bool{}}
			}
			s.origins[name].folders[folder] = true
			s.origins[name].whole = s.origins[name].folders["/"]
		}
	}
	return s
}

func (o *startOrigin) has(url string) bool {
	return o != nil && len(url) > len(o.name) && url[len(o.name)] == '/' && url[:len(o.name)] == o.name
}

func (o *startOrigin) inFolder(url string) bool {
	if o.whole {
		return true
	}
	for folder := weburl.Folder(url)[len(o.name):]; folder != ""; folder = folder[:strings.LastIndexByte(folder[:len(folder)-1], '/')+1] {
		if o.folders[folder] {
			return true
		}
	}
	return false
}

// offers decides on each link of a task's answer. It marks the links that the page as a whole forbids us to follow.
func (s *scope) offers(from storage.Task, page *storage.Page, links []storage.Link) []storage.Offer {
	offers := make([]storage.Offer, len(links))
	nofollow := page.Says(s.config.Agent, "nofollow")
	var origin *startOrigin // of the link before, which is nearly always right
	for i := range links {
		link := &links[i]
		if nofollow && link.Kind != storage.LinkRedirect && !link.Kind.IsAsset() {
			link.Nofollow = true
		}
		if !origin.has(link.URL) {
			origin = s.origins[weburl.Origin(link.URL)]
		}
		offers[i] = s.offer(from, link, origin)
		offers[i].InSitemap = link.Kind == storage.LinkListed
		link.URL = cutURL(link.URL)
	}
	return offers
}

// cutURL leaves enough of a URL to show that it is too long.
func cutURL(url string) string { return url[:min(len(url), MaxURLLength+1)] }

func (s *scope) offer(from storage.Task, link *storage.Link, origin *startOrigin) storage.Offer {
	want := wantOf(from, link.Kind)
	switch {
	case want.Role == storage.RoleNone || want.Role != storage.RoleSitemap && s.config.Goal != CrawlSite:
		return storage.Offer{}
	case want.Role == storage.RoleSitemap:
		return s.sitemap(link.URL, want)
	case origin == nil || want.Role != storage.RoleAsset && !s.covers(origin, link.URL, want):
		return s.external(link, want)
	}
	if want.Role == storage.RoleExternal { // back inside, by a redirect that no click of ours led to
		want = storage.Want{Role: storage.RolePage, Depth: storage.NoDepth, Hops: want.Hops}
	}
	if skip := s.obstacle(link, want); skip != storage.NoReason {
		return storage.Offer{Claim: storage.Claim{Skip: skip}}
	}
	return storage.Offer{Claim: storage.Claim{Want: want}, Host: origin.host}
}

// wantOf says what a link would be fetched for if nothing stood in the way.
func wantOf(from storage.Task, kind storage.LinkKind) storage.Want {
	switch {
	case kind.IsRedirect():
		return storage.Want{Role: from.Role, Depth: from.Depth, Hops: from.Hops + 1}
	case from.Role < storage.RolePage || kind == storage.LinkForm:
		return storage.Want{}
	case kind == storage.LinkSitemap:
		return storage.Want{Role: storage.RoleSitemap, Depth: from.Depth.Next()}
	case kind.IsAsset():
		return storage.Want{Role: storage.RoleAsset, Depth: from.Depth.Next()}
	case kind.IsClick():
		return storage.Want{Role: storage.RolePage, Depth: from.Depth.Next()}
	default:
		return storage.Want{Role: storage.RolePage, Depth: storage.NoDepth}
	}
}

// covers reports whether a URL on a start origin is one of the site's pages.
// Where a start URL redirects to is a start too, and need not be included.
func (s *scope) covers(origin *startOrigin, url string, want storage.Want) bool {
	if s.hasInclude {
		return want.Depth == 0 || s.include.Match(url)
	}
	return origin.inFolder(url)
}

func (s *scope) obstacle(link *storage.Link, want storage.Want) storage.Reason {
	switch {
	case s.exclude.Match(link.URL):
		return storage.ReasonExcluded
	case len(link.URL) > MaxURLLength:
		return storage.ReasonURLTooLong
	case want.Hops > maxRedirectHops:
		return storage.ReasonTooManyRedirects
	case link.Nofollow:
		return storage.ReasonNofollow
	case want.Role == storage.RoleAsset && !s.config.CheckAssets:
		return storage.ReasonAssetsOff
	case want.Role == storage.RolePage && want.Depth > s.maxDepth:
		return storage.ReasonMaxDepth
	default:
		return storage.NoReason
	}
}

func (s *scope) external(link *storage.Link, want storage.Want) storage.Offer {
	offer := storage.Offer{Claim: storage.Claim{External: true}}
	if !s.config.CheckExternal || link.Kind == storage.LinkListed || want.Role == storage.RoleAsset && !s.config.CheckAssets {
		return offer
	}
	if want.Role = storage.RoleExternal; s.obstacle(link, want) == storage.NoReason {
		offer.Want, offer.Host = want, weburl.Host(link.URL)
	}
	return offer
}

// sitemap lets a sitemap lie anywhere. A robots.txt named as one has been read already.
func (s *scope) sitemap(url string, want storage.Want) storage.Offer {
	want.Role = storage.RoleSitemap
	if weburl.Target(url) == robotsPath || s.exclude.Match(url) {
		return storage.Offer{}
	}
	return storage.Offer{Claim: storage.Claim{Want: want}, Host: weburl.Host(url)}
}

func pageSeed(url string, depth storage.Depth) storage.Seed {
	want := storage.Want{Role: storage.RolePage, Depth: depth}
	return storage.Seed{URL: url, Offer: storage.Offer{Claim: storage.Claim{Want: want}, Host: weburl.Host(url)}}
}
