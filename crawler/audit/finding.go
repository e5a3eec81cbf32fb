package audit

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

// A Finding is one fault, however many pages it touches.
type Finding struct {
	// ID is the same for the same fault in every run.
	ID       FindingID
	Cause    CauseID // shared by the findings that one edit would fix
	Check    *Check
	Severity Severity // the check's, unless this case is graver or milder
	URL      string   // the thing at fault
	// Detail is the evidence. It may quote crawled text, so escape it before you show it.
	Detail string
	// Sources holds the first five of the SourceCount pages that refer to URL or share its fault. [Audit.Sources] has them all.
	Sources     []Source
	SourceCount int
	// File and Line are those of the first place to edit, in a crawl of a folder. They are loaded with Sources.
	File string
	Line int
	// New is false if the run given to [Audit.CompareWith] has the finding too, unless it has since spread to many more pages.
	New bool

	robotsLine int        // at fault, if URL is a robots.txt
	reach      uint32     // SourceCount, or more if it was more of late
	wasTold    bool       // it is among the earlier findings
	unproven   bool       // it rests on pages that this run did not see, so it has yet to be told
	referrers  []queue.ID // become Sources when they are loaded
	subjects   []queue.ID // the URLs that the finding is about
	from       *referrers // all the pages that refer to URL, or nil
	given      []Source   // all that a check of the site reported
	isSiteWide bool       // one setting gives it to all its pages
	weight     float64    // of its pages, once a Tally has it
}

// IsAbout reports whether the fault is one of the given URL, which is a record of the audited run.
func (f *Finding) IsAbout(record *storage.Record) bool { return slices.Contains(f.subjects, record.ID) }

// referredBy names the pages that refer to the finding's URL. They may be nil.
func (f Finding) referredBy(from *referrers) Finding {
	if from != nil {
		f.referrers = from.first()
		f.from = from
		f.SourceCount = from.count
	}
	return f
}

// A FindingID is a hash of the check's ID and of what identifies the fault.
type FindingID uint64

// String returns the ID as the exports give it.
func (id FindingID) String() string { return hexadecimal(uint64(id)) }

func hexadecimal(id uint64) string {
	return hex.EncodeToString(binary.BigEndian.AppendUint64(make([]byte, 0, 8), id))
}

func findingID(check *Check, key string) FindingID {
	return FindingID(hashWords(cmp.Or(check.sameFaultAs, check.ID), weburl.Key(key)))
}

// hashWords hashes the words with a space between each two.
func hashWords(words ...string) uint64 {
	text := make([]byte, 0, 256) // most fit on the stack
	for _, word := range words {
		text = append(text, word...)
		text = append(text, ' ')
	}
	return xxh3.Hash(text[:len(text)-1])
}
