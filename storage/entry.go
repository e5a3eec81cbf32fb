package storage

// An Entry is the small, changing part of a URL's record. Only stores need it; see [Ledger].
type Entry struct {
	ID  ID
	URL string
	Claim
	Serves  Role // see [Result]
	Outcome Outcome
	Reason  Reason
	Status  uint16
	Slot    Cursor // where its page and links are; 0 if it has none
}

// Queued reports whether the URL is wanted for more than it has been fetched for.
func (e *Entry) Queued() bool { return e.Role > e.Serves }

// Key is unique within a run. It keeps sitemaps apart from pages.
func (e *Entry) Key() string { return indexKey(e.URL, e.Role) }

func indexKey(url string, role Role) string {
	if role == RoleSitemap {
		return "s" + url
	}
	return url
}

// standing gives an outcome even to a URL that has no page record.
func (e *Entry) standing() (Outcome, Reason) {
	switch {
	case e.Slot != 0:
		return e.Outcome, e.Reason
	case e.Queued():
		return Skipped, ReasonNotReached
	case e.Skip != NoReason:
		return Skipped, e.Skip
	default:
		return NoOutcome, NoReason
	}
}

// AppendFacts encodes what the entry leaves out of its page, with a checksum.
func (e *Entry) AppendFacts(data []byte, page *Page) []byte {
	c := codec{data: data}
	number(&c, &e.ID)
	page.code(&c)
	return seal(c.data, len(data))
}

// Record joins the entry with what AppendFacts gave. facts is not read if there is no Slot.
func (e *Entry) Record(facts []byte) (Record, error) {
	record := Record{ID: e.ID, URL: e.URL, Claim: e.Claim, Page: Page{Status: int(e.Status)}}
	if record.Outcome, record.Reason = e.standing(); e.Slot == 0 {
		return record, nil
	}
	c, err := decoder(facts)
	if err != nil {
		return Record{}, err
	}
	number(&c, &record.ID)
	record.code(&c)
	return record, nil
}
