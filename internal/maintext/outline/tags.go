package outline

import html "github.com/politely/politely/internal/htmltoken"

// Traits say how an element is parsed and laid out.
type Traits uint16

// The traits.
const (
	Inline       Traits = 1 << iota // flows within a line
	Omitted                         // has nothing for a reader of the text
	adaptive                        // is inline within a sentence, and else a block
	sentence                        // holds running text
	endsP                           // closes an open p
	barrier                         // stray end tags within it close nothing outside it
	tablePart                       // its end tag passes the barrier of a cell
	endsFallback                    // see streamed.go
	// Parted marks a text that begins a word although no white space comes before it.
	Parted
)

func traitsOf(tag html.Tag) Traits {
	switch tag {
	case html.A, html.Span, html.Font, html.Noscript, html.Picture, html.Ins, html.Del:
		return Inline
	case html.B, html.Strong, html.I, html.Em, html.U, html.S, html.Strike, html.Small, html.Big, html.Sub, html.Sup,
		html.Code, html.Tt, html.Kbd, html.Samp, html.Var, html.Abbr, html.Acronym, html.Cite, html.Dfn, html.Q,
		html.Mark, html.Time, html.Data, html.Bdi, html.Bdo, html.Nobr, html.Ruby, html.Rb, html.Output, html.Math:
		return Inline | sentence
	case Custom, html.Button, html.Label:
		return adaptive
	case html.Br, html.Img, html.Wbr:
		return Inline
	case html.Hr:
		return endsP
	case html.Input, html.Meta, html.Link, html.Base, html.Source, html.Track, html.Area, html.Col, html.Embed,
		html.Param, html.Frame:
		return Inline | Omitted
	case html.Script, html.Style, html.Title, html.Textarea, html.Iframe, html.Noembed, html.Noframes, html.SVG,
		html.Select, html.Datalist, html.Video, html.Audio, html.Canvas, html.Rt, html.Rp, html.Rtc:
		return Inline | Omitted
	case html.Template:
		return Inline | Omitted | barrier | endsFallback
	case html.P, html.H1, html.H2, html.H3, html.H4, html.H5, html.H6, html.Pre, html.Xmp, html.Dt, html.Summary:
		return endsP | sentence
	case html.Div, html.Ul, html.Ol, html.Li, html.Dl, html.Dd, html.Menu, html.Dir, html.Blockquote, html.Center,
		html.Main, html.Article, html.Section, html.Aside, html.Nav, html.Header, html.Footer, html.Address, html.Hgroup,
		html.Figure, html.Figcaption, html.Form, html.Fieldset, html.Details, html.Dialog, html.Search, html.Plaintext:
		return endsP
	case html.Table:
		return endsP | barrier | tablePart
	case html.Td, html.Th, html.Caption:
		return barrier | tablePart
	case html.Tr, html.Thead, html.Tbody, html.Tfoot, html.Colgroup:
		return tablePart
	case html.Body, html.Legend, html.Option, html.Optgroup:
		return 0
	default:
		return adaptive
	}
}

// HeadingLevel returns 1 for h1, up to 6 for h6, and 0 for any other tag.
func HeadingLevel(tag html.Tag) int {
	switch tag {
	case html.H1, html.H2, html.H3, html.H4, html.H5, html.H6:
		return int(tag.String()[1] - '0')
	default:
		return 0
	}
}

// IsPreformatted reports whether an element shows its white space as it is.
func IsPreformatted(tag html.Tag) bool {
	return tag == html.Pre || tag == html.Xmp || tag == html.Plaintext
}

// IsCell reports whether an element is a table's cell.
func IsCell(tag html.Tag) bool { return tag == html.Td || tag == html.Th }

// IsList reports whether an element holds list items.
func IsList(tag html.Tag) bool {
	return tag == html.Ul || tag == html.Ol || tag == html.Menu || tag == html.Dir
}
