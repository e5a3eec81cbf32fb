package audit

import (
	"regexp"
	"slices"
	"strings"

	"github.com/politely/politely/internal/weburl"
)

// trackingParameter returns the name of the URL's first parameter that tells analytics where a visitor came from, or "".
func trackingParameter(url string) string {
	_, query, _ := strings.Cut(url, "?")
	for parameter := range strings.SplitSeq(query, "&") {
		name, _, _ := strings.Cut(parameter, "=")
		if strings.HasPrefix(name, "utm_") || slices.Contains(clickParameters, name) {
			return name
		}
	}
	return ""
}

var clickParameters = []string{
	"gclid", "gbraid", "wbraid", "dclid", "fbclid", "msclkid", "yclid", "ttclid", "mc_cid", "mc_eid", "_ga", "_gl",
	"mtm_campaign", "pk_campaign",
}

// originFacts are what its name tells of an origin.
type originFacts struct {
	name                      string
	isOwn, isLocal, isStaging bool
}

// originOf remembers its answers, as a run has far fewer origins than URLs.
func (x *index) originOf(url string) originFacts {
	const maxRemembered = 32 << 10
	name := weburl.Origin(url)
	if name == x.lastOrigin.name {
		return x.lastOrigin
	}
	origin, known := x.origins[name]
	if !known {
		if len(x.origins) == maxRemembered {
			clear(x.origins)
		}
		host := weburl.Host(name)
		origin = originFacts{name: strings.Clone(name), isOwn: x.site.origins[name], isLocal: isLocal(host)}
		origin.isStaging = !origin.isOwn && x.site.isStaging(host)
		x.origins[origin.name] = origin
	}
	x.lastOrigin = origin
	return origin
}

// stagingWords holds a part of every name that the patterns below match. It spares most hosts their cost.
var stagingWords = []string{"stag", "stg", "pre", "uat", "dev", "test", "qa", "-git-", "ngrok"}

var (
	stagingLabel = regexp.MustCompile(`(^|[.-])(staging|stg|preprod|uat)\d*([.-]|$)`)
	// These also name public sites, such as other people's portals for developers.
	likelyStagingLabel = regexp.MustCompile(`(^|\.)(dev|test|stage|qa|preview)\d*(\.|$)`)
	hostedPreview      = regexp.MustCompile(
		`(^deploy-preview-[^.]+\.netlify\.app|-git-[^.]+\.vercel\.app|` +
			`^(dev|test)-[^.]+\.pantheonsite\.io|\.ngrok(-free)?\.(io|app|dev)|\.ddev\.site)$`)
)

// isStaging reports whether a host is named as the unpublished copy of a site is.
func (s *siteIndex) isStaging(host string) bool {
	if !slices.ContainsFunc(stagingWords, func(word string) bool { return strings.Contains(host, word) }) || weburl.IsAddress(host) {
		return false
	}
	domain := weburl.RegistrableDomain(host)
	subdomain := strings.TrimSuffix(strings.TrimSuffix(host, domain), ".")
	if subdomain == "www" {
		return false
	}
	isOwnCopy := s.domains[domain] && likelyStagingLabel.MatchString(subdomain)
	return isOwnCopy || stagingLabel.MatchString(subdomain) || hostedPreview.MatchString(host)
}

// isArchive reports a later page of a list, or a list of posts by date, term or author.
func isArchive(url string) bool { return archiveURL.MatchString(weburl.Target(url)) }

var archiveURL = regexp.MustCompile(`/(page/|comment-page-)\d+/?(\?|$)|/(19|20)\d\d(/\d\d?){0,2}/?$|/(tags?|category|categories|author)/|` +
	`[?&](page|paged|cpage|[a-z0-9-]+-page|offset|m|cat|author)=\d+(&|$)|[?&]tag=`)
