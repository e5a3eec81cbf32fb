package weburl

import (
	"bytes"
	"strings"
)

const (
	maxCachedReferences = 16 << 10
	maxCachedKeyLength  = 512
)

// A Resolver resolves the links of one page after another, far faster than
// [Resolve] and with the same results. It is not safe for concurrent use.
type Resolver struct {
	base, origin, folder string

	cache map[string]string // from context and reference to URL; "" if there is none
	key   []byte
}

// SetBase sets the canonical URL that later references are relative to.
func (r *Resolver) SetBase(base string) {
	r.base, r.origin, r.folder = base, Origin(base), Folder(base)
}

// Append appends the canonical form of ref to dst. It reports false if ref is
// invalid or is no http or https URL.
func (r *Resolver) Append(dst, ref []byte) (extended []byte, ok bool) {
	if len(ref) > 0 && min(ref[0], ref[len(ref)-1]) <= ' ' {
		ref = bytes.TrimFunc(ref, func(c rune) bool { return c <= ' ' })
	}
	if fragment := bytes.IndexByte(ref, '#'); fragment == 0 || len(ref) == 0 {
		return append(dst, r.base...), true
	} else if fragment > 0 {
		ref = ref[:fragment+1] // the "#" keeps a space before it from being trimmed
	}
	if prefix, rest, plain := r.splitPlain(bytes.TrimSuffix(ref, []byte("#"))); plain {
		return append(append(dst, prefix...), rest...), true
	}
	if origin, rest := r.splitAbsolute(bytes.TrimSuffix(ref, []byte("#"))); origin != "" {
		return append(append(dst, origin...), rest...), true
	}
	if scheme := schemeOf(ref); len(scheme) > 0 && !bytes.EqualFold(scheme, []byte("http")) && !bytes.EqualFold(scheme, []byte("https")) {
		return dst, false
	}
	resolved := r.resolveCached(ref)
	return append(dst, resolved...), resolved != ""
}

// schemeOf returns nil unless ref starts with letters and a colon.
func schemeOf(ref []byte) []byte {
	for i, c := range ref {
		if c == ':' {
			return ref[:i]
		}
		if c|0x20 < 'a' || c|0x20 > 'z' {
			break
		}
	}
	return nil
}

// splitPlain recognises the references, nearly all in practice, that resolve to
// a part of the base followed by a part of the reference.
func (r *Resolver) splitPlain(ref []byte) (prefix string, rest []byte, plain bool) {
	switch n := len(r.origin); {
	case ref[0] == '/':
		return r.origin, ref, !bytes.HasPrefix(ref, []byte("//")) && isPlain(ref)
	case len(ref) > n && ref[n] == '/' && string(ref[:n]) == r.origin:
		return r.origin, ref[n:], isPlain(ref[n:])
	case ref[0] == '?':
		return "", nil, false
	}
	prefix, rest = r.folder, bytes.TrimPrefix(ref, []byte("./"))
	for len(prefix) > len(r.origin)+1 && bytes.HasPrefix(rest, []byte("../")) {
		prefix, rest = prefix[:strings.LastIndexByte(prefix[:len(prefix)-1], '/')+1], rest[len("../"):]
	}
	return prefix, rest, isPlain(rest)
}

// splitAbsolute recognises a plain path on another origin. Only the origin then
// needs the parser, and it is far more often in the cache than the whole URL.
func (r *Resolver) splitAbsolute(ref []byte) (origin string, rest []byte) {
	if !isAbsolute(ref) {
		return "", nil
	}
	host := bytes.IndexByte(ref, '/') + len("//")
	length := bytes.IndexByte(ref[host:], '/')
	if path := host + length; length > 0 && isPlain(ref[path:]) && isPlain(ref[host:path]) && bytes.IndexByte(ref[host:path], '?') < 0 {
		return strings.TrimSuffix(r.resolveCached(ref[:path]), "/"), ref[path:]
	}
	return "", nil
}

func isAbsolute(ref []byte) bool {
	return bytes.HasPrefix(ref, []byte("https://")) || bytes.HasPrefix(ref, []byte("http://"))
}

// isPlain reports that text has no scheme, no dot segment, and nothing to escape.
func isPlain(text []byte) bool {
	previous := byte('/')
	for _, c := range text {
		if !plainBytes[c] || c == '.' && previous == '/' {
			return false
		}
		previous = c
	}
	return true
}

var plainBytes = func() (plain [256]bool) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~/?=&+,;@!$()*") {
		plain[c] = true
	}
	return plain
}()

func (r *Resolver) resolveCached(ref []byte) string {
	context := r.context(ref)
	r.key = append(append(append(r.key[:0], context...), ' '), ref...)
	resolved, found := r.cache[string(r.key)]
	if found {
		return resolved
	}
	if context == "" { // saves parsing the base
		resolved, _ = Parse(string(ref)) // "" stands for any error
	} else {
		resolved, _ = Resolve(context, string(ref))
	}
	if r.cache == nil || len(r.cache) >= maxCachedReferences {
		r.cache = make(map[string]string)
	}
	if len(r.key) <= maxCachedKeyLength {
		r.cache[string(r.key)] = resolved
	}
	return resolved
}

// context returns as much of the base as can affect ref, so that pages share cache entries.
func (r *Resolver) context(ref []byte) string {
	switch {
	case isAbsolute(ref):
		return ""
	case ref[0] == '/':
		return r.origin
	case ref[0] == '?' || bytes.IndexByte(ref, ':') >= 0: // "http:" alone is the base itself
		return r.base
	default:
		return r.folder
	}
}
