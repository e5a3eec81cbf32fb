package maintext

import (
	"bytes"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	tags "github.com/politely/politely/internal/htmltoken"
	"github.com/politely/politely/internal/maintext/outline"
)

// A format is how a run of text is marked up.
type format struct {
	link                          int32 // the node
	isStrong, isItalic, isDeleted bool
	isCode, inCell                bool
}

func (c *copier) copyInline(element int32, to target) {
	switch c.page.Nodes[element].Tag {
	case tags.Br:
		c.breakLine(to)
	case tags.Img:
		c.copyImage(element, to)
	case tags.A:
		to.format.link = element
	case tags.B, tags.Strong:
		to.format.isStrong = true
	case tags.I, tags.Em:
		to.format.isItalic = true
	case tags.Del, tags.S, tags.Strike:
		to.format.isDeleted = true
	case tags.Code, tags.Tt, tags.Kbd, tags.Samp:
		to.format.isCode = true
	default:
	}
	if to.format.isCode { // Markdown has no emphasis within code
		to.format.isStrong, to.format.isItalic, to.format.isDeleted = false, false, false
	}
	c.copyChildren(element, to)
}

func (c *copier) copyText(node *outline.Node, to target) {
	if len(bytes.TrimSpace(node.Text())) == 0 {
		c.addSpace()
		return
	}
	if node.Block == outline.NoBlock || int(node.Block) >= len(c.chosen.kept) || !c.chosen.kept[node.Block] {
		return
	}
	if node.Traits&outline.Parted != 0 {
		c.addSpace()
	}
	c.beginRun(to)
	c.pending = outline.AppendPrintable(c.pending, node.Text())
}

func (c *copier) addSpace() {
	if c.line != nil {
		c.pending = append(c.pending, ' ')
	}
}

// beginRun makes ready for content in the target's format.
func (c *copier) beginRun(to target) {
	if c.format != to.format {
		c.endRun()
	}
	c.format = to.format
	switch {
	case c.line != nil:
	case to.isFlat || to.container.Data == "li" && to.container.FirstChild == nil:
		c.line = to.container
	default:
		c.line = addElement(to.container, "p")
	}
}

// endRun adds the pending text to the line. The spaces at its ends stay outside its markup.
func (c *copier) endRun() {
	text := strings.ReplaceAll(string(c.pending), codeNewline, "\uFFFD")
	c.pending = c.pending[:0]
	core := strings.TrimSpace(text)
	if strings.TrimLeftFunc(text, unicode.IsSpace) != text {
		c.addPlain(" ")
	}
	if core == "" {
		return
	}
	if c.format == (format{inCell: c.format.inCell}) {
		c.addPlain(escape(core, c.startsLine(), c.format.inCell))
	} else {
		c.addFormatted(core)
	}
	if strings.TrimRightFunc(text, unicode.IsSpace) != text {
		c.addPlain(" ")
	}
}

// codeNewline is the private character with which the converter marks the lines of a listing.
const codeNewline = "\uF002"

func (c *copier) addPlain(text string) {
	if text != " " || !c.startsLine() && c.line.LastChild.Data != " " {
		addText(c.line, text)
	}
}

func (c *copier) startsLine() bool { return c.line.LastChild == nil || isBreak(c.line.LastChild) }

func isBreak(node *html.Node) bool { return node.Type == html.ElementNode && node.Data == "br" }

func (c *copier) addFormatted(text string) {
	startsLine := c.startsLine()
	parent := c.linkOrLine()
	wrap := func(is bool, name string) {
		if is {
			parent = addElement(parent, name)
		}
	}
	wrap(c.format.isStrong, "strong")
	wrap(c.format.isItalic, "em")
	wrap(c.format.isDeleted, "del")
	wrap(c.format.isCode, "code")
	switch {
	case !c.format.isCode:
		text = escape(text, startsLine, c.format.inCell)
	case c.format.inCell:
		text = strings.ReplaceAll(text, "|", `\|`)
	}
	addText(parent, text)
}

// linkOrLine returns the element that takes content of the current format. Runs of one link share one.
func (c *copier) linkOrLine() *html.Node {
	if c.format.link == 0 {
		return c.line
	}
	last := c.line.LastChild
	if link := c.lastLink; link.source == c.format.link && last != nil {
		if last.Type == html.TextNode && last.Data == " " && last.PrevSibling == link.copied {
			c.line.RemoveChild(last)
			link.copied.AppendChild(last)
		}
		if c.line.LastChild == link.copied {
			return link.copied
		}
	}
	url := c.linkURL(c.page.Attribute(c.format.link, tags.AttrHref))
	if url == "" {
		return c.line
	}
	if last != nil && last.Type == html.TextNode && strings.HasSuffix(last.Data, "!") {
		last.Data = strings.TrimSuffix(last.Data, "!") + `\!` // or the link would be an image
	}
	c.lastLink = copiedLink{c.format.link, addElement(c.line, "a", html.Attribute{Key: "href", Val: url})}
	return c.lastLink.copied
}

type copiedLink struct {
	source int32
	copied *html.Node
}

func (c *copier) breakLine(to target) {
	if to.isFlat || c.line == nil {
		c.addSpace()
		return
	}
	c.endRun()
	if last := c.line.LastChild; last != nil && isBreak(last) {
		c.endLine()
		return
	}
	addElement(c.line, "br")
}

// endBlock is called before and after a block.
func (c *copier) endBlock(to target) {
	if to.isFlat {
		c.addSpace()
		return
	}
	c.endLine()
}

func (c *copier) endLine() {
	if c.line == nil {
		return
	}
	c.endRun()
	if last := c.line.LastChild; last != nil && isBreak(last) {
		c.line.RemoveChild(last)
	}
	fitEmphasis(c.line)
	c.line = nil
}

func (c *copier) copyImage(image int32, to target) {
	if !c.pictures[image] {
		return
	}
	url := c.imageURL(image)
	if url == "" {
		return
	}
	alt := string(outline.AppendPrintable(nil, []byte(c.page.AnyAttribute(image, "alt"))))
	alt = strings.Join(strings.Fields(strings.ReplaceAll(alt, codeNewline, "")), " ")
	alt = strings.ReplaceAll(escape(alt, false, to.format.inCell), "<", "&lt;")
	c.beginRun(to)
	c.endRun()
	addElement(c.linkOrLine(), "img", html.Attribute{Key: "src", Val: url}, html.Attribute{Key: "alt", Val: alt})
}
