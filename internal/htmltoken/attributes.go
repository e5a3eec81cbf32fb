package htmltoken

import "iter"

// Has reports whether a StartTag has any of a set of attributes.
func (t *Tokenizer) Has(anyOf Attr) bool { return t.present&anyOf != 0 }

// Value returns the decoded value of a StartTag's attribute, and nil only if it is absent.
// Of two with one name, the first counts. The value is valid until Reset.
func (t *Tokenizer) Value(name Attr) []byte {
	if !t.Has(name) {
		return nil
	}
	return t.decodeValue(t.values[name.index()])
}

// RawValue is Value without the cost of decoding, for those who only look for a keyword.
func (t *Tokenizer) RawValue(name Attr) []byte {
	if !t.Has(name) {
		return nil
	}
	value := t.values[name.index()]
	return t.page[value.start:value.end]
}

// Attributes reads a StartTag again, and yields each name as written with its decoded value.
func (t *Tokenizer) Attributes() iter.Seq2[[]byte, []byte] {
	return func(yield func(name, value []byte) bool) {
		for at := skip(t.page, t.nameEnd, space|slash); at < t.end-len(">"); {
			_, nameEnd := attrTable.read(t.page, at, endsAttrName)
			value, end := readValue(t.page, nameEnd)
			if !yield(t.page[at:nameEnd], t.decodeValue(value)) {
				return
			}
			at = skip(t.page, end, space|slash)
		}
	}
}

// readAttributes notes where the values are. It returns the offset of the tag's ">", or else the length of the page.
func (t *Tokenizer) readAttributes(at int) (closing int, hasSlash bool) {
	page := t.page
	for {
		name := skip(page, at, space|slash)
		if name == len(page) || page[name] == '>' {
			return name, name > at && page[name-1] == '/'
		}
		var (
			index  uint8
			length int
			value  span
		)
		if name+len(`longest="`) <= len(page) {
			index, length = attrTable.guess(eightAt(page, name))
		}
		at = name + length
		if index != 0 && string(page[at:at+2]) == `="` { // as nearly all are written
			value = span{at + 2, indexFrom(page, at+2, '"')}
			at = min(value.end+1, len(page))
		} else {
			index, at = attrTable.read(page, name, endsAttrName)
			value, at = readValue(page, at)
		}
		if attr := Attr(1) << (index % 64); !t.Has(attr) {
			t.present |= attr
			t.values[index%64] = value
		}
	}
}

// readValue reads what follows an attribute's name.
func readValue(page []byte, nameEnd int) (value span, end int) {
	at := skip(page, nameEnd, space)
	if at == len(page) || page[at] != '=' {
		return span{at, at}, at
	}
	at = skip(page, at+1, space)
	if at < len(page) && (page[at] == '"' || page[at] == '\'') {
		end = indexFrom(page, at+1, page[at])
		return span{at + 1, end}, min(end+1, len(page))
	}
	end = at
	for end < len(page) && classes[page[end]]&(space|closer) == 0 {
		end++
	}
	return span{at, end}, end
}
