package pagefacts

import (
	"bytes"

	"github.com/tdewolff/parse/v2/html"
)

// tdewolff's lexer was made for minifying. This file steers it round the places
// where it reads a page otherwise than a browser does; the tests hold the
// result to x/net/html's tree.

// next returns the next token outside raw text.
func (s *Scanner) next(ahead []byte) (html.TokenType, []byte) {
	switch {
	case len(ahead) < len("<a>"):
	case isLetter(ahead[1]):
		return s.nextStartTag(ahead)
	case ahead[1] != '!':
	case bytes.HasPrefix(ahead, []byte("<!-->")) || bytes.HasPrefix(ahead, []byte("<!--->")),
		ahead[2] == '[' && !s.inForeign() && !s.xhtml: // HTML has no CDATA
		return html.CommentToken, s.skip(min(indexOrEnd(ahead, '>')+1, len(ahead)))
	}
	token, _ := s.lexer.Next()
	return token, s.lexer.Text()
}

// nextStartTag keeps the lexer from taking "<a/href" for a name, and a whole
// svg, math or xml element for one token, by showing it other bytes.
func (s *Scanner) nextStartTag(ahead []byte) (html.TokenType, []byte) {
	end := 2
	for end < len(ahead)-1 && isLetter(ahead[end]) {
		end++
	}
	if end < len(ahead)-1 && ahead[end] == '/' && ahead[end+1] != '>' {
		ahead[end] = ' '
	}
	first := ahead[1] | 0x20
	if end == len("<svg") && (first == 's' || first == 'x') || end == len("<math") && first == 'm' {
		ahead[1] = 'z'
	}
	token, _ := s.lexer.Next()
	ahead[1] = first
	return token, s.lexer.Text()
}

// rawContent returns the content of an element that holds no markup, and moves up to its end tag.
func (s *Scanner) rawContent(name []byte) []byte {
	ahead := s.ahead()
	end := len(ahead)
	if string(name) != "plaintext" {
		end = endTagIn(ahead, name)
	}
	if string(name) == "script" && bytes.Contains(ahead[:end], []byte("<!--")) {
		_, text := s.lexer.Next() // which knows how a script hides its end tag in a comment
		return text
	}
	s.forgetRawElement()
	return s.skip(end)
}

func (s *Scanner) forgetRawElement() { *s.lexer = *html.NewLexer(s.input) }

func endTagIn(text, name []byte) int {
	for at := 0; ; at++ {
		if at += indexOrEnd(text[at:], '<'); at+len("</")+len(name) >= len(text) {
			return len(text)
		}
		if tag := text[at+1:]; tag[0] == '/' && bytes.EqualFold(tag[1:1+len(name)], name) && bytes.IndexByte([]byte(spaces+"/>"), tag[1+len(name)]) >= 0 {
			return at
		}
	}
}

func (s *Scanner) ahead() []byte { return s.input.Bytes()[s.input.Offset():] }

func (s *Scanner) skip(n int) []byte {
	s.input.Move(n)
	return s.input.Shift()
}

func indexOrEnd(text []byte, c byte) int {
	if i := bytes.IndexByte(text, c); i >= 0 {
		return i
	}
	return len(text)
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
