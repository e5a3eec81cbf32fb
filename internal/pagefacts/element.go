package pagefacts

import (
	"strings"

	"github.com/politely/politely/internal/htmltoken"
)

// An element is a set of flags that say how the scanner treats a tag.
type element uint8

const (
	inline       element = 1 << iota // does not separate words
	raw                              // holds text that is not shown
	shapesLayout                     // is a part of the layout's signature
	container                        // its class or ID may mark it as boilerplate
	bearsOnMain                      // bears on the main text by its name alone
	notable                          // has links or facts, or changes how its content is read
)

var elements = func() (all [256]element) {
	for flag, names := range map[element]string{
		inline: "a span code em strong b i u s tt var small big sub sup nobr " +
			"kbd samp abbr acronym cite dfn q mark font time ins del bdi bdo wbr label",
		raw:          "script style title textarea iframe xmp plaintext noembed noframes",
		shapesLayout: "body div main article section aside nav header footer h1",
		container:    "div ul ol table aside form",
		bearsOnMain:  "main article section header footer aside nav dialog button select noscript svg h1 h2 h3 h4 h5 h6",
		notable: "a area h1 h2 h3 h4 h5 h6 img meta embed link base html frame source video audio track object input form " +
			"svg noscript template use image feimage script style title iframe",
	} {
		for name := range strings.FieldsSeq(names) {
			all[htmltoken.TagNamed(name)] |= flag
		}
	}
	return all
}()

func isHeading(tag htmltoken.Tag) bool { return htmltoken.H1 <= tag && tag <= htmltoken.H6 }
