package maintext

import (
	"bytes"
	"regexp"
	"unicode"

	html "github.com/politely/politely/internal/htmltoken"
	"github.com/politely/politely/internal/maintext/outline"
)

// Authors use the tags and names of furniture for content too. These rules tell the two apart.

// harmless returns the regions that do not make this box furniture, as they would another.
func (c *Chooser) harmless(box *outline.Box, p *part) (regions outline.Regions) {
	parent := &c.page.Boxes[box.Parent]
	inContent := box.Regions&landmarks != 0
	isText := p.linked*2 < c.size(box)
	isProseAfterTitle := p.linked == 0 && c.title >= 0 && box.First > c.title
	if c.isChapter(box) {
		regions |= box.NamedByID
	}
	if inContent || isText && (parent.Own&outline.NamedContent != 0 || parent.Tag == html.Section) || c.isHero(box, p) {
		regions |= outline.Header // that of an article
	}
	if inContent && isText || isProseAfterTitle {
		regions |= outline.NamedMenu // that of a restaurant
	}
	if box.Regions&outline.Quote != 0 {
		regions |= outline.Footer | outline.NamedFooter // it names the source
	}
	if isText && box.Regions&outline.Article != 0 || (inContent || isText) && c.isNote(box) {
		regions |= outline.Aside
	}
	if box.Own&outline.Control != 0 && (c.unfoldsAnswer(box) || isCheckListItem(box)) {
		regions |= outline.Control
	}
	if box.Own&unseen != 0 && c.isPanel(box) {
		regions |= unseen
	}
	if box.Own&outline.Form != 0 && c.isProductForm(box) {
		regions |= outline.Form
	}
	if p.hasPrice && isProseAfterTitle { // with a link, it would be that of another product
		regions |= outline.Form | outline.Aside | outline.NamedSidebar | outline.NamedPromotion
	}
	if box.Own&(outline.Footer|outline.NamedFooter|outline.NamedPromotion) != 0 && inContent && c.isProse(box, p) {
		regions |= c.namedByTopic(box)
	}
	return regions
}

var legalNotice = regexp.MustCompile(`(?i)^(©|\(c\)|copyright\W+(c\W+)?\d)|rights reserved`)

// isProse reports whether a box has a sentence or so of text, which is not mostly links, a form or a legal notice.
func (c *Chooser) isProse(box *outline.Box, p *part) bool {
	const shortest, longestNotice = 40, 200 // bytes
	size := c.size(box)
	if size-p.linked < shortest || p.linked*3 > size || p.hasControl {
		return false
	}
	return size > longestNotice || !legalNotice.Match(c.page.Text(&c.page.Blocks[box.First]))
}

// namedByTopic returns the regions that a box of prose has only for what it is about, or for closing a part of the content.
func (c *Chooser) namedByTopic(box *outline.Box) outline.Regions {
	parent := &c.page.Boxes[box.Parent]
	switch {
	case box.Tag == html.Footer && (parent.Tag == html.Section || box.Regions&outline.Article != 0):
		return outline.Footer | outline.NamedFooter
	case topicName.Match(c.page.Attribute(box.Node, html.AttrClass)), topicName.Match(c.page.Attribute(box.Node, html.AttrID)):
		return outline.Footer | outline.NamedFooter | outline.NamedPromotion
	default:
		return 0
	}
}

// isChapter reports whether a box is one of a manual's sections, whose IDs say what they are about and not what they are.
func (c *Chooser) isChapter(box *outline.Box) bool {
	p, parent := &c.parts[c.page.Nodes[box.Node].Box], &c.parts[box.Parent]
	return p.isChapter && (parent.isChapter || parent.chapters > 1) && p.linked*2 < c.size(box)
}

// isNamedAfterHeading reports whether a box opens with a heading that has the letters of its ID.
func (c *Chooser) isNamedAfterHeading(box *outline.Box) bool {
	if box.End-box.First < 2 || outline.HeadingLevel(c.holder(int(box.First)).Tag) == 0 {
		return false
	}
	const longest = 200
	id, heading := c.page.Attribute(box.Node, html.AttrID), c.page.Text(&c.page.Blocks[box.First])
	return len(id) > 0 && max(len(id), len(heading)) < longest && bytes.Equal(lettersOf(id), lettersOf(heading))
}

func lettersOf(text []byte) []byte {
	return bytes.Map(func(r rune) rune {
		if !unicode.IsLetter(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}

var (
	heroName    = regexp.MustCompile(`(?i)hero|jumbotron|intro`)
	noteName    = regexp.MustCompile(`(?i)\b((foot|side)?note|tip|hint|warning|caution|danger|important|callout|admonition)\b`)
	topicName   = regexp.MustCompile(`(?i)social|promo|copyright|(card|panel|section)[-_]*footer`)
	productName = regexp.MustCompile(`(?i)cart|basket|product`)
)

// isHero reports whether a box opens the page with its title and a few words, which is often done above main.
func (c *Chooser) isHero(box *outline.Box, p *part) bool {
	if !c.holdsTitle(box) || p.hasLandmark || p.linked*2 >= c.size(box) {
		return false
	}
	return box.Tag == html.Section || heroName.Match(c.page.Attribute(box.Node, html.AttrClass))
}

// isNote reports whether a box is an aside that belongs to the text: a footnote, a tip or a warning.
func (c *Chooser) isNote(box *outline.Box) bool {
	return box.Own&outline.Aside != 0 && (noteName.Match(c.page.Attribute(box.Node, html.AttrClass)) || c.hasRole(box, "note"))
}

func (c *Chooser) hasRole(box *outline.Box, role string) bool {
	return string(c.page.Attribute(box.Node, html.AttrRole)) == role
}

// unfoldsAnswer reports whether a control is a heading, a term or a question.
func (c *Chooser) unfoldsAnswer(control *outline.Box) bool {
	if control.Regions&outline.Heading != 0 || c.page.Boxes[control.Parent].Tag == html.Dt {
		return true
	}
	return control.End-control.First == 1 && bytes.HasSuffix(c.page.Text(&c.page.Blocks[control.First]), []byte("?"))
}

// isCheckListItem is true of an ingredient or a task that can be ticked off.
func isCheckListItem(box *outline.Box) bool {
	return box.Tag == html.Label && box.Regions&(outline.List|outline.Form) == outline.List && box.Regions&landmarks != 0
}

// isPanel reports whether a hidden box is a click away: a tab, or the answer of an accordion.
func (c *Chooser) isPanel(box *outline.Box) bool {
	if c.hasRole(box, "tabpanel") {
		return true
	}
	if box.First == 0 {
		return false
	}
	before := &c.page.Boxes[c.page.Blocks[box.First-1].Box]
	return before.Regions&outline.Control != 0 && c.unfoldsAnswer(before)
}

// isProductForm reports whether a form puts something in the basket. Shops show the price in it.
func (c *Chooser) isProductForm(form *outline.Box) bool {
	if form.Regions&landmarks == 0 {
		return false
	}
	return productName.MatchString(c.page.AnyAttribute(form.Node, "action")) ||
		productName.Match(c.page.Attribute(form.Node, html.AttrClass))
}
