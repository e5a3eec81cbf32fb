package outline

import (
	"bytes"

	html "github.com/politely/politely/internal/htmltoken"
)

// Regions say what kinds of element something is in.
type Regions uint32

// The regions that tags and attributes declare.
const (
	Main Regions = 1 << iota
	Article
	Nav
	Header
	Footer
	Aside
	Form
	Dialog
	Control     // a button or a label
	Hidden      // by the attribute
	Undisplayed // by an inline style
	Unspoken    // by aria-hidden
	Noscript
	Figure
	Quote
	Table
	List
	Details
	Preformatted
	Link
	Heading
	Emphasis
	Code

	// These are guessed from the words in classes and IDs.
	NamedMenu
	NamedSidebar
	NamedFooter
	NamedConsent
	NamedComments
	NamedReplyForm
	NamedPromotion // advertisements, related pages, sharing and subscribing
	NamedContent

	// RegionCount is the number of regions.
	RegionCount = iota
)

func regionOfTag(tag html.Tag) Regions {
	switch tag {
	case html.Main:
		return Main
	case html.Article:
		return Article
	case html.Nav, html.Search:
		return Nav
	case html.Header:
		return Header
	case html.Footer:
		return Footer
	case html.Aside:
		return Aside
	case html.Form:
		return Form
	case html.Dialog:
		return Dialog
	case html.Button, html.Label:
		return Control
	case html.Noscript:
		return Noscript
	case html.Figure:
		return Figure
	case html.Blockquote:
		return Quote
	case html.Table:
		return Table
	case html.Li, html.Dl:
		return List
	case html.Details:
		return Details
	case html.Pre, html.Xmp, html.Plaintext:
		return Preformatted
	case html.H1, html.H2, html.H3, html.H4, html.H5, html.H6:
		return Heading
	case html.B, html.Strong, html.I, html.Em:
		return Emphasis
	case html.Code, html.Tt, html.Kbd, html.Samp:
		return Code
	default:
		return 0
	}
}

func regionOfRole(role []byte) Regions {
	switch string(role) {
	case "main":
		return Main
	case "article":
		return Article
	case "navigation", "menu", "menubar", "search":
		return Nav
	case "banner":
		return Header
	case "contentinfo":
		return Footer
	case "complementary":
		return Aside
	case "dialog", "alertdialog":
		return Dialog
	case "button", "tab":
		return Control
	default:
		return 0
	}
}

// declaredRegions returns the regions that an element begins by its tag and attributes.
func (p *Page) declaredRegions(element int32) Regions {
	tag := p.Nodes[element].Tag
	regions := regionOfTag(tag)
	for _, a := range p.attributesOf(element) {
		switch a.name {
		case html.AttrHref:
			if tag == html.A {
				regions |= Link
			}
		case html.AttrRole:
			regions |= regionOfRole(a.value)
		case html.AttrHidden:
			if string(a.value) != "until-found" && !p.isSegment(element) {
				regions |= Hidden
			}
		case html.AttrAriaHidden:
			if string(a.value) == "true" {
				regions |= Unspoken
			}
		case html.AttrStyle:
			if hasStyle(a.value, "display:", "none") || hasStyle(a.value, "visibility:", "hidden") {
				regions |= Undisplayed
			}
		default:
		}
	}
	return regions
}

func hasStyle(style []byte, property, value string) bool {
	_, rest, found := bytes.Cut(style, []byte(property))
	return found && bytes.HasPrefix(bytes.TrimSpace(rest), []byte(value))
}

// isOrnament reports whether an element is one that publishing tools add to content: the
// anchor or edit link of a heading, line numbers, a label that only screen readers get, the name of
// an icon, or the second copy of a formula.
func (p *Page) isOrnament(element int32, within Regions) bool {
	if within&Preformatted != 0 {
		if p.Nodes[element].Tag == html.Button || hasStyle(p.Attribute(element, html.AttrStyle), "user-select:", "none") {
			return true
		}
	}
	for classes := p.Attribute(element, html.AttrClass); len(classes) > 0; {
		var class []byte
		class, classes, _ = bytes.Cut(classes, []byte(" "))
		switch string(class) {
		case "mw-editsection", "mw-jump-link", "printfooter", "mw-cite-backlink", "skip-link",
			"linenos", "lineno", "linenumbers", "lnt", "line-numbers-rows",
			"katex-html", "material-icons", "material-icons-outlined", "material-symbols-outlined", "material-symbols-rounded":
			return true
		case "ln", "line-number":
			return within&Preformatted != 0
		case "sr-only", "visually-hidden", "screen-reader-text":
			return p.Nodes[element].Traits&Inline != 0
		}
	}
	return p.isAnchorSign(element)
}

// isAnchorSign reports whether an element is a link to a place in the page, with only a sign for its text.
func (p *Page) isAnchorSign(element int32) bool {
	node := &p.Nodes[element]
	if node.Tag != html.A || node.first != node.last || node.first == 0 {
		return false
	}
	switch string(bytes.TrimSpace(p.Nodes[node.first].text)) {
	case "¶", "#", "§", "🔗", "\u200b", "\uf0c1":
		return bytes.Contains(p.Attribute(element, html.AttrHref), []byte("#"))
	default:
		return false
	}
}
