package wire

import "time"

// A Tag numbers a field within its record, from 1.
type Tag uint32

const hasLength = 1

func (t Tag) numberKey() uint64 { return uint64(t) << 1 }

func (t Tag) bytesKey() uint64 { return uint64(t)<<1 | hasLength }

// has reports whether the field's value is to be coded next. A writer writes the key if the field is set.
func (c *Codec) has(key uint64, isSet bool) bool {
	if c.reading {
		return c.find(key)
	}
	if isSet {
		c.WriteNumber(key)
	}
	return isSet
}

// mayHave is false for a writer, and for a reader that knows the field to be missing. It is small enough to be inlined.
func (c *Codec) mayHave(tag Tag) bool { return c.nextKey>>1 <= uint64(tag) }

type integer interface {
	~uint8 | ~uint16 | ~uint32 | ~uint64 | ~int | ~int64
}

// Number codes an integer.
func Number[N integer](c *Codec, tag Tag, n *N) {
	if *n != 0 || c.mayHave(tag) {
		codeNumber(c, tag, n)
	}
}

func codeNumber[N integer](c *Codec, tag Tag, n *N) {
	if !c.has(tag.numberKey(), *n != 0) {
		return
	}
	if c.reading {
		*n = N(c.ReadNumber())
	} else {
		c.WriteNumber(uint64(*n))
	}
}

// Bool codes a flag.
func Bool(c *Codec, tag Tag, flag *bool) {
	if *flag || c.mayHave(tag) {
		codeBool(c, tag, flag)
	}
}

func codeBool(c *Codec, tag Tag, flag *bool) {
	if !c.has(tag.numberKey(), *flag) {
		return
	}
	if c.reading {
		*flag = c.ReadNumber() != 0
	} else {
		c.WriteNumber(1)
	}
}

// Time codes a time to the millisecond. It is read in UTC.
func Time(c *Codec, tag Tag, t *time.Time) {
	if !c.has(tag.numberKey(), !t.IsZero()) {
		return
	}
	if c.reading {
		*t = time.UnixMilli(int64(c.ReadNumber())).UTC()
	} else {
		c.WriteNumber(uint64(t.UnixMilli()))
	}
}

// Text codes any bytes, of any length.
func Text(c *Codec, tag Tag, text *string) {
	if *text != "" || c.mayHave(tag) {
		codeTaggedText(c, tag, text)
	}
}

func codeTaggedText(c *Codec, tag Tag, text *string) {
	if c.has(tag.bytesKey(), *text != "") {
		codeText(c, text)
	}
}

func codeText(c *Codec, text *string) {
	if c.reading {
		*text = c.ReadText()
		return
	}
	c.WriteNumber(uint64(len(*text)))
	c.data = append(c.data, *text...)
}

// Hash codes 16 bytes.
func Hash[H ~[16]byte](c *Codec, tag Tag, hash *H) {
	raw := [16]byte(*hash)
	if !c.has(tag.bytesKey(), raw != [16]byte{}) {
		return
	}
	text := string(raw[:])
	codeText(c, &text)
	if c.reading {
		copy(raw[:], text)
		*hash = raw
	}
}

// Texts codes a list of texts.
func Texts(c *Codec, tag Tag, texts *[]string) {
	for i := 0; hasItem(c, tag, texts, i); i++ {
		codeText(c, &(*texts)[i])
	}
}

// List codes a list of records.
func List[Item any](c *Codec, tag Tag, list *[]Item, fields func(*Codec, *Item)) {
	for i := 0; hasItem(c, tag, list, i); i++ {
		c.Record(func(c *Codec) { fields(c, &(*list)[i]) })
	}
}

// hasItem reports whether item i is to be coded next. Each item repeats the list's key.
func hasItem[Item any](c *Codec, tag Tag, list *[]Item, i int) bool {
	found := c.has(tag.bytesKey(), i < len(*list))
	if found && c.reading {
		*list = append(*list, *new(Item))
	}
	return found
}

// Optional codes a record that may be nil.
func Optional[Part any](c *Codec, tag Tag, part **Part, fields func(*Codec, *Part)) {
	if !c.has(tag.bytesKey(), *part != nil) {
		return
	}
	if c.reading {
		*part = new(Part)
	}
	c.Record(func(c *Codec) { fields(c, *part) })
}
