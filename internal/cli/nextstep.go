package cli

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/option"
	"github.com/politely/politely/internal/pipeline"
	"github.com/politely/politely/internal/report"
	"github.com/politely/politely/storage"
)

// A crawl that takes longer at the default pace is worth speeding up.
const longCrawl = 10 * time.Minute

// nextStep returns the one thing to do after a crawl. What makes the findings
// incomplete or misleading comes before the findings themselves.
func (s *summary) nextStep(result *pipeline.Result) string {
	run, audited := &result.Run, result.Summary
	switch {
	case run.State == storage.StateInterrupted:
		return "Run the same command to go on."
	case audited != nil && audited.LiveAddress != "":
		return "Most canonicals or links name another site. If that is this one when it is live, crawl with --as " + audited.LiveAddress
	case run.Config.Render == "" && scriptShells(audited) > 0:
		return fmt.Sprintf("Scripts build %s. To see what visitors see, add --render auto.", report.Count(scriptShells(audited), "page"))
	case run.Counts.SkippedFor[storage.ReasonMaxPages] > 0:
		return "Raise --max-pages to crawl the whole site."
	case run.State == storage.StatePartial && len(result.SetAside) > 0:
		return "See how each host answered: " + s.command("export hosts")
	case audited == nil:
		return "For the findings, run: " + s.command("report --out audit.html")
	default:
		return s.stepAfterAudit(result)
	}
}

func (s *summary) stepAfterAudit(result *pipeline.Result) string {
	audited, config := result.Summary, &result.Run.Config
	hasDefaultPace := config.DelayFollowsServer && !config.AutoPace && !result.Run.Site.Mapping().IsFolder()
	switch {
	case audited.Diff != nil && len(audited.NewCauses()) > 0:
		return "See all that changed: " + s.command("diff")
	case audited.Totals.AtLeast(audit.Warning) > 0:
		return "Fix the first cause above. To list each place to edit: " + s.command("export sources --out todo.csv")
	case hasDefaultPace && result.CrawlTook > longCrawl:
		return "If the server is your own, --pace auto makes the next crawl quicker."
	case len(audited.Causes) > 0:
		return "Nothing is urgent. Open the report for the notices."
	default:
		return "Run the same command later, to be told what has changed."
	}
}

func scriptShells(audited *report.Summary) int {
	if audited == nil {
		return 0
	}
	for _, group := range audited.Groups {
		if group.ID == "script-shell" {
			return group.Count
		}
	}
	return 0
}

// command returns a command line that reads the crawl's store.
func (s *summary) command(arguments string) string { return "politely " + arguments + s.storeFlag }

var plainWord = regexp.MustCompile(`^[\w./:\\-]+$`)

// storeFlag returns what another command needs to find this store, with a space before it.
func (s *settings) storeFlag() string {
	switch {
	case s.isFromVariable("store"):
		return ""
	case s.database != nil:
		return " --store URL" // the real one may hold a password
	case s.state == s.flags.Lookup("state").DefValue || s.isFromVariable("state"):
		return ""
	case plainWord.MatchString(s.state):
		return " --state " + s.state
	default:
		return " --state '" + strings.ReplaceAll(s.state, "'", `'\''`) + "'"
	}
}

func (s *settings) isFromVariable(name string) bool { return s.sources[name] == option.Variable(name) }
