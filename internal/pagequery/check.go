package pagequery

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/robots"
)

const (
	maxChecks       = 100
	maxMessageBytes = 1000
)

// A Check is a parsed check of the user's own. Its Severity is set, and in lower case.
type Check struct {
	runstate.PageCheck
	Expression *Expression // that is required or forbidden
	urls       robots.Patterns
}

// AppliesTo reports whether the check's pattern, if it has one, matches the URL.
func (c *Check) AppliesTo(url string) bool { return c.URL == "" || c.urls.Match(url) }

// A CheckError says what is wrong with one of a list of checks.
type CheckError struct {
	Index int    // in the list
	Key   string // at fault, as in YAML; "" for the check as a whole
	Err   error
}

func (e *CheckError) Error() string {
	if e.Key == "" {
		return fmt.Sprintf("check %d: %v", e.Index+1, e.Err)
	}
	return fmt.Sprintf("check %d: %s: %v", e.Index+1, e.Key, e.Err)
}

// ParseChecks returns a [*CheckError] for the first check that is wrong.
func ParseChecks(declared []runstate.PageCheck) ([]Check, error) {
	if len(declared) > maxChecks {
		return nil, &CheckError{Index: maxChecks, Err: fmt.Errorf("the limit is %d checks", maxChecks)}
	}
	var checks []Check
	for i := range declared {
		check, faultyKey, err := parseCheck(declared[i])
		if err != nil {
			return nil, &CheckError{i, faultyKey, err}
		}
		if slices.ContainsFunc(checks, func(other Check) bool { return other.ID == check.ID }) {
			return nil, &CheckError{i, "id", fmt.Errorf("two checks have the id %s", check.ID)}
		}
		checks = append(checks, check)
	}
	return checks, nil
}

var validID = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN_.-]*$`)

func parseCheck(declared runstate.PageCheck) (check Check, faultyKey string, err error) {
	check.PageCheck = declared
	check.Severity = cmp.Or(strings.ToLower(check.Severity), "warning")
	switch {
	case check.ID == "":
		return check, "", errors.New("needs an id, such as price-missing")
	case !validID.MatchString(check.ID) || isTooLong(check.ID):
		return check, "id", fmt.Errorf("%.100q must be up to 64 letters, digits, '-', '_' or '.', such as price-missing", check.ID)
	case !slices.Contains([]string{"error", "warning", "notice"}, check.Severity):
		return check, "severity", fmt.Errorf("%.100q must be one of error, warning, notice", declared.Severity)
	case check.URL != "" && !isPattern(check.URL):
		return check, "url", fmt.Errorf("%.100q must be a path in robots.txt syntax, such as /products/ or /*.html$", check.URL)
	case len(check.Message) > maxMessageBytes || !isText(check.Message):
		return check, "message", fmt.Errorf("must be text of at most %d bytes", maxMessageBytes)
	case check.Require != "" && check.Forbid != "":
		return check, "", errors.New("has both require and forbid; make two checks of it")
	case check.Require == "" && check.Forbid == "":
		return check, "", errors.New("needs require or forbid, such as 'require: css:.price'")
	}
	check.urls = robots.NewPatterns([]string{check.URL, norm.NFC.String(check.URL)})
	check.Expression, err = ParseExpression(check.Require + check.Forbid)
	if check.Require != "" {
		return check, "require", err
	}
	return check, "forbid", err
}

func isPattern(text string) bool {
	return (strings.HasPrefix(text, "/") || strings.HasPrefix(text, "*")) && isText(text)
}
