// Package optout tells whether a page's owner has opted out of AI use or archiving.
package optout

import (
	"slices"
	"strings"
	"unicode"

	"github.com/politely/politely/robots"
	"github.com/politely/politely/storage/facts"
)

// Of returns, sorted, the ways in which the page at url opts out for agent: the directives noai, noimageai,
// noarchive and tdm-reservation, and the refusals in Content-Signal and Content-Usage, such as "ai-train=no".
// A refusal in robots.txt stands even if a header gives leave, and the other way round.
func Of(url string, page *facts.Response, agent string) []string {
	words := slices.DeleteFunc(page.Restrictions(agent), func(word string) bool { return !isOptOut(word) })
	words = append(words, refusals(url, page.RobotsSignals)...)
	words = append(words, refusals(url, page.HeaderSignals)...)
	slices.Sort(words)
	return slices.Compact(words)
}

func isOptOut(directive string) bool {
	return directive == "noai" || directive == "noimageai" || directive == "noarchive" || directive == "tdm-reservation"
}

// A preference is one "use=answer" of a line such as "Content-Usage: /blog/ train-ai=n".
type preference struct {
	pattern     string // "" for every URL
	use, answer string
}

func (p preference) isRefusal() bool { return p.answer == "no" || p.answer == "n" }

// refusals lets the longest pattern decide on each use, as robots.txt does for its rules.
func refusals(url string, lines []string) (words []string) {
	var all []preference
	for _, line := range lines {
		all = append(all, preferencesFor(url, line)...)
	}
	for _, p := range all {
		overrules := func(other preference) bool { return other.use == p.use && len(other.pattern) > len(p.pattern) }
		if p.isRefusal() && p.use != "search" && !slices.ContainsFunc(all, overrules) {
			words = append(words, p.use+"="+p.answer)
		}
	}
	return words
}

// preferencesFor returns none if the line is for other URLs.
func preferencesFor(url, line string) (preferences []preference) {
	_, list, _ := strings.Cut(line, ":")
	list = strings.TrimSpace(list)
	pattern := ""
	if strings.HasPrefix(list, "/") || strings.HasPrefix(list, "*") {
		pattern = strings.Fields(list)[0]
		list = list[len(pattern):]
		if !robots.NewPatterns([]string{pattern}).Match(url) {
			return nil
		}
	}
	for item := range strings.SplitSeq(strings.ToLower(list), ",") {
		item, _, _ = strings.Cut(item, ";") // parameters
		use, answer, _ := strings.Cut(item, "=")
		use = strings.TrimSpace(use)
		if isUse(use) {
			preferences = append(preferences, preference{pattern, use, strings.TrimSpace(answer)})
		}
	}
	return preferences
}

func isUse(name string) bool {
	isOdd := func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '-' && c != '_' }
	return name != "" && !strings.ContainsFunc(name, isOdd)
}
