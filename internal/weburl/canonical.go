// Package weburl puts http and https URLs in one canonical form: what a browser
// would request, without fragment or credentials, and escaped so that neither
// colly nor net/url changes it on the way to the wire.
package weburl

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/publicsuffix"
)

// ErrNotHTTP reports a valid URL with a scheme other than http or https.
var ErrNotHTTP = errors.New("not an http or https URL")

// Given "|", "^" or a lone "%" in a path, net/url would re-encode the whole
// path from its decoded form and so turn "%2F" into "/".
var (
	pathEscapes = whatwg.PathPercentEncodeSet.Set('|', '^')
	parser      = whatwg.NewParser(whatwg.WithPercentEncodeSinglePercentSign(), whatwg.WithPathPercentEncodeSet(pathEscapes))
)

// Parse returns the canonical form of an absolute URL.
func Parse(raw string) (string, error) {
	return canonical(parser.Parse(raw))
}

// Resolve returns the canonical form of ref, taken relative to base.
func Resolve(base, ref string) (string, error) {
	return canonical(parser.ParseRef(base, ref))
}

func canonical(u *whatwg.Url, err error) (string, error) {
	if err != nil {
		// The parser's message would repeat the URL, password included.
		return "", errors.New("not a valid URL")
	}
	if !isHTTP(u) {
		return "", ErrNotHTTP
	}
	u.SetUsername("")
	u.SetPassword("")
	href := u.Href(true)
	if _, err := url.Parse(href); err != nil {
		return "", fmt.Errorf("not a valid URL: %w", errors.Unwrap(err))
	}
	return href, nil
}

func isHTTP(u *whatwg.Url) bool { return u.Scheme() == "http" || u.Scheme() == "https" }

// ParseTyped reads a URL as a person types it. Without a scheme it is https,
// unless it looks like a development server. Any credentials are returned separately.
func ParseTyped(typed string) (canonicalURL string, credentials *url.Userinfo, err error) {
	typed = strings.TrimSpace(typed)
	if !hasScheme(typed) {
		if IsPath(typed) {
			return "", nil, errors.New("a path, not a URL: it has no host")
		}
		typed = likelyScheme(typed) + "://" + typed
	}
	u, err := parser.Parse(typed)
	if err == nil && u.Username()+u.Password() != "" {
		// The parser has made both well-formed, so unescaping cannot fail.
		name, _ := url.PathUnescape(u.Username())
		password, _ := url.PathUnescape(u.Password())
		credentials = url.UserPassword(name, password)
	}
	canonicalURL, err = canonical(u, err)
	return canonicalURL, credentials, err
}

// IsPath reports whether text begins as only the path of a file can.
func IsPath(typed string) bool {
	first, _, _ := strings.Cut(strings.ReplaceAll(typed, `\`, "/"), "/")
	isRooted := first == "" && typed != "" && !strings.HasPrefix(typed, "//")
	return isRooted || first == "." || first == ".." || first == "~"
}

func hasScheme(typed string) bool {
	scheme, _, found := strings.Cut(typed, ":/")
	return found && !strings.ContainsAny(scheme, "/?.")
}

func likelyScheme(schemeless string) string {
	u, err := parser.Parse("https://" + schemeless)
	if err == nil && looksLikeDevServer(u.Hostname(), u.Port()) {
		return "http"
	}
	return "https"
}

func looksLikeDevServer(host, port string) bool {
	return port != "" || IsLocalName(host) || IsAddress(host)
}

// IsLocalName reports whether host is a name reserved for the local machine.
func IsLocalName(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// IsAddress reports whether host is an IP address and not a name.
func IsAddress(host string) bool {
	_, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return err == nil
}

// Redact hides whatever may be credentials in text that was meant as a URL.
func Redact(typed string) string {
	if at := strings.LastIndexByte(typed, '@'); at >= 0 {
		return "***" + typed[at:]
	}
	return typed
}

// AsBrowser is like [Resolve], but leaves "|", "^" and a lone "%" unescaped, as browsers
// do. It is for URLs that are only matched against rules, and never requested.
func AsBrowser(base, ref string) (string, error) {
	u, err := whatwg.ParseRef(base, ref)
	if err != nil || !isHTTP(u) {
		return canonical(u, err)
	}
	u.SetUsername("")
	u.SetPassword("")
	return u.Href(true), nil
}

// StartsWithHost reports whether text with no scheme begins with what can only
// be a host: an address, a name with a port, or a name in a real top-level domain.
func StartsWithHost(text string) bool {
	first, _, _ := strings.Cut(text, "/")
	u, err := parser.Parse("x-any://" + first)
	if err != nil || strings.ContainsAny(first, "?#") {
		return false
	}
	host := strings.ToLower(u.Hostname())
	return looksLikeDevServer(host, u.Port()) || isUnderPublicSuffix(host)
}

func isUnderPublicSuffix(host string) bool {
	suffix, isICANN := publicsuffix.PublicSuffix(host)
	isListed := isICANN || strings.Contains(suffix, ".") // an unlisted suffix is always a single label
	return isListed && suffix != host
}
