package weburl

import (
	"bytes"
	"strings"
)

const (
	maxCachedOrigins = 1024
	maxOriginLength  = 300
)

// A Resolver resolves the links of one page after another, with the same results as [Resolve].
// It writes out ordinary references itself, some thirty times as fast, and leaves the odd
// ones to the full parser. It is not safe for concurrent use.
type Resolver struct {
	base string
	// The starts of base: up to "//", up to the path, up to the last slash of the path, and up to the query.
	scheme, origin, folder, file string

	origins map[string]string // from an unusual origin as written to its canonical form, or to "" if it is invalid
}

// SetBase sets the canonical URL that later references are relative to.
func (r *Resolver) SetBase(base string) {
	r.base = base
	r.scheme = base[:strings.IndexByte(base, ':')+1]
	r.origin = Origin(base)
	r.folder = Folder(base)
	r.file, _, _ = strings.Cut(base, "?")
}

// Append appends the canonical form of ref to dst. It reports false if ref is
// invalid or is no http or https URL.
func (r *Resolver) Append(dst, ref []byte) (extended []byte, ok bool) {
	if hasOuterSpace(ref) {
		ref = bytes.TrimFunc(ref, func(c rune) bool { return c <= ' ' })
	}
	if len(ref) == 0 || ref[0] == '#' {
		return append(dst, r.base...), true
	}
	if extended, ok := r.appendOrdinary(dst, ref); ok {
		return extended, true
	}
	if hasOtherScheme(ref) {
		return dst, false
	}
	resolved, err := Resolve(r.base, string(ref))
	return append(dst, resolved...), err == nil
}

// appendOrdinary reports false for a reference that needs the full parser.
func (r *Resolver) appendOrdinary(dst, ref []byte) (extended []byte, ok bool) {
	start := len(dst)
	switch {
	case ref[0] == '?':
		return appendQuery(append(dst, r.file...), ref)
	case isAbsolute(ref):
		colon := bytes.IndexByte(ref, ':')
		return r.appendFromHost(append(dst, ref[:colon+1]...), start, ref[colon+len("://"):])
	case bytes.HasPrefix(ref, []byte("//")):
		return r.appendFromHost(append(dst, r.scheme...), start, ref[len("//"):])
	case ref[0] == '/':
		return appendPath(append(dst, r.folder[:len(r.origin)+1]...), start+len(r.origin), ref[1:])
	case mayHaveScheme(ref):
		return nil, false
	default:
		return appendPath(append(dst, r.folder...), start+len(r.origin), ref)
	}
}

// appendFromHost takes a dst that has the URL's scheme from start on, and the part of a reference that follows its "//".
func (r *Resolver) appendFromHost(dst []byte, start int, rest []byte) (extended []byte, ok bool) {
	end := 0
	for end < len(rest) && rest[end] != '/' && rest[end] != '?' && rest[end] != '#' {
		end++
	}
	authority, rest := rest[:end], rest[end:]
	dst = append(dst, "//"...)
	dst = append(dst, authority...)
	if string(dst[start:]) != r.origin && !isPlainName(authority) {
		origin := r.canonicalOrigin(dst[start:], authority)
		if origin == "" {
			return nil, false
		}
		dst = append(dst[:start], origin...)
	}
	root := len(dst)
	return appendPath(append(dst, '/'), root, bytes.TrimPrefix(rest, []byte("/")))
}

// isPlainName reports a host name that is its own canonical form: in lower case, and with no
// port, no punycode, and no last label that could make it an IP address.
func isPlainName(host []byte) bool {
	labelStart := 0
	for i, c := range host {
		switch {
		case c == '.' && i > labelStart:
			labelStart = i + 1
		case c == '-' && (i == labelStart || host[i-1] == '-'):
			return false
		case c != '-' && !isLowerCase(c) && !isDigit(c):
			return false
		}
	}
	return labelStart < len(host) && isLowerCase(host[labelStart])
}

func isLowerCase(c byte) bool { return 'a' <= c && c <= 'z' }

// canonicalOrigin returns "" unless the origin is valid, and is read alike whatever follows it.
func (r *Resolver) canonicalOrigin(written, authority []byte) string {
	if origin, found := r.origins[string(written)]; found {
		return origin
	}
	isOdd := func(c rune) bool { return c <= ' ' || c == '\\' || c == '@' }
	if len(authority) == 0 || len(written) > maxOriginLength || bytes.ContainsFunc(authority, isOdd) {
		return ""
	}
	if r.origins == nil || len(r.origins) == maxCachedOrigins {
		r.origins = map[string]string{}
	}
	root, _ := Parse(string(written)) // "" stands for any error
	origin := strings.TrimSuffix(root, "/")
	r.origins[string(written)] = origin
	return origin
}

func hasOuterSpace(ref []byte) bool {
	return len(ref) > 0 && (ref[0] <= ' ' || ref[len(ref)-1] <= ' ')
}

func isAbsolute(ref []byte) bool {
	return bytes.HasPrefix(ref, []byte("https://")) || bytes.HasPrefix(ref, []byte("http://"))
}

// mayHaveScheme reports a colon in the first segment.
func mayHaveScheme(ref []byte) bool {
	colon := bytes.IndexByte(ref, ':')
	return colon >= 0 && !bytes.ContainsAny(ref[:colon], "/?#")
}

// hasOtherScheme reports whether ref starts with a scheme that is neither http nor https.
func hasOtherScheme(ref []byte) bool {
	scheme := schemeOf(ref)
	return len(scheme) > 0 && !bytes.EqualFold(scheme, []byte("http")) && !bytes.EqualFold(scheme, []byte("https"))
}

// schemeOf returns nil unless ref starts with letters and a colon.
func schemeOf(ref []byte) []byte {
	for i, c := range ref {
		if c == ':' {
			return ref[:i]
		}
		if !isLowerCase(c | 0x20) {
			break
		}
	}
	return nil
}
