package storage

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"time"
)

// bbolt has no checksums of its own, so every value ends in a CRC-32.
const checksumSize = 4

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

var errChecksum = fmt.Errorf("%w: a record fails its checksum", ErrDamaged)

// seal appends the checksum of data[start:].
func seal(data []byte, start int) []byte {
	return binary.LittleEndian.AppendUint32(data, crc32.Checksum(data[start:], castagnoli))
}

func unseal(value []byte) ([]byte, error) {
	size := len(value) - checksumSize
	if size < 0 || crc32.Checksum(value[:size], castagnoli) != binary.LittleEndian.Uint32(value[size:]) {
		return nil, errChecksum
	}
	return value[:size], nil
}

// jsonRecord is the set of records that are few enough to be stored as JSON.
type jsonRecord interface{ Run | Host | RobotsFile }

func encodeJSON[R jsonRecord](record *R) ([]byte, error) {
	data, err := json.Marshal(record)
	return seal(data, 0), err
}

func decodeJSON[R jsonRecord](value []byte) (record R, err error) {
	if value, err = unseal(value); err == nil {
		err = json.Unmarshal(value, &record)
	}
	return record, err
}

// A codec writes or reads a record's fields in order, so that one list of the
// fields serves both ways. It reads only what has passed its checksum.
type codec struct {
	data    []byte
	reading bool
	tail    string // a copy of the end of data; texts are cut from it, to save an allocation for each
}

type integer interface {
	~uint8 | ~uint16 | ~uint32 | ~uint64 | ~int | ~int64
}

func number[N integer](c *codec, n *N) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, uint64(*n))
		return
	}
	value, size := binary.Uvarint(c.data)
	*n, c.data = N(value), c.data[size:]
}

func (c *codec) flags(flags ...*bool) {
	var bits uint8
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	if number(c, &bits); c.reading {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}

func (c *codec) texts(texts ...*string) {
	for _, text := range texts {
		c.text(text)
	}
}

func (c *codec) text(text *string) {
	if !c.reading {
		c.data = appendText(c.data, *text)
		return
	}
	size, skip := binary.Uvarint(c.data)
	if *text, c.data = "", c.data[skip:]; size > 0 {
		if c.tail == "" {
			c.tail = string(c.data)
		}
		*text, c.data = c.tail[len(c.tail)-len(c.data):][:size], c.data[size:]
	}
}

func appendText(data []byte, text string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}

func (c *codec) time(t *time.Time) {
	var milliseconds int64
	if !t.IsZero() {
		milliseconds = t.UnixMilli()
	}
	if number(c, &milliseconds); c.reading && milliseconds != 0 {
		*t = time.UnixMilli(milliseconds).UTC()
	}
}

// length codes the length of a list; the caller codes its items.
func length[Item any](c *codec, list *[]Item) {
	size := len(*list)
	if number(c, &size); c.reading && size > 0 {
		*list = make([]Item, size)
	}
}

// present codes whether a part is there; the caller codes its fields.
func present[Part any](c *codec, part **Part) bool {
	there := *part != nil
	if c.flags(&there); c.reading && there {
		*part = new(Part)
	}
	return there
}
