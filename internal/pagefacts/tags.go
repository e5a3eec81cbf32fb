package pagefacts

import (
	"bytes"
	"encoding/json"

	"github.com/politely/politely/storage"
)

func (s *Scanner) startTag(name []byte) {
	switch string(name) {
	case "script", "style", "title", "textarea", "iframe", "xmp", "plaintext":
		s.raw = ignoredText
	case "template":
		s.templates++
	}
	if s.templates > 0 {
		return // its content is inert, and full of placeholders
	}
	if breaksWords(name) {
		s.addSpace()
	}
	if len(s.attributes) > 0 {
		s.addAnchor(s.attribute("id"))
		if s.link.open {
			s.link.offerLabel(s.attribute("aria-label"))
		}
	}
	switch string(name) {
	case "a", "area":
		s.openLink(len(name) > 1)
	case "h1":
		s.openHeading()
	case "svg", "math":
		s.foreign++
	case "noscript":
		s.noscript++
	case "img":
		s.image()
	case "script":
		s.script()
	case "title", "meta", "link", "base", "html":
		s.metadata(name)
	default:
		s.embedded(name)
	}
}

func (s *Scanner) endTag(name []byte) {
	if end := bytes.IndexAny(name, " \t\n\r\f/"); end >= 0 {
		name = name[:end]
	}
	if s.templates > 0 {
		if string(name) == "template" {
			s.templates--
		}
		return
	}
	switch string(name) {
	case "a":
		s.closeLink()
	case "h1", "h2", "h3", "h4", "h5", "h6":
		s.closeHeading()
	case "svg", "math":
		s.foreign = max(s.foreign-1, 0)
	case "noscript":
		s.noscript = max(s.noscript-1, 0)
	}
	if breaksWords(name) {
		s.addSpace()
	}
}

func breaksWords(name []byte) bool {
	switch string(name) {
	case "a", "span", "code", "em", "strong", "b", "i", "u", "s", "tt", "var", "kbd", "samp", "small", "big", "sub", "sup",
		"abbr", "acronym", "cite", "dfn", "q", "mark", "font", "time", "ins", "del", "bdi", "bdo", "wbr", "nobr", "label":
		return false
	default:
		return true
	}
}

func (s *Scanner) addAnchor(name []byte) {
	if len(name) > 0 {
		s.anchors = append(s.anchors, storage.AnchorHash(name))
	}
}

func (s *Scanner) openLink(isArea bool) {
	s.closeLink()
	s.addAnchor(s.attribute("name"))
	href := s.attribute("href")
	if href == nil && s.foreign > 0 {
		href = s.attribute("xlink:href")
	}
	if href == nil || !s.addRef(Ref{Href: href, Kind: storage.LinkAnchor, Nofollow: hasWord(s.attribute("rel"), "nofollow")}) {
		return
	}
	s.link = span{open: true, start: len(s.text), ref: len(s.Refs) - 1}
	for _, name := range []string{"aria-label", "alt", "title", "aria-labelledby"} {
		s.link.offerLabel(s.attribute(name))
	}
	if isArea {
		s.closeLink()
	}
}

func (s *Scanner) closeLink() {
	if s.link.open {
		s.Refs[s.link.ref].Text = s.close(&s.link, maxLinkText)
	}
}

func (s *Scanner) openHeading() {
	if s.closeHeading(); s.Facts.Heading == "" {
		s.heading = span{open: true, start: len(s.text)}
		s.heading.offerLabel(s.attribute("aria-label"))
	}
}

func (s *Scanner) closeHeading() {
	if s.heading.open {
		s.Facts.Heading = string(s.close(&s.heading, maxFactText))
	}
}

func (s *Scanner) addAsset(href []byte, kind storage.LinkKind) {
	if len(bytes.TrimSpace(href)) > 0 {
		s.addRef(Ref{Href: href, Kind: kind})
	}
}

func (s *Scanner) image() {
	alt := s.attribute("alt")
	s.link.offerLabel(alt)
	s.heading.offerLabel(alt)
	first := len(s.Refs)
	s.addAsset(s.attribute("src"), storage.LinkImage)
	s.addCandidates(s.attribute("srcset"))
	if first < len(s.Refs) {
		s.Refs[first].Text = s.tidy(alt, maxLinkText)
		s.Refs[first].NoAlt = alt == nil && s.attribute("aria-label") == nil && !hasWord(s.attribute("aria-hidden"), "true") &&
			!hasWord(s.attribute("role"), "presentation") && !hasWord(s.attribute("role"), "none")
	}
}

// addCandidates splits a srcset as browsers do: a URL ends at white space, not at a comma.
func (s *Scanner) addCandidates(srcset []byte) {
	for {
		if srcset = bytes.TrimLeft(srcset, spaces+","); len(srcset) == 0 {
			return
		}
		end := bytes.IndexAny(srcset, spaces)
		if end < 0 {
			end = len(srcset)
		}
		href := bytes.TrimRight(srcset[:end], ",")
		s.addAsset(href, storage.LinkImage)
		_, srcset, _ = bytes.Cut(srcset[len(href):], []byte(","))
	}
}

func (s *Scanner) script() {
	kind, _, _ := bytes.Cut(s.attribute("type"), []byte(";"))
	switch kind = bytes.TrimSpace(kind); {
	case bytes.EqualFold(kind, []byte("application/ld+json")):
		s.raw = jsonLDText
	case len(kind) == 0 || hasWord(kind, "module") || bytes.Contains(bytes.ToLower(kind), []byte("script")):
		s.Facts.Scripts++
		s.addAsset(s.attribute("src"), storage.LinkScript)
	}
}

func (s *Scanner) checkJSONLD(text []byte) {
	if s.Facts.JSONLDError != "" || len(bytes.TrimSpace(text)) == 0 {
		return
	}
	if err := json.Unmarshal(text, new(json.RawMessage)); err != nil {
		s.Facts.JSONLDError = err.Error()
	}
}

func (s *Scanner) embedded(name []byte) {
	switch string(name) {
	case "iframe", "frame":
		s.addAsset(s.attribute("src"), storage.LinkFrame)
	case "source":
		s.addCandidates(s.attribute("srcset"))
		s.addAsset(s.attribute("src"), storage.LinkMedia)
	case "video":
		s.addAsset(s.attribute("poster"), storage.LinkImage)
		s.addAsset(s.attribute("src"), storage.LinkMedia)
	case "audio", "track", "embed":
		s.addAsset(s.attribute("src"), storage.LinkMedia)
	case "object":
		s.addAsset(s.attribute("data"), storage.LinkMedia)
	case "input":
		if hasWord(s.attribute("type"), "image") {
			s.addAsset(s.attribute("src"), storage.LinkImage)
		}
	case "form":
		s.addAsset(s.attribute("action"), storage.LinkForm)
	}
}
