package weburl

import (
	"regexp"
	"slices"
	"strings"
)

// Pattern names the family that a URL belongs to, by the part that varies in
// an endless one: the names of its parameters, as in "?sid=*", or else its last
// segment with "*" for each number, as in "*/page-*/".
func Pattern(url string) string {
	path, query, _ := strings.Cut(Target(url), "?")
	if _, parameters, ok := strings.Cut(path, ";"); ok && query == "" {
		query = parameters
	}
	if query != "" {
		var names []string
		for parameter := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' || r == ';' }) {
			name, _, hasValue := strings.Cut(parameter, "=")
			if names = append(names, "*"); hasValue {
				names[len(names)-1] = withoutNumbers(name) + "=*"
			}
		}
		slices.Sort(names)
		return "?" + strings.Join(slices.Compact(names), "&")
	}
	last := path[strings.LastIndexByte(strings.TrimSuffix(path, "/"), '/')+1:]
	const tokenLength = 16
	if len(last) >= tokenLength && !strings.ContainsAny(last, "-_.") && strings.ContainsAny(last, "0123456789") {
		return "*/*"
	}
	return "*/" + strings.TrimPrefix(withoutNumbers(last), "/")
}

func withoutNumbers(text string) string {
	var kept []byte
	for i := range len(text) {
		if !isDigit(text[i]) {
			kept = append(kept, text[i])
		} else if i == 0 || !isDigit(text[i-1]) {
			kept = append(kept, '*')
		}
	}
	return string(kept)
}

// SameButForNumbers reports whether two URLs differ only in their numbers.
func SameButForNumbers(a, b string) bool {
	const number = "-0123456789"
	for len(a) > 0 && len(b) > 0 {
		if restA, restB := strings.TrimLeft(a, number), strings.TrimLeft(b, number); len(restA) < len(a) && len(restB) < len(b) {
			a, b = restA, restB
		} else if a[0] == b[0] {
			a, b = a[1:], b[1:]
		} else {
			return false
		}
	}
	return a == b
}

// RepeatsItself reports whether the path has its last segment three times or
// more, as happens when a relative link is served again below itself.
func RepeatsItself(url string) bool {
	folder := Target(Folder(url))
	if len(folder) < len("/a/a/a/") {
		return false
	}
	last := folder[strings.LastIndexByte(folder[:len(folder)-1], '/')+1 : len(folder)-1]
	times := 0
	for segment := range strings.SplitSeq(folder[1:len(folder)-1], "/") {
		if segment == last {
			times++
		}
	}
	return times >= 3 && (last == "" || !isDigit(last[0]) || times >= 10) // "/1/1/1/" may be a date or a tile
}

var dateLike = regexp.MustCompile(`(?i)(^|[^a-z])(year|yr|month|week|day|date|cal|calendar)([^a-z]|$)|\d{4}[-/]\d\d?\b`)

// LooksDated reports whether a URL's numbers seem to be dates.
func LooksDated(url string) bool { return dateLike.MatchString(Target(url)) }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
