package robots

import (
	"slices"
	"strings"
)

// browserWords appear in User-Agent headers that imitate a browser, and name no crawler.
var browserWords = []string{
	"mozilla", "applewebkit", "khtml", "gecko", "chrome", "chromium", "safari",
	"version", "mobile", "firefox", "edg", "msie", "trident",
}

// AgentName returns the name that robots.txt files use for the sender of a
// User-Agent header: "AcmeBot" for "AcmeBot/1.0", and for
// "Mozilla/5.0 (compatible; AcmeBot/1.0)". It returns "" if there is none.
func AgentName(header string) string {
	if _, declared, ok := strings.Cut(header, "compatible;"); ok && strings.HasPrefix(header, "Mozilla/") {
		if name := crawlerName(declared); name != "" {
			return name
		}
	}
	for product := range strings.FieldsSeq(withoutComments(header)) {
		if name := crawlerName(product); name != "" {
			return name
		}
	}
	return string(intentView.token([]byte(header)))
}

func crawlerName(product string) string {
	name := string(intentView.token(trimSpace([]byte(product))))
	if slices.Contains(browserWords, strings.ToLower(name)) {
		return ""
	}
	return name
}

func withoutComments(header string) string {
	depth := 0
	return strings.Map(func(r rune) rune {
		switch {
		case r == '(':
			depth++
		case r == ')' && depth > 0:
			depth--
		case depth == 0:
			return r
		}
		return ' '
	}, header)
}
