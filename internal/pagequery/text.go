package pagequery

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// textOf returns a node's text as a reader sees it, on one line.
func textOf(node *html.Node) string {
	if node.Type == html.TextNode || node.Type == html.CommentNode {
		return oneLine(node.Data)
	}
	var text strings.Builder
	writeChildren(&text, node)
	return oneLine(text.String())
}

func writeChildren(text *strings.Builder, parent *html.Node) {
	for node := range parent.ChildNodes() {
		switch {
		case node.Type == html.TextNode:
			text.WriteString(node.Data)
		case node.Type != html.ElementNode || holdsCode(node.DataAtom):
			continue
		case breaksLine(node.DataAtom):
			text.WriteByte(' ')
			writeChildren(text, node)
			text.WriteByte(' ')
		default:
			writeChildren(text, node)
		}
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// holdsCode is true for the elements whose text is a script, styles or unparsed markup.
func holdsCode(element atom.Atom) bool {
	switch element {
	case atom.Script, atom.Style, atom.Noscript, atom.Iframe:
		return true
	default:
		return false
	}
}

func breaksLine(element atom.Atom) bool {
	switch element {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Br, atom.Caption, atom.Dd, atom.Details,
		atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer, atom.Form,
		atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hr, atom.Legend, atom.Li,
		atom.Main, atom.Nav, atom.Ol, atom.Option, atom.P, atom.Pre, atom.Section, atom.Summary,
		atom.Table, atom.Td, atom.Th, atom.Title, atom.Tr, atom.Ul:
		return true
	default:
		return false
	}
}
