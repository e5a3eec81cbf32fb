package weburl_test

import (
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/weburl"
)

func TestResolveGivesWhatABrowserRequests(t *testing.T) {
	for ref, want := range map[string]string{
		"":                          "http://a.test/d/p?q",
		"#top":                      "http://a.test/d/p?q",
		"?":                         "http://a.test/d/p?",
		"\n /x\ty z\n":              "http://a.test/xy%20z",
		`..\x`:                      "http://a.test/x",
		"/100%":                     "http://a.test/100%25",
		"/?é":                       "http://a.test/?%C3%A9",
		"/a|%2F..%2Fp":              "http://a.test/a%7C%2F..%2Fp",
		"HTTP://BÜCHER.test:80":     "http://xn--bcher-kva.test/",
		"//user:secret@b.test:81/#": "http://b.test:81/",
		"mailto:a@b.test":           "",
		"javascript:void(0)":        "",
		"http://[":                  "",
	} {
		got, err := weburl.Resolve("http://a.test/d/p?q", ref)
		assert.Equal(t, want, got, ref)
		assert.Equal(t, want == "", err != nil, ref)
	}
}

func TestParseTyped(t *testing.T) {
	for typed, want := range map[string]string{
		"example.com":                  "https://example.com/",
		" Example.com/a?u=http://b ":   "https://example.com/a?u=http://b",
		"localhost:3000":               "http://localhost:3000/",
		"127.0.0.1/docs/":              "http://127.0.0.1/docs/",
		"example.com:443":              "https://example.com/",
		"HTTP://example.com":           "http://example.com/",
		"http:/example.com":            "http://example.com/",
		"ftp://example.com":            "",
		"/docs":                        "",
		"two words":                    "",
		"https://user:secret@[broken/": "",
	} {
		got, _, err := weburl.ParseTyped(typed)
		assert.Equal(t, want, got, typed)
		if want == "" {
			require.Error(t, err, typed)
			assert.NotContains(t, err.Error(), "secret")
		}
	}
	got, credentials, err := weburl.ParseTyped("https://me:p%40ss@example.com")
	require.NoError(t, err)
	assert.Equal(t, "https://example.com/", got)
	assert.Equal(t, url.UserPassword("me", "p@ss"), credentials)
}

func TestParts(t *testing.T) {
	const u = "https://[::1]:8443/a/b?c=/d"
	assert.Equal(t, "https://[::1]:8443", weburl.Origin(u))
	assert.Equal(t, "[::1]", weburl.Host(u))
	assert.Equal(t, "[::1]", weburl.Host("http://[::1]"))
	assert.Equal(t, "/a/b?c=/d", weburl.Target(u))
	assert.Equal(t, "https://[::1]:8443/a/", weburl.Folder(u))
	assert.ElementsMatch(t, []string{"https://[::1]:8443", "http://[::1]:8443"}, weburl.Twins(u))
	assert.ElementsMatch(t, []string{"http://a.test", "https://a.test", "http://www.a.test", "https://www.a.test"},
		weburl.Twins("http://www.a.test/x"))
}

// requireSound checks that the Resolver agrees with the full parser, and that the
// canonical form survives the two parsers that colly runs it through.
func requireSound(t *testing.T, resolver *weburl.Resolver, base, ref string) string {
	t.Helper()
	want, err := weburl.Resolve(base, ref)
	resolver.SetBase(base)
	got, ok := resolver.Append(nil, []byte(ref))
	require.Equal(t, want, string(got), "%q against %s", ref, base)
	require.Equal(t, err == nil, ok)
	if !ok {
		return base
	}
	reparsed, err := whatwg.NewParser(whatwg.WithPercentEncodeSinglePercentSign()).Parse(want)
	require.NoError(t, err)
	sent, err := url.Parse(reparsed.Href(false))
	require.NoError(t, err)
	require.Equal(t, want, sent.Scheme+"://"+sent.Host+sent.RequestURI(), "from %q", ref)
	return want
}

func TestResolverAgreesWithTheFullParser(t *testing.T) {
	random := rand.New(rand.NewPCG(3986, 1))
	pieces := strings.Split("a b.html / / / ../ ../ ./ . .. ? # % %2e %2F %41 | ^ \\ é ' \" [ ] { ` : @ * ; = "+
		"http: http://a.test https://b.test http:// //b-c.test xn-- - B 0x1 :80 .%2E \xff // \t \x00 \x7f", " ")
	pieces = append(pieces, " ")
	var resolver weburl.Resolver
	base := ""
	for i := range 30000 {
		if i%5 == 0 {
			base = "http://a.test/d/e/p?q=/r"
		}
		var ref string
		for range random.IntN(7) {
			ref += pieces[random.IntN(len(pieces))]
		}
		base = requireSound(t, &resolver, base, ref)
	}
}

func FuzzResolver(f *testing.F) {
	for _, ref := range []string{"../a/./b?c#d", "http://a.test//x", "/a|%2F..%2Fp", "a #b", "//b-c.test:80?é", "https://b.test/%2e/ ü"} {
		f.Add(ref)
	}
	f.Fuzz(func(t *testing.T, ref string) {
		requireSound(t, &weburl.Resolver{}, "http://a.test/d/e/p?q", ref)
	})
}
