package outline

import (
	"bytes"
	"strings"

	html "github.com/politely/politely/internal/htmltoken"
)

// A Box is an element that holds whole blocks or pictures.
type Box struct {
	Node, Parent int32
	Tag          html.Tag
	Depth        int32
	First, End   int32   // the range of the blocks in it
	Own, Regions Regions // those that it begins, and all that it is in
	NamedByID    Regions // those of its own that only its ID suggests
	HasClass     bool

	names span
}

// Names returns the hashes of the words in a box's class, ID and role.
func (p *Page) Names(box *Box) []uint32 { return p.names[box.names.start:box.names.end] }

// BoxOf returns the box of an element, or nil if it has none.
func (p *Page) BoxOf(element int32) *Box {
	if index := p.Nodes[element].Box; index != 0 || element == 0 {
		return &p.Boxes[index]
	}
	return nil
}

// makeBox returns the index of an element's box. It first makes that and its ancestors', if need be.
func (p *Page) makeBox(element int32) int32 {
	node := &p.Nodes[element]
	if node.Box != 0 || element == 0 {
		return node.Box
	}
	parent := p.makeBox(node.Parent)
	next := int32(len(p.Blocks))
	box := Box{Node: element, Parent: parent, Tag: node.Tag, Depth: p.Boxes[parent].Depth + 1, First: next, End: next}
	box.names.start = int32(len(p.names))
	for _, a := range p.attributesOf(element) {
		switch a.name {
		case html.AttrClass:
			box.HasClass = true
			box.Own |= p.addNames(a.value)
		case html.AttrID:
			// The ID of a section is often made from its heading, and says nothing of its role.
			if named := p.addNames(a.value); !p.isTitledPart(element) {
				box.NamedByID = named
			}
		case html.AttrRole, html.AttrItemprop, html.AttrAriaLabel, html.AttrName: // a custom element has its own name there
			p.addNames(a.value)
		default:
		}
	}
	p.addDataNames(node.text)
	box.names.end = int32(len(p.names))
	box.NamedByID &^= box.Own
	box.Own |= box.NamedByID | p.declaredRegions(element)
	box.Regions = box.Own | p.Boxes[parent].Regions
	node.Box = int32(len(p.Boxes))
	p.Boxes = append(p.Boxes, box)
	return node.Box
}

// addDataNames adds the words of a start tag's short data attributes. Where classes are generated, these name the parts.
func (p *Page) addDataNames(tag []byte) {
	const mostAttributes, longest, longestTag = 4, 60, 1000
	tag = tag[:min(len(tag), longestTag)]
	for range mostAttributes {
		_, rest, found := bytes.Cut(tag, []byte(" data-"))
		if !found {
			return
		}
		tag = rest
		if end := bytes.IndexAny(rest[:min(len(rest), longest)], " >"); end > 0 {
			p.addNames(rest[:end])
		}
	}
}

// isTitledPart reports whether an element is a heading or a term, or a section that opens with a heading.
func (p *Page) isTitledPart(element int32) bool {
	node := &p.Nodes[element]
	return node.Traits&(sentence|Inline) != 0 || node.Tag == html.Section && p.Attribute(element, html.AttrClass) == nil
}

// Hashes are FNV-1a.
const (
	HashStart = 2166136261
	hashPrime = 16777619
)

// HashNext adds a character or a hash to a hash.
func HashNext(hash, next uint32) uint32 { return (hash ^ next) * hashPrime }

// Hash returns the hash of a word in lower case.
func Hash[T string | []byte](word T) uint32 {
	hash := uint32(HashStart)
	for i := range len(word) {
		hash = HashNext(hash, uint32(word[i]|0x20))
	}
	return hash
}

// addNames splits a value such as "postBody main-text2" into words, and returns the regions that they suggest.
func (p *Page) addNames(value []byte) (regions Regions) {
	const maxLength = 200
	value = value[:min(len(value), maxLength)]
	var previous uint32
	for i := 0; i < len(value); {
		if !isLetter(value[i]) {
			i++
			continue
		}
		start := i
		for i++; i < len(value) && isLetter(value[i]); i++ {
			if value[i] <= 'Z' && value[i-1] >= 'a' {
				break
			}
		}
		if i-start < 2 {
			continue
		}
		word := Hash(value[start:i])
		p.names = append(p.names, word)
		regions |= regionsByName.lookUp(word)
		if start > 0 && value[start-1] != ' ' {
			pair := HashNext(previous, word)
			p.names = append(p.names, pair)
			regions |= regionsByName.lookUp(pair)
		}
		previous = word
	}
	return regions
}

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

// A nameTable is a hash table with open addressing. Nearly all look-ups miss, at the first slot.
type nameTable [2048]struct {
	hash    uint32
	regions Regions
}

func (t *nameTable) slot(hash uint32) int {
	i := int(hash>>8) % len(t)
	for t[i].regions != 0 && t[i].hash != hash {
		i = (i + 1) % len(t)
	}
	return i
}

func (t *nameTable) lookUp(hash uint32) Regions { return t[t.slot(hash)].regions }

var regionsByName = func() *nameTable {
	table := new(nameTable)
	add := func(regions Regions, names string) {
		for name := range strings.FieldsSeq(names) {
			first, second, isPair := strings.Cut(name, "-")
			hash := Hash(first)
			if isPair {
				hash = HashNext(hash, Hash(second))
			}
			slot := &table[table.slot(hash)]
			slot.hash, slot.regions = hash, regions
		}
	}
	add(NamedMenu, `nav navbar navigation navheader navfooter navbox menu mainmenu submenu searchmenu breadcrumb breadcrumbs
		pagination pager masthead site-header topbar top-bar toolbar tagline catlinks`)
	add(NamedSidebar, "sidebar side-bar sphinxsidebar widget-area latest-comments recent-comments")
	add(NamedFooter, "footer printfooter copyright colophon")
	add(NamedConsent, "cookie cookies consent gdpr onetrust cookiebot cookieconsent cookiebanner cookiebar cc-window cc-banner")
	add(NamedComments, "comments comment-list commentlist disqus")
	add(NamedReplyForm, "respond commentform comment-form comments-form reply-form")
	add(NamedPromotion, `ad ads advert advertisement sponsored promo related recommended share sharing social
		newsletter subscribe signup popup modal`)
	add(NamedContent, "content main article post entry story prose")
	return table
}()
