package outline

import (
	"bytes"

	html "github.com/politely/politely/internal/htmltoken"
)

// A Block is a run of text that a browser sets apart: a paragraph, a heading, a list item, a cell or a listing.
type Block struct {
	Box    int32 // the innermost that holds all of it
	Holder int32 // the box of the innermost element around it that is not inline
	Links  int32
	// These count the bytes of its text that are in links, in emphasis, and in code.
	Linked, Emphasized, Coded int32
	// LinksWithin says that it has a link to a place in the same page.
	LinksWithin bool

	text span
	link int32 // the node of its first
}

// LinkPath returns the start of the path that a block's first link leads to, if it has one.
func (p *Page) LinkPath(block *Block) []byte { return pathOf(p.Attribute(block.link, html.AttrHref)) }

// NoBlock is the block of a text that is omitted, or is only white space between blocks.
const NoBlock = -1

// Text returns a block's text. Its white space is collapsed unless it is preformatted.
func (p *Page) Text(block *Block) []byte { return p.text[block.text.start:block.text.end] }

// A Picture is an image or a rule.
type Picture struct {
	Node, Box int32
	Block     int32 // the block that it is in, or else the next
	IsInBlock bool
}

// A splitter walks the tree, and gathers its text into blocks.
type splitter struct {
	page      *Page
	block     Block // under way
	common    int32 // the innermost element that holds all its text so far
	pictures  int   // how many came before it
	gap       byte  // the white space that is due before more text, or 0
	afterLink bool  // the last text was in one
	adjacent  bool  // an element has ended since the last text
	link      int32 // the latest
	newLink   bool  // it has begun since the last text
}

// A setting is what an element passes on to its content.
type setting struct {
	regions    Regions
	depth      uint16
	inSentence bool
}

func (s *splitter) split(page *Page) {
	page.text, page.names = page.text[:0], page.names[:0]
	page.Blocks, page.Pictures = page.Blocks[:0], page.Pictures[:0]
	page.Boxes = append(page.Boxes[:0], Box{Tag: html.Body})
	*s = splitter{page: page}
	s.walkChildren(0, setting{})
	s.endBlock()
	for i := len(page.Boxes) - 1; i > 0; i-- {
		parent := &page.Boxes[page.Boxes[i].Parent]
		parent.End = max(parent.End, page.Boxes[i].End)
	}
}

func (s *splitter) walkChildren(parent int32, around setting) {
	around.depth++
	nodes := s.page.Nodes
	for child := nodes[parent].first; child != 0; child = nodes[child].next {
		node := &nodes[child]
		node.depth = around.depth
		if node.Tag != 0 && around.depth > 2*maxDepth { // only streamed segments nest so deep
			node.Traits |= Omitted
		}
		switch {
		case node.Traits&Omitted != 0:
		case node.Tag == 0:
			s.addText(node, around.regions)
		default:
			s.walkElement(child, around)
		}
	}
}

func (s *splitter) walkElement(element int32, around setting) {
	page := s.page
	node := &page.Nodes[element]
	own := page.declaredRegions(element)
	if node.Traits&adaptive != 0 && (around.inSentence || s.hasText() && node.Tag == Custom) {
		node.Traits |= Inline
	}
	isInline := node.Traits&Inline != 0
	isHiddenInLine := isInline && own&(Hidden|Undisplayed) != 0
	if isHiddenInLine || page.isOrnament(element, around.regions) {
		node.Traits |= Omitted
		return
	}
	inListing := around.regions&Preformatted != 0
	s.boundary(isInline, inListing)
	switch {
	case node.Tag == html.Br:
		s.breakLine(inListing)
	case (node.Tag == html.Img || node.Tag == html.Hr) && !inListing:
		page.Pictures = append(page.Pictures, Picture{Node: element})
	case node.Tag == html.Sup:
		s.raiseDigits(node)
	case own&Link != 0:
		s.link, s.newLink = element, true
		s.block.LinksWithin = s.block.LinksWithin || bytes.HasPrefix(page.Attribute(element, html.AttrHref), []byte("#"))
	}
	around.regions |= own
	around.inSentence = node.Traits&sentence != 0 || isInline && around.inSentence
	s.walkChildren(element, around)
	s.boundary(isInline, inListing)
	s.adjacent = node.Tag == html.A || node.Tag == html.Span || node.Traits&adaptive != 0
}

