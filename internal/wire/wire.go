// Package wire encodes records as tagged fields, much as Protocol Buffers do.
//
// A field is a key and a value. The key is a varint: twice the tag, plus 1 if
// the value is a length and that many bytes, and not a varint. Zero values are
// left out and unknown tags are skipped, so a record can gain fields freely.
//
// One function lists a record's fields, in rising order of tag, and serves for
// both writing and reading. A tag that has been released is never used for anything else.
package wire

import (
	"encoding/binary"
	"errors"
	"math"
)

// ErrMalformed reports data that no [Codec] wrote.
var ErrMalformed = errors.New("a record is malformed")

const noKey = math.MaxUint64

// A Codec either writes or reads. A reader leaves alone the fields that the data lacks.
type Codec struct {
	data    []byte
	reading bool
	// nextKey spares the fields that are unset a call: no key before it is left to read. It is 0 if unknown.
	nextKey uint64

	// The rest is for reading.
	at, end   int    // what is left of the innermost record
	copied    string // the end of data; texts are cut from it, to save an allocation for each
	malformed bool
}

// NewWriter returns a codec that appends to data.
func NewWriter(data []byte) Codec { return Codec{data: data, nextKey: noKey} }

// NewReader returns a codec that reads data. Nothing that it returns refers to data.
func NewReader(data []byte) Codec { return Codec{data: data, reading: true, end: len(data)} }

// Bytes returns what has been written.
func (c *Codec) Bytes() []byte { return c.data }

// Err reports whether reading has met malformed data. After that, every read gives zero.
func (c *Codec) Err() error {
	if c.malformed {
		return ErrMalformed
	}
	return nil
}

// WriteNumber writes a number that has no tag.
func (c *Codec) WriteNumber(n uint64) { c.data = binary.AppendUvarint(c.data, n) }

// ReadNumber reads a number that has no tag.
func (c *Codec) ReadNumber() uint64 {
	if c.at < c.end && c.data[c.at] < 0x80 { // most take one byte
		c.at++
		return uint64(c.data[c.at-1])
	}
	n, size := binary.Uvarint(c.data[c.at:c.end])
	if size <= 0 {
		c.fail()
		return 0
	}
	c.at += size
	return n
}

// ReadLength reads a count of things that follow, each of at least one byte.
func (c *Codec) ReadLength() int {
	length := c.ReadNumber()
	if length > uint64(c.end-c.at) {
		c.fail()
		return 0
	}
	return int(length)
}

// ReadText reads a text that has no tag.
func (c *Codec) ReadText() string { return c.ReadBytes(c.ReadNumber()) }

// ReadRest reads all that is left of the record.
func (c *Codec) ReadRest() string { return c.ReadBytes(uint64(c.end - c.at)) }

// ReadBytes reads a text that has neither a tag nor a length.
func (c *Codec) ReadBytes(count uint64) string {
	if count > uint64(c.end-c.at) {
		c.fail()
		return ""
	}
	length := int(count)
	if length == 0 {
		return ""
	}
	if c.copied == "" {
		c.copied = string(c.data[c.at:])
	}
	start := len(c.copied) - (len(c.data) - c.at)
	c.at += length
	return c.copied[start : start+length]
}

// Record codes a record that has no tag: its length, and then its fields.
func (c *Codec) Record(fields func(*Codec)) {
	if c.reading {
		outerEnd := c.enter()
		fields(c)
		c.leave(outerEnd)
		return
	}
	c.data = append(c.data, 0) // most lengths take one byte
	start := len(c.data)
	fields(c)
	c.fillInLength(start)
}

func (c *Codec) enter() (outerEnd int) {
	length := c.ReadLength()
	outerEnd = c.end
	c.end = c.at + length
	c.nextKey = 0
	return outerEnd
}

func (c *Codec) leave(outerEnd int) {
	c.at = c.end
	c.nextKey = 0
	if !c.malformed {
		c.end = outerEnd
	}
}

// fillInLength replaces the byte before start with the length of what follows it.
func (c *Codec) fillInLength(start int) {
	length := len(c.data) - start
	if length < 0x80 {
		c.data[start-1] = byte(length)
		return
	}
	var room [binary.MaxVarintLen64]byte
	prefix := binary.AppendUvarint(room[:0], uint64(length))
	c.data = append(c.data, prefix[1:]...)
	copy(c.data[start-1+len(prefix):], c.data[start:start+length])
	copy(c.data[start-1:], prefix)
}

func (c *Codec) fail() {
	c.malformed = true
	c.at = c.end
}

// find moves past the wanted key if the record has it, skipping the fields with lower keys.
func (c *Codec) find(wanted uint64) bool {
	for c.at < c.end {
		start := c.at
		key := c.ReadNumber()
		switch {
		case key == wanted:
			c.nextKey = 0
			return true
		case key > wanted:
			c.at = start
			c.nextKey = key
			return false
		case key&hasLength != 0:
			length := c.ReadLength()
			c.at += length
		default:
			c.ReadNumber()
		}
	}
	c.nextKey = noKey
	return false
}
