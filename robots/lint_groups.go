package robots

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// A group is a list of agents with their rules, as Google divides the file.
type group struct {
	agents []record
	rules  []record
	// strays holds the first User-agent line of each part that has other lines but no rule.
	strays []record
}

// key is the name that a User-agent line answers to.
func (r record) key() string {
	if googleView.namingByOne(r.value, "") == namedByStar {
		return "*"
	}
	return strings.ToLower(string(intentView.token(r.value)))
}

func (l *linter) groups() (groups []group) {
	var part record
	previous, previousLine := unknown, int32(0)
	for _, r := range l.file.records {
		switch {
		case r.means == sitemap || r.late:
			continue
		case r.means == userAgent:
			// A misspelt line is reported as such, and is taken here as it was meant.
			if len(groups) == 0 || len(groups[len(groups)-1].rules) > 0 {
				groups = append(groups, group{})
			} else if previous == crawlDelay || l.isInterrupted(previousLine, r.line) {
				previous = unknown
				groups[len(groups)-1].strays = append(groups[len(groups)-1].strays, part)
			}
			if previous != userAgent {
				part = r
			}
			groups[len(groups)-1].agents = append(groups[len(groups)-1].agents, r)
		case len(groups) == 0:
			l.report(int(r.line), Error, "outside-group", "no User-agent line comes before this one, so crawlers ignore it", `put "User-agent: *" above it`)
		case r.means != crawlDelay:
			groups[len(groups)-1].rules = append(groups[len(groups)-1].rules, r)
		}
		previous, previousLine = r.means, r.line
	}
	return groups
}

// isInterrupted reports whether a line with a key that is no rule, such as Sitemap, lies between two others.
func (l *linter) isInterrupted(after, before int32) bool {
	return slices.ContainsFunc(l.texts[after+1:before], func(text []byte) bool {
		return bytes.IndexByte(text[:indexOrEnd(text, '#')], ':') > 0
	})
}

func (l *linter) checkGroups() {
	// A huge file whose agents each combine other groups would take quadratic time.
	budget := 200 * maxSampledRules
	groups := l.groups()
	byAgent := map[string][]int{}
	for i, g := range groups {
		for _, agent := range g.agents {
			byAgent[agent.key()] = slices.Compact(append(byAgent[agent.key()], i))
		}
	}
	rulesOf := func(indexes []int) matcher {
		var records []record
		for _, i := range indexes {
			records = append(records, groups[i].rules...)
		}
		budget -= len(records) + len(indexes)
		return newMatcher(googleView.compile(records))
	}
	star := rulesOf(byAgent["*"])
	starBlocks := blockedSamples(star)
	for i := 0; i < len(groups) && budget > 0; i++ {
		g := &groups[i]
		l.checkStrays(g)
		merged := byAgent[g.agents[0].key()]
		if len(g.agents) > 1 { // other groups may apply to only some of them
			l.checkDeadRules(g, rulesOf([]int{i}))
		} else {
			l.checkDeadRules(g, rulesOf(merged))
		}
		if merged[0] == i && !slices.Contains(byAgent["*"], i) && star.decide([]byte("/")).Allowed {
			l.checkDroppedRules(g, rulesOf(merged), starBlocks)
		}
	}
}

func (l *linter) checkStrays(g *group) {
	if !slices.ContainsFunc(g.rules, func(r record) bool { return len(r.value) > 0 && r.means == disallow }) {
		return
	}
	last := g.agents[len(g.agents)-1]
	severity := Warning
	if last.key() == "*" { // probably what the author wanted anyway
		severity = Notice
	}
	for _, stray := range g.strays {
		l.report(int(stray.line), severity, "merged-group",
			fmt.Sprintf("only a rule ends a group, so %s also gets the rules of %s on line %d", quote(stray.value), quote(last.value), last.line),
			`give this group its own rules, or at least an empty "Disallow:"`)
	}
}

func (l *linter) checkDeadRules(g *group, rules matcher) {
	for _, r := range g.rules[:min(len(g.rules), maxSampledRules)] {
		sample, ok := sampleOf(googlePattern(r.value))
		if !ok {
			continue
		}
		switch verdict := rules.decide(sample); {
		case verdict.Line == int(r.line):
		case verdict.Allowed == (r.means == allow):
			// Rules that merely overlap are harmless, and often clearer than one.
			if strings.TrimRight(l.file.Value(verdict.Line), "*") == strings.TrimRight(string(r.value), "*") {
				l.report(int(r.line), Notice, "never-decides", fmt.Sprintf("line %d already says the same", verdict.Line), "remove one of them")
			}
		default:
			l.report(int(r.line), Warning, "never-decides",
				fmt.Sprintf("line %d says the opposite and always wins: the longest rule counts, and Allow wins a tie", verdict.Line), "remove the one that you do not mean")
		}
	}
}

// A blockedSample stands for what one Disallow line blocks.
type blockedSample struct {
	target []byte
	rule   *rule
}

func blockedSamples(rules matcher) (samples []blockedSample) {
	const enough = 200
	for i := 0; i < min(len(rules), maxSampledRules) && len(samples) < enough; i++ {
		if sample, ok := sampleOf(rules[i].pattern); ok && rules.decide(sample) == (Verdict{Line: int(rules[i].line)}) {
			samples = append(samples, blockedSample{sample, &rules[i]})
		}
	}
	slices.SortFunc(samples, func(a, b blockedSample) int { return int(a.rule.line - b.rule.line) })
	return samples
}

// checkDroppedRules looks for an author who thinks that a named group adds to
// the one for "*". One who repeats most of those rules knows better.
func (l *linter) checkDroppedRules(g *group, rules matcher, starBlocks []blockedSample) {
	crawler, _ := FindCrawler(g.agents[0].key())
	if crawler.IgnoresStar || len(starBlocks) == 0 {
		return
	}
	dropped := slices.DeleteFunc(slices.Clone(starBlocks), func(s blockedSample) bool {
		verdict := rules.decide(s.target)
		// An Allow aimed at the very path is a decision, and no oversight.
		return !verdict.Allowed || verdict.Line != 0 && verdict != rules.decide([]byte("/"+filler))
	})
	opensAll := len(rules) > 0 && !slices.ContainsFunc(rules, func(r rule) bool { return len(r.pattern) > len("/") })
	severity := Warning
	switch {
	case len(dropped) == 0 || 2*len(dropped) < len(starBlocks):
		return
	case opensAll && crawler.Class != "search": // tutorials suggest it for search engines; for others it is a choice
		return
	case opensAll || len(dropped) < len(starBlocks):
		severity = Notice
	}
	l.report(int(g.agents[0].line), severity, "drops-star-rules",
		fmt.Sprintf(`a crawler with its own group ignores the one for "*", so %s may fetch %s (line %d)%s`,
			quote(g.agents[0].value), quote(dropped[0].rule.pattern), dropped[0].rule.line, andMore(len(dropped)-1)),
		"repeat in this group the rules that should still apply")
}

func andMore(n int) string {
	if n == 0 {
		return ""
	}
	return " and more that those rules block"
}