func (s *splitter) hasText() bool { return len(s.page.text) > int(s.block.text.start) }

// boundary is called at the start and the end of an element.
func (s *splitter) boundary(isInline, inListing bool) {
	switch text := s.page.text; {
	case isInline:
	case !inListing:
		s.endBlock()
	case s.hasText() && text[len(text)-1] != '\n':
		s.gap = '\n'
	}
}

// breakLine handles a br. Two in a row end a paragraph.
func (s *splitter) breakLine(inListing bool) {
	switch {
	case inListing:
		s.page.text = append(s.page.text, '\n')
		s.gap = 0
	case s.gap == '\n':
		s.endBlock()
	default:
		s.gap = '\n'
	}
}

func (s *splitter) addText(node *Node, regions Regions) {
	page := s.page
	before := len(page.text)
	if regions&Preformatted != 0 {
		s.addPreformatted(node.text)
	} else {
		if s.gap == 0 && s.hasText() && regions&Code == 0 && s.startsNewWord(node.text) {
			s.gap = ' '
			node.Traits |= Parted
		}
		s.addCollapsed(node.text)
	}
	if s.hasText() {
		node.Block = int32(len(page.Blocks))
	}
	added := int32(len(page.text) - before)
	if added == 0 {
		return
	}
	if s.block.text.end > s.block.text.start {
		s.common = page.commonAncestor(s.common, node.Parent)
	} else {
		s.common = node.Parent
	}
	s.block.text.end = int32(len(page.text))
	if regions&Link != 0 {
		s.block.Linked += added
		if s.block.link == 0 {
			s.block.link = s.link
		}
		if s.newLink || s.block.Links == 0 {
			s.block.Links++
		}
	}
	if regions&Emphasis != 0 {
		s.block.Emphasized += added
	}
	if regions&Code != 0 {
		s.block.Coded += added
	}
	s.adjacent, s.newLink, s.afterLink = false, false, regions&Link != 0
}

func (p *Page) commonAncestor(a, b int32) int32 {
	for a != b {
		if p.Nodes[a].depth > p.Nodes[b].depth {
			a = p.Nodes[a].Parent
		} else {
			b = p.Nodes[b].Parent
		}
	}
	return a
}

// endBlock adds the block under way, if it has text, and places the pictures since the last one.
func (s *splitter) endBlock() {
	page := s.page
	s.gap = 0
	if !s.hasText() && s.pictures == len(page.Pictures) {
		s.block.LinksWithin = false
		return
	}
	block := s.block
	block.text = trimmed(page.text, block.text.start)
	page.text = page.text[:block.text.end]
	isBlock := block.text.end > block.text.start
	for i := s.pictures; i < len(page.Pictures); i++ {
		picture := &page.Pictures[i]
		picture.Box = page.makeBox(page.Nodes[picture.Node].Parent)
		picture.Block, picture.IsInBlock = int32(len(page.Blocks)), isBlock
	}
	if isBlock {
		block.Box = page.makeBox(s.common)
		block.Holder = block.Box
		for page.Nodes[page.Boxes[block.Holder].Node].Traits&Inline != 0 {
			block.Holder = page.Boxes[block.Holder].Parent
		}
		page.Blocks = append(page.Blocks, block)
		page.Boxes[block.Box].End = int32(len(page.Blocks))
	}
	s.pictures = len(page.Pictures)
	s.block, s.common = Block{text: span{block.text.end, block.text.end}}, 0
}
