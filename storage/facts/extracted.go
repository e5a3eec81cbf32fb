package facts

// An Extracted is what one of the user's expressions found in a page.
type Extracted struct {
	Name string // of the extractor; "" for a check's expression
	// Key is a hash of the name and the expression. Only values of the same key can be compared.
	Key    uint64
	Values []string
	// Problem says why values may be missing. If it is set and there are none, nothing is known.
	Problem string
}

// Known reports whether the expression gave an answer, be it that nothing matches.
func (e *Extracted) Known() bool { return e.Problem == "" || len(e.Values) > 0 }

// FindExtracted returns the result that has the key, or nil.
func FindExtracted(results []Extracted, key uint64) *Extracted {
	for i := range results {
		if results[i].Key == key {
			return &results[i]
		}
	}
	return nil
}
