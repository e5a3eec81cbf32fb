package storage

import (
	"fmt"

	"github.com/politely/politely/internal/bodypack"
	"github.com/politely/politely/storage/facts"
)

// A Body is a part of a kept response, compressed. Its method Unpack gives the content.
type Body = bodypack.Body

// BodyError is for stores. It describes a body that a record refers to, and that has no sound copy.
func BodyError(id facts.BodyID, cause error) error {
	return fmt.Errorf("%w: body %s %w", ErrDamaged, id, cause)
}

// BodiesUsed is for stores. It returns the bodies that the batch's records refer to.
// They must be kept for as long as the run is.
func (b *Batch) BodiesUsed() (ids []facts.BodyID) {
	for i := range b.Results {
		for page := &b.Results[i].Page; page != nil; page = page.LastGood {
			ids = append(ids, page.Kept.IDs()...)
		}
	}
	return ids
}
