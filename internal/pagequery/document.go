package pagequery

import (
	"bytes"
	"errors"
	"fmt"
	"io"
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
	isLate   bool // a step has found the deadline passed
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
	if d.root == nil && d.parseErr == nil {
		d.root, d.parseErr = d.parse()
		d.deadline = time.Now().Add(maxTime) // the first expression has as long as the others
	}
	return d.root, d.parseErr
}

func (d *Document) parse() (*html.Node, error) {
	if estimateElements(d.body, d.isXML) > maxElements {
		return nil, fmt.Errorf("the page has more than %d elements, counting those that unclosed tags repeat", maxElements)
	}
	root, err := html.Parse(&timedReader{bytes.NewReader(d.markup()), time.Now().Add(maxTime)})
	if errors.Is(err, errTooSlow) {
		return nil, err
	}
	if err != nil {
		return nil, fmt.Errorf("the page cannot be parsed: %w", err)
	}
	emptyTemplates(root)
	return root, nil
}

// A timedReader ends a parse that takes too long, as one of badly nested tags can.
type timedReader struct {
	source   io.Reader
	deadline time.Time
}

func (r *timedReader) Read(buffer []byte) (int, error) {
	const betweenLooks = 4 << 10
	if time.Now().After(r.deadline) {
		return 0, errTooSlow
	}
	return r.source.Read(buffer[:min(len(buffer), betweenLooks)])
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

var errTooSlow = errors.New("it took more than " + maxTime.String())

// step is called for each small piece of work. It reads the clock only now and then.
func (d *Document) step() error {
	const stepsBetweenLooks = 16
	d.steps++
	if d.steps%stepsBetweenLooks == 0 && time.Now().After(d.deadline) {
		d.isLate = true
	}
	if d.isLate {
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
