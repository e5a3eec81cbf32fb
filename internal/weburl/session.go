package weburl

import (
	"bytes"
	"strings"
)

// WithoutSession drops the well-known session parameters from a canonical URL, in place.
func WithoutSession(url []byte) []byte {
	if bytes.IndexByte(url, '=') < 0 {
		return url
	}
	inQuery := false
	for at := lengthBefore(url, '?', ';'); at < len(url); at++ {
		separator := url[at]
		inQuery = inQuery || separator == '?'
		startsParameter := separator == ';' || separator == '?' || inQuery && separator == '&'
		if !startsParameter {
			continue
		}
		end := at + 1 + parameterLength(url[at+1:], inQuery)
		if !isSession(url[at+1 : end]) {
			at = end - 1
			continue
		}
		if separator == '?' && end < len(url) { // the next parameter becomes the first
			url[end] = '?'
		}
		url = append(url[:at], url[end:]...)
		at--
	}
	return url
}

func parameterLength(rest []byte, inQuery bool) int {
	if inQuery {
		return lengthBefore(rest, '&', ';')
	}
	return lengthBefore(rest, '/', '?', ';')
}

// lengthBefore returns the offset of the first of the bytes in text, or else its length.
func lengthBefore(text []byte, ends ...byte) int {
	for _, end := range ends {
		if at := bytes.IndexByte(text, end); at >= 0 {
			text = text[:at]
		}
	}
	return len(text)
}

func isSession(parameter []byte) bool {
	const longestName = len("aspsessionidabcdefgh")
	rawName, value, hasValue := bytes.Cut(parameter, []byte("="))
	if !hasValue || len(rawName) < len("sid") || len(rawName) > longestName {
		return false
	}
	switch name := strings.ToLower(string(rawName)); name {
	case "jsessionid", "phpsessid", "cfid", "cftoken", "cgisessid", "oscsid", "zenid", "force_sid", "oxsid", "moodlesession":
		return true
	case "sid", "sessid", "sessionid", "session_id": // these also number stories and conference talks
		return len(value) == 32 && len(bytes.Trim(value, "0123456789abcdefABCDEF")) == 0
	default:
		return strings.HasPrefix(name, "aspsessionid")
	}
}
