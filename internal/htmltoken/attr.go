package htmltoken

import "math/bits"

// An Attr is the name of an attribute as one bit, so that several make a set. There is room for 63.
type Attr uint64

// The attributes that can be asked for by name. [Tokenizer.Attributes] yields the others too.
const (
	AttrOther Attr = 1 << iota // any that is not listed
	AttrAction
	AttrAlt
	AttrAriaHidden
	AttrAriaLabel
	AttrAriaLabelledby
	AttrCharset
	AttrClass
	AttrColspan
	AttrContent
	AttrData
	AttrDataLazySrc
	AttrDataLazySrcset
	AttrDataSrc
	AttrDataSrcset
	AttrHidden
	AttrHref
	AttrHreflang
	AttrHTTPEquiv
	AttrID
	AttrItemprop
	AttrLang
	AttrName
	AttrOpen
	AttrPoster
	AttrProperty
	AttrRel
	AttrRole
	AttrRowspan
	AttrShadowrootmode
	AttrSrc
	AttrSrcset
	AttrStart
	AttrStyle
	AttrTitle
	AttrType
	AttrValue
	AttrXLinkHref
	AttrXMLLang
)

// attrNames is in the order of the constants.
var attrNames = []string{
	"", "action", "alt", "aria-hidden", "aria-label", "aria-labelledby", "charset", "class", "colspan", "content", "data",
	"data-lazy-src", "data-lazy-srcset", "data-src", "data-srcset", "hidden", "href", "hreflang", "http-equiv", "id",
	"itemprop", "lang", "name", "open", "poster", "property", "rel", "role", "rowspan", "shadowrootmode", "src", "srcset",
	"start", "style", "title", "type", "value", "xlink:href", "xml:lang",
}

var attrTable = newNameTable(attrNames)

func (a Attr) index() int { return bits.TrailingZeros64(uint64(a)) % 64 }

// String returns the name of a single attribute.
func (a Attr) String() string { return attrNames[a.index()] }
