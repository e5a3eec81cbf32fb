package pagequery

import (
	"slices"

	"github.com/politely/politely/internal/runstate"
	"github.com/politely/politely/storage/facts"
)

// A Set is all that a run asks of its pages. The zero value asks nothing. It is safe for concurrent use.
type Set struct {
	extractors Extractors
	checks     []Check
}

// NewSet parses a run's extractors and checks.
func NewSet(config *runstate.Config) (Set, error) {
	extractors, err := ParseExtractors(config.Extract)
	if err != nil {
		return Set{}, err
	}
	checks, err := ParseChecks(config.Checks)
	return Set{extractors, checks}, err
}

// Evaluate returns the values for the fields of the same names in [facts.HTML]. body is in UTF-8.
func (s *Set) Evaluate(url string, body []byte, response *facts.Response) (extracted, tested []facts.Extracted) {
	tests := s.testsFor(url)
	if len(s.extractors) == 0 && len(tests) == 0 {
		return nil, nil
	}
	document := NewDocument(body, response)
	for _, expression := range tests {
		tested = append(tested, expression.Test(document))
	}
	return s.extractors.Extract(document), tested
}

// testsFor returns the expressions of the checks that apply to a URL, each once.
func (s *Set) testsFor(url string) (tests []*Expression) {
	for i := range s.checks {
		check := &s.checks[i]
		isSame := func(other *Expression) bool { return other.Key() == check.Expression.Key() }
		if check.AppliesTo(url) && !slices.ContainsFunc(tests, isSame) {
			tests = append(tests, check.Expression)
		}
	}
	return tests
}

// IsAnsweredBy reports whether a page's facts have a result for all that the set asks of it.
func (s *Set) IsAnsweredBy(url string, page *facts.HTML) bool {
	_, _, complete := s.Pick(url, page)
	return complete
}

// Pick is [Set.Evaluate] from the results that an earlier run stored. It leaves out those that only that run asked for.
func (s *Set) Pick(url string, page *facts.HTML) (extracted, tested []facts.Extracted, complete bool) {
	tests := s.testsFor(url)
	for _, extractor := range s.extractors {
		extracted = appendStored(extracted, page.Extracted, extractor.Key)
	}
	for _, expression := range tests {
		tested = appendStored(tested, page.Tested, expression.Key())
	}
	return extracted, tested, len(extracted) == len(s.extractors) && len(tested) == len(tests)
}

// appendStored passes over a result that ran out of time, as another try may do better.
func appendStored(picked, stored []facts.Extracted, key uint64) []facts.Extracted {
	result := facts.FindExtracted(stored, key)
	if result == nil || result.Problem == errTooSlow.Error() {
		return picked
	}
	return append(picked, *result)
}
