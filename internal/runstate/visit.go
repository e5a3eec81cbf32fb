package runstate

import (
	"time"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/wire"
)

// A Visit is what a run that does not ask for every URL notes with each result.
type Visit struct {
	// Why is the reason for which this run asked, and Every the revisit-every of the last run that did.
	Why   queue.Due
	Every int
	// Template is the same for the URLs that were alike before this run.
	Template uint32

	// LastMod and Listed are what the sitemaps had said of the URL when it was asked or carried.
	LastMod queue.Stamp
	Listed  bool
	// WasLinked says that links led to it in the baseline. If they do not now, UnlinkedSince says from when.
	WasLinked     bool
	UnlinkedSince time.Time

	// Changes has a bit for each of the last runs, the lowest for this one. It is set if a prompted request found a change.
	Changes uint8
	// MayChangeAgain says that it has just changed, and that its lastmod would hide a second change on that day.
	MayChangeAgain bool
	// Silent says that an unprompted request found a change: in this run or, if the result is carried, in the one before.
	Silent bool
	// CameOrWent says that the URL has begun or ceased to work.
	CameOrWent bool

	// Feed holds a hash of each entry of a feed.
	Feed string
	// Announced holds the URLs of its new entries that the baseline does not know.
	Announced []string
}

// VisitFields lists what is stored of a visit.
func VisitFields(c *wire.Codec, v *Visit) {
	wire.Number(c, 1, &v.Why)
	wire.Number(c, 2, &v.Every)
	wire.Number(c, 3, &v.Template)
	wire.Number(c, 4, &v.LastMod)
	wire.Bool(c, 5, &v.Listed)
	wire.Bool(c, 6, &v.WasLinked)
	wire.Time(c, 7, &v.UnlinkedSince)
	wire.Number(c, 8, &v.Changes)
	wire.Bool(c, 9, &v.Silent)
	wire.Bool(c, 10, &v.CameOrWent)
	wire.Text(c, 11, &v.Feed)
	wire.Texts(c, 12, &v.Announced)
	wire.Bool(c, 13, &v.MayChangeAgain)
}
