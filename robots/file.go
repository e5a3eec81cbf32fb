package robots

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
)

// GoogleSizeLimit is how many bytes of a file Google reads. The cautious
// reading also obeys what follows.
const GoogleSizeLimit = 500 << 10

// A File is a parsed robots.txt.
type File struct {
	text    []byte // UTF-8
	utf16   bool   // how it was saved
	records []record
}

// A record is a line that means something in at least one reading.
type record struct {
	value  []byte
	line   int32
	means  directive
	google bool // Google's parser understands the line too
}

// A Sitemap is a Sitemap line. Its URL is as written, and may be relative.
type Sitemap struct {
	URL  string
	Line int
}

// Parse reads a robots.txt. Every input is a valid file: lines that mean
// nothing are ignored. The result does not refer to text.
func Parse(text []byte) *File {
	file := &File{utf16: bytes.HasPrefix(text, []byte("\xFF\xFE")) || bytes.HasPrefix(text, []byte("\xFE\xFF"))}
	if file.utf16 {
		// The decoder replaces what is invalid, so it cannot fail.
		file.text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder().Bytes(text)
	} else {
		file.text = bytes.Clone(text)
	}
	const typicalLineLength = 24
	file.records = make([]record, 0, len(file.text)/typicalLineLength+1)
	for line := range lines(file.text) {
		if found := file.recordOf(line); found.means != unknown {
			file.records = append(file.records, found)
		}
	}
	return file
}

func (f *File) recordOf(l line) record {
	found := record{value: l.value, line: int32(l.number)}
	if len(l.key) == 0 {
		return found
	}
	if found.means = knownDirective(l.key); found.means == unknown {
		found.means = guessDirective(l.key)
	} else {
		found.google = !f.utf16 && l.end <= GoogleSizeLimit
	}
	return found
}

// Line returns the text of the line with the given number, or "" if there is none.
func (f *File) Line(number int) string {
	for line := range lines(f.text) {
		if line.number == number {
			return string(trimSpace(line.text))
		}
	}
	return ""
}

// Sitemaps returns the file's Sitemap lines, which belong to no group.
func (f *File) Sitemaps() []Sitemap {
	var found []Sitemap
	for _, r := range f.records {
		if r.means == sitemap && len(r.value) > 0 {
			found = append(found, Sitemap{URL: string(r.value), Line: int(r.line)})
		}
	}
	return found
}
