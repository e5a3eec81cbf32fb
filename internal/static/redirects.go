package static

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

const (
	rulesFile    = "_redirects" // of Netlify, Cloudflare Pages and GitLab Pages
	maxRulesSize = 16 << 20
)

var placeholder = regexp.MustCompile(`:[A-Za-z]\w*`)

// A rule is one line: a path, any query parameters, a target and a status.
type rule struct {
	segments []string          // of the path, unescaped; one that begins with a colon matches any
	hasSplat bool              // the last segment is a prefix of all that follows
	query    map[string]string // the value, or the placeholder, of each parameter that must be there
	target   string
	status   int
	isForced bool // it holds even where there is a file
}

type rules []rule

// A ruleCache parses the file once for each build.
type ruleCache struct {
	mu    sync.Mutex // guards the rest
	info  fs.FileInfo
	rules rules
}

func (c *ruleCache) read(root *os.Root) (rules, error) {
	info, err := root.Stat(rulesFile)
	if hasRules := err == nil && info.Mode().IsRegular(); !hasRules {
		return nil, nil
	}
	if info.Size() > maxRulesSize {
		return nil, fmt.Errorf("%s is larger than 16 MiB", rulesFile)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.info != nil && c.info.Size() == info.Size() && c.info.ModTime().Equal(info.ModTime()) {
		return c.rules, nil
	}
	text, err := root.ReadFile(rulesFile)
	if err != nil {
		return nil, err
	}
	c.info, c.rules = info, nil
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\uFEFF")) {
		if parsed, ok := parseRule(strings.Fields(line)); ok {
			c.rules = append(c.rules, parsed)
		}
	}
	return c.rules, nil
}

// parseRule passes over a line that is no rule, as the hosts do, and a rule for one domain or for some visitors only.
func parseRule(fields []string) (r rule, ok bool) {
	if comment := slices.IndexFunc(fields, func(field string) bool { return field[0] == '#' }); comment >= 0 {
		fields = fields[:comment]
	}
	if len(fields) < 2 || fields[0][0] != '/' {
		return r, false
	}
	var from string
	from, r.hasSplat = strings.CutSuffix(fields[0], "*")
	if !r.hasSplat {
		from = strings.TrimSuffix(from, "/")
	}
	r.segments = segmentsOf(from)
	r.query = map[string]string{}
	fields = fields[1:]
	for len(fields) > 1 && isParameter(fields[0]) {
		name, value, _ := strings.Cut(fields[0], "=")
		r.query[name] = value
		fields = fields[1:]
	}
	r.target = fields[0]
	r.status = http.StatusMovedPermanently
	if len(fields) > 1 {
		var code string
		code, r.isForced = strings.CutSuffix(fields[1], "!")
		r.status, _ = strconv.Atoi(code)
	}
	isStatus := r.status == http.StatusOK || r.status >= http.StatusMovedPermanently && r.status < http.StatusInternalServerError
	hasConditions := len(fields) > 2
	return r, isStatus && !hasConditions
}

func isParameter(field string) bool {
	name, _, hasValue := strings.Cut(field, "=")
	return hasValue && !strings.Contains(name, "/")
}

func segmentsOf(escapedPath string) []string {
	segments := strings.Split(escapedPath, "/")
	for i, segment := range segments {
		if unescaped, err := url.PathUnescape(segment); err == nil {
			segments[i] = unescaped
		}
	}
	return segments
}

// apply returns what the first matching rule says, or a status of 0.
func (rs rules) apply(asked *url.URL, hasFile bool) (status int, target string) {
	if len(rs) == 0 {
		return 0, ""
	}
	segments, query := segmentsOf(asked.EscapedPath()), asked.Query()
	values := map[string]string{}
	for i := range rs {
		r := &rs[i]
		clear(values)
		if hasFile && !r.isForced || !r.matchPath(segments, values) || !r.matchQuery(query, values) {
			continue
		}
		target = placeholder.ReplaceAllStringFunc(r.target, func(name string) string {
			if value, isSet := values[name]; isSet {
				return (&url.URL{Path: value}).EscapedPath()
			}
			return name
		})
		if asked.RawQuery != "" && len(r.query) == 0 && !strings.ContainsAny(target, "?#") {
			target += "?" + asked.RawQuery
		}
		return r.status, target
	}
	return 0, ""
}

// matchPath notes the placeholders' values. A final slash makes no difference.
func (r *rule) matchPath(segments []string, values map[string]string) bool {
	fixed := r.segments
	if r.hasSplat {
		fixed = fixed[:len(fixed)-1]
	}
	if len(segments) < len(fixed) {
		return false
	}
	for i, want := range fixed {
		if strings.HasPrefix(want, ":") && segments[i] != "" {
			values[want] = segments[i]
		} else if want != segments[i] {
			return false
		}
	}
	rest := strings.Join(segments[len(fixed):], "/")
	if !r.hasSplat {
		return rest == ""
	}
	splat, matches := strings.CutPrefix(rest, r.segments[len(fixed)])
	values[":splat"] = splat
	return matches
}

func (r *rule) matchQuery(query url.Values, values map[string]string) bool {
	for name, want := range r.query {
		if strings.HasPrefix(want, ":") && query.Has(name) {
			values[want] = query.Get(name)
		} else if want != query.Get(name) {
			return false
		}
	}
	return true
}
