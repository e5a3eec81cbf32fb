package maintext

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// fitEmphasis moves punctuation out of emphasis that touches a word. CommonMark would show the
// asterisks of a**"b"**c, and Chinese and Japanese have no spaces to prevent that.
func fitEmphasis(line *html.Node) {
	for node := line.FirstChild; node != nil; {
		next := node.NextSibling
		if text := emphasizedText(node); text != nil {
			movePunctuationOut(node, text)
		}
		node = next
	}
}

// emphasizedText returns the text within one or more kinds of emphasis, or nil.
func emphasizedText(node *html.Node) *html.Node {
	inner := node
	for inner.Type == html.ElementNode && (inner.Data == "strong" || inner.Data == "em" || inner.Data == "del") {
		inner = inner.FirstChild
	}
	if inner == node || inner.Type != html.TextNode {
		return nil
	}
	return inner
}

func movePunctuationOut(emphasis, text *html.Node) {
	if before := emphasis.PrevSibling; before != nil && before.Type == html.TextNode {
		if last, _ := utf8.DecodeLastRuneInString(before.Data); !isBetweenWords(last) {
			rest := strings.TrimLeftFunc(text.Data, isBetweenWords)
			before.Data += strings.TrimSuffix(text.Data, rest)
			text.Data = rest
		}
	}
	if after := emphasis.NextSibling; after != nil && after.Type == html.TextNode {
		if first, _ := utf8.DecodeRuneInString(after.Data); !isBetweenWords(first) {
			rest := strings.TrimRightFunc(text.Data, isBetweenWords)
			after.Data = strings.TrimPrefix(text.Data, rest) + after.Data
			text.Data = rest
		}
	}
	if text.Data == "" {
		emphasis.Parent.RemoveChild(emphasis)
	}
}

func isBetweenWords(r rune) bool {
	return unicode.IsSpace(r) || unicode.IsPunct(r) || unicode.IsSymbol(r)
}
