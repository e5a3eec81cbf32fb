package queue

// A Due is the reason for which a URL is asked in a run that does not ask for all. Package recrawl decides it.
type Due uint8

// The numbers are stored. Of several reasons, the later in this list is kept.
const (
	NotDue Due = iota

	// These come with no sign of a change.
	DueInTurn
	DueAsSample   // none of its template was in turn, or the one that was has changed
	DueDistrusted // others of its template or site have changed without a sign

	DueRestless  // it changes often
	DueNeighbour // it leads, or may lead, to a URL that came or went
	DueAsHub     // it links to many pages like one that no link leads to
	DueLostLinks
	DueListing  // its entry in a sitemap or feed came, went or moved
	DueFaulty   // it has an open error
	DueUnusable // the earlier record cannot serve this run
	DueNew
	DueStart
	DueFeed // a start page announces it
)

// IsUnprompted reports a request that no sign of a change gave cause for.
func (d Due) IsUnprompted() bool { return DueInTurn <= d && d <= DueDistrusted }

// A Stamp stands for a lastmod. It is 0 if there is none, and a later date has a greater one.
type Stamp uint32
