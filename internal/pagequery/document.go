package pagequery

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/politely/politely/storage/facts"
)

// A Document is a page that expressions are evaluated on, by one goroutine. Its DOM
// and its JSON-LD are parsed when an expression first needs them.
type Document struct {
	body      []byte
	truncated bool
	isXML     bool

	root     *html.Node
	parseErr error
	graph    *graph
	lowered  []byte

	deadline time.Time // of the current expression
	steps    int
}

// NewDocument takes a response's HTML in UTF-8, and does not change it.
func NewDocument(body []byte, response *facts.Response) *Document {
	return &Document{
		body:      bytes.TrimPrefix(body, []byte("\uFEFF")),
		truncated: response.Truncated,
		isXML:     response.ContentType == "application/xhtml+xml",
	}
}

var selfClosingTag = regexp.MustCompile(`<([\w:-]+)((?:[^<>"']|"[^"<]*"|'[^'<]*')*)/>`)

// markup returns what an HTML parser reads rightly. To that, the <script/> of XHTML would take in the rest of the page.
func (d *Document) markup() []byte {
	if d.isXML {
		return selfClosingTag.ReplaceAll(d.body, []byte("<$1$2></$1>"))
	}
	return d.body
}

func (d *Document) dom() (*html.Node, error) {
	if d.root != nil || d.parseErr != nil {
		return d.root, d.parseErr
	}
	root, err := html.Parse(bytes.NewReader(d.markup()))
	if err != nil {
		d.parseErr = fmt.Errorf("the page cannot be parsed: %w", err)
		return nil, d.parseErr
	}
	emptyTemplates(root)
	d.root = root
	d.deadline = time.Now().Add(maxTime)
	return root, nil
}

// emptyTemplates does as browsers do, where a template's content is no part of the page. That of a shadow root is shown.
func emptyTemplates(node *html.Node) {
	if node.DataAtom == atom.Template {
		if _, isShown := attribute(node, "shadowrootmode"); !isShown {
			node.FirstChild = nil
			node.LastChild = nil
		}
	}
	for child := range node.ChildNodes() {
		emptyTemplates(child)
	}
}

var errTooSlow = errors.New("the expression took more than " + maxTime.String())

// step is called for each small piece of work. It reads the clock only now and then.
func (d *Document) step() error {
	const stepsBetweenLooks = 16
	d.steps++
	if d.steps%stepsBetweenLooks == 0 && time.Now().After(d.deadline) {
		return errTooSlow
	}
	return nil
}

func attribute(element *html.Node, name string) (value string, ok bool) {
	i := slices.IndexFunc(element.Attr, func(a html.Attribute) bool {
		if a.Namespace != "" {
			return strings.EqualFold(a.Namespace+":"+a.Key, name)
		}
		return strings.EqualFold(a.Key, name)
	})
	if i < 0 {
		return "", false
	}
	return element.Attr[i].Val, true
}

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
