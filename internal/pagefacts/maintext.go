package pagefacts

import (
	"bytes"
	"slices"
	"strings"
)

// A region is what an element's text is to a reader.
type region uint8

const (
	ordinary   region = iota
	mainRegion        // the page says that its content is here
	article           // a header or footer within it is its own, and not the site's
	frame             // furniture, unless the page's heading is in it
	furniture         // navigation, drawings and what is hidden
)

const maxOpenRegions = 64

// A mainText notes, during a scan, which stretches of the visible text are the page's own.
type mainText struct {
	open       []openRegion
	mains, cut []stretch
	breaks     []int // the offsets of the spaces that part lines
	lastH1     int   // where it ended
	inPre      bool
}

type stretch struct{ start, end int }

type openRegion struct {
	name   []byte
	region region
	start  int
	nested int // elements of the same name that are open within it
}

// regionByAttribute looks at one attribute of a start tag. A class or an id counts
// only on a container, and only if it is a word that sites use for nothing else.
func (s *Scanner) regionByAttribute(name []byte, a attribute) region {
	switch string(a.name) {
	case "hidden":
		if !hasWord(s.value(a), "until-found") {
			return furniture
		}
	case "role":
		if role := s.value(a); hasWord(role, "main") {
			return mainRegion
		} else if hasWord(role, "navigation", "banner", "contentinfo", "complementary", "search", "menu", "menubar", "dialog", "alertdialog") {
			return furniture
		}
	case "class", "id":
		if string(name) == "a" && hasWord(s.value(a), "headerlink") { // a "¶" beside each heading
			return furniture
		} else if (string(name) == "div" || string(name) == "ul" || string(name) == "table") && hasWord(s.value(a), "nav", "navbar", "navigation",
			"navheader", "navfooter", "mainmenu", "submenu", "searchmenu", "sidebar", "breadcrumb", "breadcrumbs", "tagline", "footer") {
			return frame
		}
	}
	return ordinary
}

func (m *mainText) regionByName(name []byte) region {
	inContent := func(open openRegion) bool { return open.region < frame }
	switch string(name) {
	case "main":
		return mainRegion
	case "article", "section":
		return article
	case "header", "footer", "aside":
		if slices.ContainsFunc(m.open, inContent) {
			return ordinary
		}
		return frame
	case "nav", "dialog", "button", "select", "noscript", "svg":
		return furniture
	default:
		return ordinary
	}
}

// noteTag follows the scanner's own handling of a tag. claimed is what the attributes of a start tag say.
func (s *Scanner) noteTag(name []byte, kind element, isEnd bool, claimed region) {
	m, at := s.main, len(s.text)
	if s.templates > 0 {
		return
	}
	switch string(name) {
	case "td", "th", "img":
	case "pre":
		m.inPre = !isEnd
		m.breakLine(at)
	case "h1":
		if m.breakLine(at); isEnd {
			m.lastH1 = at
		}
	default:
		if kind&inline == 0 {
			m.breakLine(at)
		}
	}
	same := len(m.open) - 1
	for same >= 0 && !bytes.Equal(m.open[same].name, name) {
		same--
	}
	if isEnd {
		m.closeTag(same, at)
		return
	}
	if claimed = max(claimed, m.regionByName(name)); claimed != ordinary && len(m.open) < maxOpenRegions && !isVoid(name) {
		m.open = append(m.open, openRegion{name: name, region: claimed, start: at})
	} else if same >= 0 {
		m.open[same].nested++
	}
}

// breakLine takes the length of the text, which ends in a space.
func (m *mainText) breakLine(at int) {
	if n := len(m.breaks); at > 0 && (n == 0 || m.breaks[n-1] != at-1) {
		m.breaks = append(m.breaks, at-1)
	}
}

// addPreformatted adds the same visible text as for any other element.
func (s *Scanner) addPreformatted(text []byte) {
	for line := range bytes.Lines(text) {
		if s.text = appendCollapsed(s.text, line); line[len(line)-1] == '\n' {
			s.main.breakLine(len(s.text))
		}
	}
}

func isVoid(name []byte) bool {
	return hasWord(name, "input", "img", "br", "hr", "link", "meta", "source", "embed", "area", "col", "track", "wbr")
}

// closeTag drops the regions that were left open within the one that it closes, so that broken markup hides no text.
func (m *mainText) closeTag(same, at int) {
	if same < 0 {
		return
	}
	open := &m.open[same]
	if open.nested--; open.nested >= 0 {
		return
	}
	whole, holdsMain := stretch{open.start, at}, len(m.mains) > 0 && m.mains[len(m.mains)-1].start >= open.start
	if open.region == mainRegion {
		m.mains = appendOutermost(m.mains, whole)
	} else if (open.region == furniture || open.region == frame && m.lastH1 <= open.start) && !holdsMain {
		m.cut = appendOutermost(m.cut, whole)
	}
	m.open = m.open[:same]
}

func appendOutermost(stretches []stretch, outer stretch) []stretch {
	for len(stretches) > 0 && stretches[len(stretches)-1].start >= outer.start {
		stretches = stretches[:len(stretches)-1]
	}
	return append(stretches, outer)
}

// of returns the main text, with a line for each block. If the markup leaves none, it gives the next best.
func (m *mainText) of(visible []byte) string {
	all := []stretch{{0, len(visible)}}
	for _, choice := range []struct{ keep, cut []stretch }{{m.mains, m.cut}, {all, m.cut}, {all, nil}} {
		if text := m.join(visible, choice.keep, choice.cut); text != "" {
			return strings.ToValidUTF8(text, "\uFFFD")
		}
	}
	return ""
}

func (m *mainText) join(visible []byte, keep, cut []stretch) string {
	var text strings.Builder
	breaks, separator := m.breaks, ""
	add := func(from, to int) {
		for from < to {
			for len(breaks) > 0 && breaks[0] < from {
				breaks = breaks[1:]
			}
			end, next := to, " "
			if len(breaks) > 0 && breaks[0] < to {
				end, next = breaks[0], "\n"
			}
			if line := bytes.TrimSpace(visible[from:end]); len(line) > 0 {
				text.WriteString(separator)
				text.Write(line)
				separator = next
			} else if separator != "" && next == "\n" {
				separator = next
			}
			from = end + 1
		}
	}
	for _, kept := range keep {
		text.Grow(kept.end - kept.start)
		from := kept.start
		for ; len(cut) > 0 && cut[0].start < kept.end; cut = cut[1:] {
			add(from, cut[0].start)
			from = max(from, cut[0].end)
		}
		add(from, kept.end)
	}
	return text.String()
}
