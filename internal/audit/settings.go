package audit

import "time"

// DefaultAgent is the search engine whose view is taken.
const DefaultAgent = "Googlebot"

// Settings tune the checks.
type Settings struct {
	Agent string
	Skip  []string // IDs of checks

	TitleLength, DescriptionLength Range // in columns
	MinWords                       int
	MaxClicks                      int
	MaxPageKB                      int
	SlowAfter                      time.Duration
	CertificateDays                int
}

// A Range includes both its ends.
type Range struct{ Min, Max int }

// DefaultSettings returns the usual thresholds.
func DefaultSettings() Settings {
	return Settings{
		Agent: DefaultAgent, TitleLength: Range{30, 60}, DescriptionLength: Range{70, 155},
		MinWords: 200, MaxClicks: 4, MaxPageKB: 2048, SlowAfter: 800 * time.Millisecond, CertificateDays: 14,
	}
}
