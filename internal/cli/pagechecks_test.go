package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/dev/testsite"
	"github.com/politely/politely/internal/report"
)

const ownChecks = `checks:
  - id: price-missing
    severity: error
    url: /products/
    require: css:.price
    message: A product page needs a price
  - id: filler
    forbid: regex:(?i)lorem ipsum
`

const priced = `<i class=price></i>`

// checkResult returns the row of "export checks".
func (n *nights) checkResult(id string, flags ...string) report.CheckRow {
	for _, row := range rows[report.CheckRow](n.T, n.ok(append([]string{"export", "checks"}, flags...)...)) {
		if row.Check == id {
			return row
		}
	}
	require.FailNow(n, "no such check", id)
	return report.CheckRow{}
}

func TestOwnChecksAreStoredWithTheRunAndActLikeOurs(t *testing.T) {
	onBothStores(t, func(t *testing.T, n *nights) {
		n.page("/", "/products/a", "/products/b", "/products/c", "/products/gone", "/draft")
		n.pageWith("/products/a", priced)
		n.page("/products/b")
		n.page("/products/c")
		n.pageWith("/draft", "<meta name=robots content=noindex>Lorem Ipsum")
		n.night(1, "--config", n.file("politely.yaml", ownChecks), "--skip-check", "broken-link", "--fail-on", "error")

		var own []string
		for _, f := range rows[report.FindingRow](t, n.ok("export", "findings")) {
			if f.Check == "filler" || f.Check == "price-missing" {
				own = append(own, f.Severity+" "+strings.TrimPrefix(f.URL, n.site.URL)+" "+f.Detail)
			}
		}
		assert.ElementsMatch(t, []string{
			"error /products/b A product page needs a price (nothing matches css:.price)",
			"error /products/c A product page needs a price (nothing matches css:.price)",
			`warning /draft regex:(?i)lorem ipsum matches "Lorem Ipsum"`,
		}, own)
		assert.Regexp(t, `"check":"price-missing".*2 URLs under /products/.*"findings":2`, n.ok("export", "causes"))
		assert.Equal(t, 2, n.checkResult("price-missing").Findings)
		assert.Contains(t, n.ok("report", "--format", "junit", "--out", "-"), "price-missing")

		gate := []string{"report", "--format", "markdown", "--out", "-", "--fail-on", "error", "--skip-check", "broken-link"}
		assert.Equal(t, 1, n.run(gate...).code)
		n.ok(append(gate, "--skip-check", "price-missing")...)
		n.ok(append(gate, "--config", n.file("ignore.yaml", "ignore:\n- {check: price-missing, reason: sold out}"))...)
		n.ok(append(gate, "--config", n.file("milder.yaml", strings.Replace(ownChecks, "error", "notice", 1)))...)
		assert.Equal(t, 2, n.run(append(gate, "--skip-check", "price-mising")...).code)
	})
}

func TestOwnChecksFromNightToNight(t *testing.T) {
	onBothStores(t, func(t *testing.T, n *nights) {
		hook := n.listen(0)
		n.environment["POLITELY_FAIL_ON"] = "new-error"
		checked := []string{"--config", n.file("politely.yaml", ownChecks)}
		findings := func(changes []string) (own []string) {
			for _, change := range changes {
				if strings.HasSuffix(change, "price-missing") {
					own = append(own, change)
				}
			}
			return own
		}
		n.page("/", "/products/a", "/products/old")
		n.pageWith("/products/a", priced)
		n.page("/products/old")
		n.night(0)
		result := n.checkResult("price-missing", checked...)
		assert.EqualValues(t, "not-checked", result.State)
		assert.Contains(t, result.Reason, "crawled without this check")

		assert.Empty(t, n.night(0, checked...), "a new check makes no old fault new")
		assert.Equal(t, 1, n.checkResult("price-missing").Findings, "but it sees the pages that did not change")
		assert.Empty(t, hook.take())

		n.page("/products/a")
		assert.Equal(t, []string{"finding-new /products/a price-missing"}, n.night(1, checked...))
		assert.Equal(t, []string{"new-findings"}, hook.take())

		bodies := n.bodies.Load()
		assert.Empty(t, n.night(0, checked...))
		assert.Equal(t, bodies, n.bodies.Load())
		assert.Equal(t, 2, n.checkResult("price-missing").Findings)

		n.environment["POLITELY_FAIL_ON"] = "never"
		n.pageWith("/products/a", strings.Repeat("<div>", 600))
		n.site.Handle("/products/old", testsite.Status(500))
		assert.Empty(t, findings(n.night(0, checked...)), "what was not seen is not fixed")
		assert.Contains(t, n.checkResult("price-missing").Reason, "1 of 2 pages could not be judged")

		n.pageWith("/products/a", priced)
		n.page("/products/old")
		assert.Equal(t, []string{"finding-fixed /products/a price-missing"}, findings(n.night(0, checked...)))
		assert.Empty(t, n.night(0), "a check that is removed fixes nothing")
	})
}

func TestACheckWhosePatternMatchesNoPageHasNotPassed(t *testing.T) {
	n := newNights(t)
	n.page("/")
	n.night(0, "--config", n.file("politely.yaml", ownChecks))
	assert.EqualValues(t, "passed", n.checkResult("filler").State)
	assert.EqualValues(t, "not-checked", n.checkResult("price-missing").State)
	assert.Contains(t, n.checkResult("price-missing").Reason, "/products/")
}

func TestABadCheckIsRefusedWithItsLine(t *testing.T) {
	n := newNights(t)
	for text, want := range map[string]string{
		"checks: a":                                                   "line 1: checks: must be a list",
		"checks:\n- css:a":                                            "line 2: checks: each item needs lines",
		"checks:\n- require: css:a":                                   "line 2: checks: needs an id",
		"checks:\n- id: a":                                            "line 2: checks: needs require or forbid",
		"checks:\n- id: a\n  id: b":                                   "line 3: checks: id: the key is set twice",
		"checks:\n- id: a b":                                          "line 2: checks: id: \"a b\" must be",
		"checks:\n- id: a\n  url: [/]":                                "line 3: checks: url: needs one value",
		"checks:\n- id: a\n  requires: css:a":                         "line 3: checks: requires: unknown key",
		"checks:\n- id: a\n  require: css:a\n  forbid: css:b":         "line 2: checks: has both require and forbid",
		"checks:\n- id: a\n  forbid: regex:(":                         "line 3: checks: forbid: \"(\" is no regular expression",
		"checks:\n- id: a\n  forbid: css:a\n  severity: fatal":        "line 4: checks: severity: \"fatal\" must be one of",
		"checks:\n- id: a\n  forbid: css:a\n  url: products":          "line 4: checks: url: \"products\" must be a path",
		"checks:\n- forbid: css:a\n  id: broken-link":                 "line 3: checks: id: broken-link is a built-in check",
		"checks:\n- {id: a, forbid: css:a}\n- {id: a, forbid: css:b}": "line 3: checks: id: two checks have the id a",
		"checks:\n- id: a\n  require: css:main #price":                "line 3: checks: require: YAML takes \"#price\" for a comment",
		"extract:\n- a=css:main #price":                               "YAML takes \"#price\" for a comment",
		"extract:\n  a: css:main #price":                              "YAML takes \"#price\" for a comment",
		"check:\n- id: a":                                             "did you mean checks?",
	} {
		out := n.run("crawl", n.site.URL, "--config", n.file("politely.yaml", text))
		assert.Equal(t, 2, out.code, text)
		assert.Contains(t, out.stderr, want, text)
	}
	assert.Empty(t, n.site.Targets())
}
