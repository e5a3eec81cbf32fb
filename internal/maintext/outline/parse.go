package outline

import (
	"bytes"

	html "github.com/politely/politely/internal/htmltoken"
)

// keptAttributes are those that finding the main content needs.
var keptAttributes = [...]html.Attr{
	html.AttrClass, html.AttrID, html.AttrHref, html.AttrStyle, html.AttrRole,
	html.AttrHidden, html.AttrAriaHidden, html.AttrAriaLabel, html.AttrItemprop,
}

// Parse reads a page in UTF-8, which it does not modify.
func (p *Page) Parse(source []byte, xhtml bool) {
	p.Base, p.Title, p.Description, p.Type, p.Path = nil, nil, nil, nil, nil
	p.attributes, p.decoded = p.attributes[:0], p.decoded[:0]
	p.builder.reset(p)
	tokens := &p.tokens
	tokens.Reset(source, xhtml)
	for kind := tokens.Next(); kind != html.End; kind = tokens.Next() {
		switch kind {
		case html.StartTag:
			p.startTag()
		case html.EndTag:
			p.endTag()
		case html.Text, html.CDATA, html.RawText:
			p.addText()
		default:
			if string(tokens.Source()) == fallbackEnd {
				p.builder.add(Node{Tag: Custom, Traits: Omitted | endsFallback})
			}
		}
		if p.builder.isFull() {
			p.addRest()
			break
		}
	}
	p.placeSegments()
	p.splitter.split(p)
}

// currentTag returns the tag of the token, and a number that is the same only for tags of the same name.
func (p *Page) currentTag() (tag html.Tag, name uint32) {
	tag = p.tokens.Tag()
	if tag == html.Unknown {
		return Custom, Hash(p.tokens.Name())
	}
	return tag, uint32(tag)
}

func (p *Page) startTag() {
	tokens := &p.tokens
	tag, name := p.currentTag()
	switch tag {
	case html.HTML, html.Head, html.Body, html.Path, html.Use:
		return
	case html.Link:
		if string(tokens.RawValue(html.AttrRel)) == "canonical" {
			p.Path = pathOf(tokens.RawValue(html.AttrHref))
		}
		return
	case html.Meta:
		p.readMeta()
		return
	case html.Base:
		if p.Base == nil {
			p.Base = tokens.Value(html.AttrHref)
		}
		return
	default:
	}
	if traitsOf(tag)&endsP != 0 && !tokens.InForeign() {
		p.builder.closeUnfinished()
	}
	element := Node{Tag: tag, Traits: traitsOf(tag), text: tokens.Source()}
	if tag == html.Template && tokens.Has(html.AttrShadowrootmode) {
		element.Tag, element.Traits = html.Div, 0
	}
	if tag == Custom && bytes.HasPrefix(tokens.Name(), []byte("annotation")) { // a formula's source
		element.Traits |= Omitted
	}
	element.attributes.start = int32(len(p.attributes))
	if tag == Custom {
		p.attributes = append(p.attributes, attribute{html.AttrName, tokens.Name()})
	}
	for _, kept := range &keptAttributes {
		if tokens.Has(kept) {
			p.attributes = append(p.attributes, attribute{kept, tokens.Value(kept)})
		}
	}
	element.attributes.end = int32(len(p.attributes))
	p.builder.start(element, name)
}

func (p *Page) endTag() {
	switch tag, name := p.currentTag(); tag {
	case html.HTML, html.Head, html.Body, html.Path, html.Use:
	case html.Br:
		p.builder.start(Node{Tag: tag, Traits: traitsOf(tag)}, name)
	default:
		p.builder.end(tag, name)
	}
}

// pathOf returns the start of what follows a URL's host.
func pathOf(url []byte) []byte {
	const maxLength = 120
	url = url[:min(len(url), maxLength)]
	if _, rest, ok := bytes.Cut(url, []byte("//")); ok {
		_, url, _ = bytes.Cut(rest, []byte("/"))
	}
	return bytes.Trim(url, "/")
}

func (p *Page) readMeta() {
	tokens := &p.tokens
	if bytes.EqualFold(tokens.RawValue(html.AttrName), []byte("description")) {
		p.Description = tokens.Value(html.AttrContent)
	}
	if string(tokens.RawValue(html.AttrProperty)) == "og:type" {
		p.Type = tokens.Value(html.AttrContent)
	}
}

func (p *Page) addText() {
	within := p.builder.current().tag
	isTitle := within == html.Title && p.Title == nil
	if traitsOf(within)&Omitted != 0 && !isTitle {
		return
	}
	text := p.tokens.Text()
	if source := p.tokens.Source(); bytes.Equal(text, source) {
		text = source
	} else {
		start := len(p.decoded)
		p.decoded = append(p.decoded, text...)
		text = p.decoded[start:]
	}
	if isTitle {
		p.Title = text
		return
	}
	p.builder.addText(text)
}

// addRest adds what is left of a page with too many elements as one text.
func (p *Page) addRest() {
	start := len(p.decoded)
	for kind := p.tokens.Next(); kind != html.End; kind = p.tokens.Next() {
		if kind == html.Text {
			p.decoded = append(p.decoded, p.tokens.Text()...)
		} else if traitsOf(p.tokens.Tag())&Inline == 0 || p.tokens.Tag() == html.Br {
			p.decoded = append(p.decoded, ' ')
		}
	}
	p.builder.addText(p.decoded[start:])
}

// AnyAttribute returns the value of the first of the names that an element has. It reads the start tag again.
func (p *Page) AnyAttribute(element int32, names ...string) string {
	var tokens html.Tokenizer
	tokens.Reset(p.Nodes[element].text, false)
	if tokens.Next() != html.StartTag {
		return ""
	}
	found, best := "", len(names)
	for name, value := range tokens.Attributes() {
		for rank, wanted := range names[:best] {
			if len(value) > 0 && bytes.EqualFold(name, []byte(wanted)) {
				found, best = string(value), rank
				break
			}
		}
	}
	return found
}
