package maintext

import (
	"strconv"

	"golang.org/x/net/html"

	tags "github.com/politely/politely/internal/htmltoken"
	"github.com/politely/politely/internal/maintext/outline"
	"github.com/politely/politely/internal/weburl"
)

// A copier makes the tree that is converted to Markdown. In that tree text is always in a paragraph,
// heading, item or cell, and no block is within a link or emphasis.
type copier struct {
	chosen   *Chooser
	page     *outline.Page
	pictures map[int32]bool // the nodes of those that are kept
	resolver weburl.Resolver
	// spare is how many bytes may yet go into what the page need not spell out: whole URLs and empty cells.
	spare int

	line     *html.Node // takes inline content; nil between paragraphs
	pending  []byte     // text that is not yet in the line
	format   format     // of the pending text
	lastLink copiedLink
}

// A target says where and how content is added.
type target struct {
	container *html.Node
	format    format
	nesting   int  // of lists and quotations
	isFlat    bool // the container is a heading or a cell, which has one line
}

const (
	// maxNesting bounds the indentation of each line.
	maxNesting = 12
	maxSpare   = 16 << 20
)

func (c *copier) copy(chosen *Chooser, pageURL string) *html.Node {
	c.chosen, c.page, c.spare = chosen, chosen.page, maxSpare
	c.pictures = chosen.pictures()
	c.line, c.pending, c.lastLink = nil, c.pending[:0], copiedLink{}
	c.setBase(pageURL)
	root := newElement("div")
	c.copyChildren(0, target{container: root})
	c.endLine()
	return root
}

func newElement(name string, attributes ...html.Attribute) *html.Node {
	return &html.Node{Type: html.ElementNode, Data: name, Attr: attributes}
}

func addElement(parent *html.Node, name string, attributes ...html.Attribute) *html.Node {
	element := newElement(name, attributes...)
	parent.AppendChild(element)
	return element
}

func addText(parent *html.Node, text string) {
	parent.AppendChild(&html.Node{Type: html.TextNode, Data: text})
}

func removeIfEmpty(element *html.Node) {
	if element.FirstChild == nil {
		element.Parent.RemoveChild(element)
	}
}

func (c *copier) copyChildren(parent int32, to target) {
	for child := range c.page.Children(parent) {
		c.copyNode(child, to)
	}
}

func (c *copier) copyNode(index int32, to target) {
	switch node := &c.page.Nodes[index]; {
	case node.Traits&outline.Omitted != 0:
	case node.Tag == 0:
		c.copyText(node, to)
	case node.Traits&outline.Inline != 0:
		c.copyInline(index, to)
	default:
		c.endBlock(to)
		c.copyBlock(index, to)
		c.endBlock(to)
	}
}

// hasContent reports whether a box may have anything that is kept.
func (c *copier) hasContent(box *outline.Box) bool {
	return box != nil && (c.chosen.likely(box) > 0 || c.pictures[box.Node])
}

func (c *copier) copyBlock(element int32, to target) {
	tag, box := c.page.Nodes[element].Tag, c.page.BoxOf(element)
	switch {
	case tag == tags.Hr && c.pictures[element] && !to.isFlat:
		addElement(to.container, "hr")
	case !c.hasContent(box):
	case to.isFlat:
		to.format.isCode = to.format.isCode || outline.IsPreformatted(tag)
		c.copyChildren(element, to)
	case outline.IsPreformatted(tag):
		c.copyListing(box, to)
	case outline.HeadingLevel(tag) > 0 && box.End-box.First <= 2:
		to.isFlat = true
		c.copyInto(addElement(to.container, tag.String()), element, to)
	case tag == tags.Blockquote && to.nesting < maxNesting:
		to.nesting++
		c.copyInto(addElement(to.container, "blockquote"), element, to)
	case outline.IsList(tag) && to.nesting < maxNesting:
		c.copyList(element, to)
	case tag == tags.Table:
		c.copyTable(element, to)
	default:
		c.copyChildren(element, to)
	}
}

// copyInto copies an element's content into a new container, which goes again if it stays empty.
func (c *copier) copyInto(container *html.Node, element int32, to target) {
	to.container = container
	c.copyChildren(element, to)
	c.endLine()
	removeIfEmpty(container)
}

func (c *copier) copyList(element int32, to target) {
	list := addElement(to.container, "ul")
	if c.page.Nodes[element].Tag == tags.Ol {
		list.Data = "ol"
		const highest = 100_000_000 // Markdown allows nine digits
		if start, err := strconv.Atoi(c.page.AnyAttribute(element, "start")); err == nil && start >= 0 && start < highest {
			list.Attr = []html.Attribute{{Key: "start", Val: strconv.Itoa(start)}}
		}
	}
	to.nesting++
	for child := range c.page.Children(element) {
		c.copyItem(list, child, to)
	}
	removeIfEmpty(list)
}

// copyItem copies a child of a list. Authors often put a sublist or a listing beside the item that it belongs to.
func (c *copier) copyItem(list *html.Node, child int32, to target) {
	node := &c.page.Nodes[child]
	isItem := node.Tag == tags.Li || c.holdsItem(child)
	if isItem && node.Tag != tags.Li {
		for inner := range c.page.Children(child) {
			c.copyItem(list, inner, to)
		}
		return
	}
	if isItem || list.LastChild == nil {
		addElement(list, "li")
	}
	to.container = list.LastChild
	c.copyNode(child, to)
	c.endLine()
	removeIfEmpty(list.LastChild)
}

// holdsItem reports whether an element only wraps items of the list around it.
func (c *copier) holdsItem(element int32) bool {
	node := &c.page.Nodes[element]
	if outline.IsList(node.Tag) || node.Traits&outline.Omitted != 0 {
		return false
	}
	for child := range c.page.Children(element) {
		if c.page.Nodes[child].Tag == tags.Li {
			return true
		}
	}
	return false
}
