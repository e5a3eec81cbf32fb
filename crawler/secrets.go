package crawler

import (
	"encoding/base64"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"golang.org/x/net/http/httpguts"

	"github.com/politely/politely/internal/weburl"
)

// secrets holds, by origin, the user's headers. An origin that is not in it gets none.
type secrets map[string]http.Header

func newSecrets(header http.Header, starts []start) secrets {
	byOrigin := secrets{}
	for _, start := range starts {
		if len(header) == 0 && start.credentials == nil {
			continue
		}
		for _, origin := range weburl.Twins(start.url) {
			if weburl.IsHTTPS(start.url) && !weburl.IsHTTPS(origin) {
				continue
			}
			if byOrigin[origin] == nil {
				byOrigin[origin] = canonicalHeader(header)
			}
			if start.credentials != nil {
				byOrigin[origin].Set("Authorization", basicAuth(start.credentials))
			}
		}
	}
	return byOrigin
}

func basicAuth(user *url.Userinfo) string {
	password, _ := user.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password))
}

func (s secrets) names() (names []string) {
	for _, header := range s {
		names = slices.AppendSeq(names, maps.Keys(header))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s secrets) addTo(header http.Header, url string) {
	if len(s) > 0 {
		maps.Copy(header, s[weburl.Origin(url)])
	}
}

func canonicalHeader(header http.Header) http.Header {
	canonical := http.Header{}
	for name, values := range header {
		for _, value := range values {
			canonical.Add(name, value)
		}
	}
	return canonical.Clone() // leaves no spare capacity that two requests could share
}

// checkHeader never quotes a value, or a name that may be a mistyped value.
func checkHeader(header http.Header) error {
	for name, values := range canonicalHeader(header) {
		switch {
		case !httpguts.ValidHeaderFieldName(name):
			return fmt.Errorf("a name has a character that header names cannot have")
		case name == "User-Agent":
			return fmt.Errorf("%s has a setting of its own, so that robots.txt is read under the same name", name)
		case name == "Accept-Encoding" || name == "Range" || name == "If-None-Match" || name == "If-Modified-Since":
			return fmt.Errorf("%s would change what the crawler receives, and cannot be set", name)
		}
		for _, value := range values {
			if !httpguts.ValidHeaderFieldValue(value) {
				return fmt.Errorf("the value of %s has a control character", name)
			}
		}
	}
	return nil
}
