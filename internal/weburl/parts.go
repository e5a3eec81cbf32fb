package weburl

import (
	"slices"
	"strings"
)

// The functions in this file take canonical URLs, and return slices of them.

// Origin returns the scheme, host and port, as in "https://example.com:8443".
func Origin(url string) string {
	authority := strings.IndexByte(url, ':') + len("://")
	if end := strings.IndexByte(url[authority:], '/'); end >= 0 {
		return url[:authority+end]
	}
	return url
}

// Host returns the host name without the port. It also takes an origin.
func Host(url string) string {
	_, authority, _ := strings.Cut(Origin(url), "://")
	if colon := strings.LastIndexByte(authority, ':'); colon > strings.LastIndexByte(authority, ']') {
		return authority[:colon]
	}
	return authority
}

// Target returns the path and query.
func Target(url string) string { return url[len(Origin(url)):] }

// Folder returns the URL up to the last slash of its path.
func Folder(url string) string {
	path := WithoutQuery(url)
	return path[:strings.LastIndexByte(path, '/')+1]
}

// WithoutQuery returns the URL up to its "?". It also takes a target.
func WithoutQuery(url string) string {
	before, _, _ := strings.Cut(url, "?")
	return before
}

// IsHTTPS reports whether the scheme is https.
func IsHTTPS(url string) bool { return strings.HasPrefix(url, "https:") }

// Twins returns the URL's origin and those that differ from it only in "www."
// or in the scheme.
func Twins(url string) []string {
	_, authority, _ := strings.Cut(Origin(url), "://")
	authorities := []string{authority}
	if bare, ok := strings.CutPrefix(authority, "www."); ok {
		authorities = append(authorities, bare)
	} else if !IsAddress(Host(url)) {
		authorities = append(authorities, "www."+authority)
	}
	var origins []string
	for _, authority := range authorities {
		origins = append(origins, "https://"+strings.TrimSuffix(authority, ":443"), "http://"+strings.TrimSuffix(authority, ":80"))
	}
	return origins
}

// AreTwins reports whether the origins of two URLs differ in nothing but "www." or the scheme.
func AreTwins(a, b string) bool { return slices.Contains(Twins(a), Origin(b)) }
