// Package pagefacts takes links and audit facts from an HTML page in one pass,
// without building a tree, and from the headers that came with it.
package pagefacts

import (
	"bytes"

	"github.com/cespare/xxhash/v2"
	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/html"

	"github.com/politely/politely/storage"
)

const (
	// Version must grow whenever the same response would give other facts or
	// links. A record with another version is fetched in full.
	Version = 1

	// MaxRefs is the most links that are taken from one page.
	MaxRefs = 100_000
)

// A Ref is a link as the page wrote it, with character references decoded.
type Ref struct {
	Href, Text []byte
	Kind       storage.LinkKind
	Nofollow   bool
	NoAlt      bool
}

// A Document is the result of a scan. Base, Refs and Text are valid only until the
// scanner is used again or the body changes.
type Document struct {
	Facts      storage.HTML
	Directives []storage.Directive
	Base       []byte // of the first base element; nil if there is none
	Refs       []Ref
	Text       []byte // visible, with white space collapsed
	Truncated  bool   // there were more than MaxRefs
}

// A Scanner reuses its buffers from page to page. It is not safe for concurrent use.
type Scanner struct {
	Document
	input *parse.Input
	lexer *html.Lexer
	xhtml bool

	text       []byte // the visible text, with white space collapsed
	decoded    []byte // backs every value that had to be rewritten
	anchors    []uint32
	attributes []attribute // of the current tag

	raw                          rawText
	link, heading                span
	foreign, templates, noscript int // depth within svg or math, template, noscript
}

// rawText says what the next text token is, after a tag whose content is not markup.
type rawText uint8

const (
	visibleText rawText = iota
	ignoredText
	titleText
	labelText
	jsonLDText
)

// A span is an open element whose text is wanted.
type span struct {
	open  bool
	start int    // in Scanner.text
	label []byte // stands in if there is no text
	ref   int    // index in Refs
}

// Scan reads UTF-8 HTML. It may change the letter case of tags in body.
func (s *Scanner) Scan(body []byte, xhtml bool) Document {
	input := parse.NewInputBytes(bytes.TrimPrefix(body, []byte("\uFEFF")))
	defer input.Restore()
	*s = Scanner{
		Document: Document{Refs: s.Refs[:0]}, input: input, lexer: html.NewLexer(input), xhtml: xhtml,
		text: s.text[:0], decoded: s.decoded[:0], anchors: s.anchors[:0], attributes: s.attributes,
	}
	for s.step() {
	}
	s.closeLink()
	s.closeHeading()

	text := bytes.TrimSuffix(s.text, []byte(" "))
	s.Text = text
	s.Facts.Anchors = storage.NewAnchors(s.anchors)
	s.Facts.Words, s.Facts.TextHash = countWords(text), xxhash.Sum64(text)
	return s.Document
}

func (s *Scanner) step() (more bool) {
	raw := s.raw
	s.raw = visibleText
	switch token, _ := s.next(raw); token {
	case html.ErrorToken:
		return false
	case html.StartTagToken:
		return s.readTag()
	case html.EndTagToken:
		s.endTag(s.lexer.Text())
	case html.TextToken:
		s.addText(raw, s.lexer.Text())
	default:
	}
	return true
}

// next steers the lexer round the two places where it would lose links that a
// browser finds. It takes all of an svg, math or xml element as one token, up
// to the end of the page if the element is self-closed or has an odd quote; so
// it is shown another name. And it reads on past the empty comment "<!-->".
func (s *Scanner) next(raw rawText) (html.TokenType, []byte) {
	ahead := s.input.Bytes()[s.input.Offset():]
	if raw != visibleText || len(ahead) < len("<svg>") || ahead[0] != '<' {
		return s.lexer.Next()
	}
	switch first := ahead[1] | 0x20; {
	case first == 's' && ahead[2]|0x20 == 'v', first == 'm' && ahead[2]|0x20 == 'a', first == 'x' && ahead[3]|0x20 == 'l':
		ahead[1] = 'z'
		token, data := s.lexer.Next()
		ahead[1] = first
		return token, data
	case bytes.HasPrefix(ahead, []byte("<!-->")) || bytes.HasPrefix(ahead, []byte("<!--->")):
		s.input.Move(bytes.IndexByte(ahead, '>') + 1)
		return html.CommentToken, s.input.Shift()
	}
	return s.lexer.Next()
}

func (s *Scanner) readTag() (more bool) {
	name := s.lexer.Text()
	s.attributes = s.attributes[:0]
	token, _ := s.lexer.Next()
	for ; token == html.AttributeToken; token, _ = s.lexer.Next() {
		s.attributes = append(s.attributes, attribute{s.lexer.AttrKey(), s.lexer.AttrVal()})
	}
	if token == html.ErrorToken {
		return false // browsers drop a tag that the page ends in
	}
	s.startTag(name)
	// HTML ignores the slash in "<script/>". XHTML and SVG do not.
	if token == html.StartTagVoidToken && (s.xhtml || s.foreign > 0) {
		s.endTag(name)
		if s.raw != visibleText {
			s.raw, s.lexer = visibleText, html.NewLexer(s.input)
		}
	}
	return true
}

func (s *Scanner) addRef(ref Ref) (added bool) {
	if len(s.Refs) == MaxRefs {
		s.Truncated = true
		return false
	}
	s.Refs = append(s.Refs, ref)
	return true
}
