package sitemap

import (
	"net/mail"
	"time"
)

// The W3C's forms of a date, and the ways in which sites get them wrong.
var lastModLayouts = []string{
	time.RFC3339, time.DateOnly, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05",
	time.DateTime, "2006-01-02 15:04:05Z07:00", "2006-01-02Z07:00", "2006-01", "2006",
}

// ParseLastMod reads an entry's LastMod, which in RSS is a date as in mail. One without a zone is taken for UTC.
func ParseLastMod(text string) (date time.Time, ok bool) {
	for _, layout := range lastModLayouts {
		if date, err := time.Parse(layout, text); err == nil {
			return date, true
		}
	}
	date, err := mail.ParseDate(text)
	return date, err == nil
}
