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
	AttrPoster
	AttrProperty
	AttrRel
	AttrRole
	AttrShadowrootmode
	AttrSrc
	AttrSrcset
	AttrStyle
	AttrTitle
	AttrType
	AttrXLinkHref
	AttrXMLLang
)

// attrNames is in the order of the constants.
var attrNames = []string{
	"", "action", "alt", "aria-hidden", "aria-label", "aria-labelledby", "charset", "class", "content", "data",
	"data-lazy-src", "data-lazy-srcset", "data-src", "data-srcset", "hidden", "href", "hreflang", "http-equiv", "id",
	"itemprop", "lang", "name", "poster", "property", "rel", "role", "shadowrootmode", "src", "srcset",
	"style", "title", "type", "xlink:href", "xml:lang",
}

var attrTable = newNameTable(attrNames)

func (a Attr) index() int { return bits.TrailingZeros64(uint64(a)) % 64 }

// String returns the name of a single attribute.
func (a Attr) String() string { return attrNames[a.index()] }
