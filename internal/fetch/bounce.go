package fetch

import (
	"slices"
	"strings"
	"sync"

	"github.com/politely/politely/internal/scheduler"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

const (
	maxBounceHops    = 20      // as in browsers
	maxRedirectBytes = 8 << 20 // of the redirects that are remembered
)

// A visitor decides which cookies a request carries. Each page is to be seen as by
// a new visitor, so a cookie is kept only if the site has shown that it needs it.
//
// It shows that by a bounce: a chain of redirects that sets a cookie and leads
// back to its start. That URL is then tried once more, with the chain's cookies.
// They are kept if it now answers otherwise; if not, the chain is a loop.
type visitor struct {
	mu   sync.Mutex // guards all below
	kept jar
	// These are by weburl.Key, and are forgotten together when size reaches its limit.
	redirects map[string]*redirect
	trials    map[string]*redirect // the first answers of the URLs that are to be tried again, with their chains' cookies
	carried   map[string][]cookie  // for the pages that test whether a visitor takes cookies
	size      int
}

type redirect struct {
	from    string // as it was spelled
	to      string // a weburl.Key
	cookies []cookie
}

func newVisitor() *visitor {
	return &visitor{kept: jar{}, redirects: map[string]*redirect{}, trials: map[string]*redirect{}, carried: map[string][]cookie{}}
}

// cookiesFor returns the "name=value" pairs to send to a URL.
func (v *visitor) cookiesFor(url string) (pairs []string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	key := weburl.Key(url)
	passing := v.carried[key]
	if trial := v.trials[key]; trial != nil {
		passing = trial.cookies
	}
	if len(passing) > 0 {
		onTrial := jar{}
		onTrial.add(passing...)
		pairs = onTrial.appendPairs(nil, url)
	}
	return v.kept.appendPairs(pairs, url)
}

// observe takes a response to a request that had the given cookies, and reports whether it ends a bounce.
func (v *visitor) observe(request *scheduler.Request, sent []string, response *scheduler.Response) (bounced bool) {
	if response.Page.Outcome != storage.Fetched {
		return false
	}
	url := request.URL()
	key := weburl.Key(url)
	answer := redirect{from: url, to: weburl.Key(response.Page.RedirectTo), cookies: cookiesIn(response.Header["Set-Cookie"], url)}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.renew(answer.cookies, sent)
	if trial := v.trials[key]; trial != nil {
		delete(v.trials, key)
		if weburl.WithoutQuery(answer.to) != weburl.WithoutQuery(trial.to) { // a query may hold a new nonce each time
			v.kept.add(trial.cookies...)
		}
		return false
	}
	onlyRespells := answer.to == key && response.Page.RedirectTo != url
	if answer.to == "" || onlyRespells {
		delete(v.redirects, key)
		return false
	}
	v.remember(key, answer)
	if len(answer.cookies) > 0 && mayTestCookies(request, answer.to) {
		v.carried[answer.to] = answer.cookies
	}
	return v.beginTrial(key, response.Page.RedirectTo)
}

// mayTestCookies reports whether a redirect's target should get the cookies that came with the redirect.
// Most should not, or a language switch would change how its target is seen.
func mayTestCookies(from *scheduler.Request, target string) bool {
	namesCookies := strings.Contains(strings.ToLower(weburl.Target(target)), "cookie")
	return from.IsStart() || namesCookies || weburl.PointsBack(weburl.Key(from.URL()), target)
}

// renew lets a site put off a kept cookie's expiry. A new value would let one page change how the next is seen.
func (v *visitor) renew(cookies []cookie, sent []string) {
	for _, c := range cookies {
		if slices.Contains(sent, c.pair) && slices.Contains(v.kept.appendPairs(nil, c.from), c.pair) {
			v.kept.add(c)
		}
	}
}

func (v *visitor) remember(key string, answer redirect) {
	const overhead = 128
	if v.size > maxRedirectBytes {
		clear(v.redirects)
		clear(v.trials)
		clear(v.carried)
		v.size = 0
	}
	v.redirects[key] = &answer
	v.size += overhead + 2*len(key) + len(answer.to)
	for _, c := range answer.cookies {
		v.size += overhead + len(c.pair) + len(c.attributes)
	}
}

// beginTrial reports whether the redirect from last closes a chain that may end otherwise
// the second time: it has set a cookie, or its target is another spelling of its start.
func (v *visitor) beginTrial(last, target string) bool {
	start := v.redirects[last].to
	var chain []string
	var cookies []cookie
	for key := start; !slices.Contains(chain, last); key = v.redirects[key].to {
		if v.redirects[key] == nil || len(chain) == maxBounceHops {
			return false
		}
		chain = append(chain, key)
		cookies = append(cookies, v.redirects[key].cookies...)
	}
	if len(cookies) == 0 && v.redirects[start].from == target {
		return false
	}
	v.trials[start] = &redirect{to: v.redirects[start].to, cookies: cookies}
	for _, key := range chain {
		delete(v.redirects, key)
	}
	return true
}
