package offline

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/politely/politely/internal/weburl"
)

const (
	extension = ".md"
	indexName = "index"

	// In bytes. With a hash and the extension, a path stays within the 260 characters of old Windows programs.
	maxNameSize = 100
	maxPathSize = 200
)

// reserved are the devices of Windows, which any extension still names.
var reserved = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)

// fileName returns the path of a page's file, with slashes. It depends on the URL alone, and differs from
// any other URL's even where case and Unicode forms count for nothing: either it spells the URL
// exactly, in lower-case ASCII, or it ends in "~" and the URL's hash. No folder ends in the extension.
func fileName(pageURL string) string {
	n := namer{isExact: true}
	origin := weburl.Origin(pageURL)
	route, query, hasQuery := strings.Cut(strings.TrimPrefix(pageURL, origin+"/"), "?")
	segments := strings.Split(route, "/")
	last := segments[len(segments)-1]

	name := indexName
	if last != "" {
		name = n.safe(last)
	}
	if hasQuery {
		name = n.safe(cmp.Or(last, indexName) + "_" + query)
	}
	if hasQuery || last == indexName {
		n.isExact = false
	}

	path := n.originFolder(origin)
	for _, segment := range segments[:len(segments)-1] {
		folder := n.folder(segment)
		if len(path)+len(folder)+len(name) > maxPathSize {
			n.isExact = false
			break
		}
		path += "/" + folder
	}
	if !n.isExact {
		const hashSize = 10
		hash := sha256.Sum256([]byte(pageURL))
		name += "~" + strings.ToLower(base32.StdEncoding.EncodeToString(hash[:hashSize]))
	}
	return path + "/" + name + extension
}

// A namer notes whether the names that it has made can be told from those of any other URL.
type namer struct{ isExact bool }

// originFolder joins with "+", which no safe name has. https and its usual port go without saying.
func (n *namer) originFolder(origin string) string {
	parsed, err := url.Parse(origin)
	if err != nil {
		n.isExact = false
		return "site"
	}
	folder := n.safe(parsed.Hostname())
	if parsed.Scheme != "https" {
		folder += "+" + parsed.Scheme
	}
	if parsed.Port() != "" {
		folder += "+" + parsed.Port()
	}
	return folder
}

func (n *namer) folder(segment string) string {
	name := n.safe(segment)
	if stem, isLikeFile := strings.CutSuffix(name, extension); isLikeFile {
		n.isExact = false
		return stem + "-md"
	}
	return name
}

// safe keeps the letters and digits of any script.
func (n *namer) safe(escaped string) string {
	text, err := url.PathUnescape(escaped)
	if err != nil {
		text = escaped
	}
	var safe strings.Builder
	for _, c := range norm.NFC.String(strings.ToLower(text)) {
		if safe.Len() >= maxNameSize {
			break
		}
		if unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.Is(unicode.M, c) || c == '.' || c == '_' {
			safe.WriteRune(c)
		} else {
			safe.WriteByte('-')
		}
	}
	// A leading dot hides a file, a leading dash passes for an option, and Windows drops a final dot.
	name := strings.TrimRight(strings.TrimLeft(safe.String(), ".-"), ".")
	if name == "" || reserved.MatchString(name) {
		name = "_" + name
	}
	if name != escaped || strings.ContainsFunc(name, func(c rune) bool { return c > unicode.MaxASCII }) {
		n.isExact = false
	}
	return name
}
