package facts

import (
	"crypto/sha256"
	"encoding/hex"
	"time"
)

// A BodyID names stored bytes by their content. The zero value names none.
type BodyID [16]byte

// BodyIDOf returns the start of the content's SHA-256.
func BodyIDOf(content []byte) BodyID {
	sum := sha256.Sum256(content)
	return BodyID(sum[:len(BodyID{})])
}

// IsZero reports whether the ID names nothing.
func (id BodyID) IsZero() bool { return id == BodyID{} }

func (id BodyID) String() string { return hex.EncodeToString(id[:]) }

// Kept says where the store has a response. It passes from run to run for as long as 304s confirm it.
type Kept struct {
	At   time.Time // when the response arrived
	Head BodyID    // the status line and the headers
	Body BodyID    // as served, without any content coding; zero if it is empty
	DOM  BodyID    // the page as a browser built it, in UTF-8; zero unless it was rendered

	Cut    bool // the body went on
	Masked bool // a secret was taken out, so reading the response again may give other facts
}

// IDs returns those that are not zero. Kept may be nil.
func (k *Kept) IDs() (ids []BodyID) {
	if k == nil {
		return nil
	}
	for _, id := range []BodyID{k.Head, k.Body, k.DOM} {
		if !id.IsZero() {
			ids = append(ids, id)
		}
	}
	return ids
}
