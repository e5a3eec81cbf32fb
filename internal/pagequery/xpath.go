package pagequery

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/antchfx/htmlquery"
	"github.com/antchfx/xpath"
	"golang.org/x/net/html"
)

// An xPath is kept as text. A compiled one holds the state of its evaluation, so each page compiles its own.
type xPath string

func parseXPath(source string) (finder, error) {
	if _, err := xpath.Compile(source); err != nil {
		return nil, fmt.Errorf("%q is no XPath 1.0 expression: %w", source, err)
	}
	// The library ignores whatever follows a whole expression, unless it expects a closing bracket there.
	for _, enclosed := range []string{"(" + source + ")", "*[" + source + "]"} {
		if _, err := xpath.Compile(enclosed); err != nil {
			return nil, fmt.Errorf("%q is no XPath 1.0 expression: there is stray text after its end", source)
		}
	}
	// It finds a wrong type of argument only when it evaluates.
	trial := Expression{finder: xPath(source)}
	if problem := trial.Test(new(Document)).Problem; problem != "" {
		return nil, fmt.Errorf("%q: %s", source, problem)
	}
	return xPath(source), nil
}

func (x xPath) find(d *Document, found *values) (err error) {
	root, err := d.dom()
	if err != nil {
		return err
	}
	compiled, err := xpath.Compile(string(x))
	if err != nil {
		return err
	}
	defer func() {
		cause := recover() // the library has no other way to fail, or to be stopped
		if stopped, ok := cause.(error); ok && errors.Is(stopped, errTooSlow) {
			err = errTooSlow
		} else if cause != nil {
			err = fmt.Errorf("the XPath cannot be evaluated: %.200v", cause)
		}
	}()
	switch result := compiled.Evaluate(&navigator{*htmlquery.CreateXPathNavigator(root), d}).(type) {
	case *xpath.NodeIterator:
		addNodes(found, root, result)
	case string:
		if text := strings.TrimSpace(result); text != "" {
			found.add(text)
		}
	case float64:
		isFalse := found.firstOnly && result == 0
		if !isFalse && !math.IsNaN(result) {
			found.add(strconv.FormatFloat(result, 'f', -1, 64))
		}
	case bool:
		if result || !found.firstOnly {
			found.add(strconv.FormatBool(result))
		}
	default:
		return errors.New("the XPath gives no nodes, text, number or truth value")
	}
	return nil
}

// addNodes adds each node once and in the page's order. The library keeps to neither.
func addNodes(found *values, root *html.Node, nodes *xpath.NodeIterator) {
	const itself = "" // in place of an attribute's name
	chosen := map[*html.Node][]string{}
	for nodes.MoveNext() {
		at := nodes.Current().(*navigator)
		part := itself
		if at.NodeType() == xpath.AttributeNode {
			part = at.LocalName()
		}
		if !slices.Contains(chosen[at.Current()], part) {
			chosen[at.Current()] = append(chosen[at.Current()], part)
		}
	}
	if chosen[root] != nil && !found.add(textOf(root)) {
		return
	}
	for node := range root.Descendants() {
		parts := chosen[node]
		if slices.Contains(parts, itself) && !isBlankText(node) && !found.add(textOf(node)) {
			return
		}
		for _, a := range node.Attr {
			if slices.Contains(parts, a.Key) && !found.add(strings.TrimSpace(a.Val)) {
				return
			}
		}
	}
}

func isBlankText(node *html.Node) bool {
	return node.Type == html.TextNode && strings.TrimSpace(node.Data) == ""
}

// A navigator is the library's, with the document's time limit.
type navigator struct {
	htmlquery.NodeNavigator
	document *Document
}

func (n *navigator) Copy() xpath.NodeNavigator { return new(*n) }

func (n *navigator) MoveTo(other xpath.NodeNavigator) bool {
	return n.NodeNavigator.MoveTo(&other.(*navigator).NodeNavigator)
}

// NodeType is asked of every node that an expression visits.
func (n *navigator) NodeType() xpath.NodeType {
	if err := n.document.step(); err != nil {
		panic(err)
	}
	return n.NodeNavigator.NodeType()
}
