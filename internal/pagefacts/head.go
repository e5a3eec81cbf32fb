package pagefacts

import (
	"bytes"
	"strings"

	"github.com/politely/politely/internal/htmltoken"
)

// The head ends at the first text or element that does not belong in it, wherever "</head>" stands.
// What is within noscript does not count, since search engines run scripts.

func (s *Scanner) inHead() bool { return s.HeadEnd == "" }

func (s *Scanner) endHeadAtTag(tag htmltoken.Tag) {
	switch tag {
	case htmltoken.HTML, htmltoken.Head, htmltoken.Title, htmltoken.Meta, htmltoken.Link, htmltoken.Script, htmltoken.Style,
		htmltoken.Base, htmltoken.Noscript, htmltoken.Template:
	default:
		if s.noscript == 0 && s.templates == 0 {
			s.HeadEnd = "<" + strings.ToLower(string(clip(s.tokens.Name(), maxLinkText))) + ">"
		}
	}
}

func (s *Scanner) endHeadAtText(text []byte) {
	if s.noscript == 0 && len(bytes.Trim(text, spaces)) > 0 {
		s.HeadEnd = "text"
	}
}
