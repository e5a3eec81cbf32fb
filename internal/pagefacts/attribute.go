package pagefacts

import "bytes"

const spaces = " \t\n\r\f"

// hasWord reports whether a space-separated list has any of the words, in any letter case.
func hasWord(list []byte, words ...string) bool {
	for len(list) > 0 {
		var field []byte
		field, list = cutWord(list)
		for _, word := range words {
			if len(field) == len(word) && bytes.EqualFold(field, []byte(word)) {
				return true
			}
		}
	}
	return false
}

// cutWord splits a list at its first space or control character.
func cutWord(list []byte) (word, rest []byte) {
	for i, c := range list {
		if c <= ' ' {
			return list[:i], list[i+1:]
		}
	}
	return list, nil
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
