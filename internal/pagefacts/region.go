package pagefacts

import (
	"bytes"
	"slices"

	"github.com/politely/politely/internal/htmltoken"
)

// A region says whether an element holds content or boilerplate. If several apply, the greatest wins.
type region uint8

const (
	ordinary          region = iota
	mainRegion               // the page says that its content is here
	article                  // a header or footer within it is its own, and not the site's
	likelyBoilerplate        // boilerplate, unless the page's h1 is in it
	boilerplate              // navigation, drawings and what is hidden
)

// regionOf judges a start tag.
func (m *mainText) regionOf(tag *htmltoken.Tokenizer) region {
	found := ordinary
	flags := elements[tag.Tag()]
	if flags&bearsOnMain != 0 {
		found = m.regionByName(tag.Tag())
	}
	if tag.Has(htmltoken.AttrHidden | htmltoken.AttrRole) {
		found = max(found, m.regionIfHidden(tag), regionByRole(tag.RawValue(htmltoken.AttrRole)))
	}
	if !tag.Has(htmltoken.AttrClass | htmltoken.AttrID) {
		return found
	}
	classes := tag.RawValue(htmltoken.AttrClass)
	switch {
	case flags&container != 0 && isBoilerplateByName(meaningsOf(classes)|meaningsOf(tag.RawValue(htmltoken.AttrID))):
		return max(found, likelyBoilerplate)
	case tag.Tag() == htmltoken.A && bytes.Contains(classes, []byte("headerlink")): // a "¶" beside each heading
		return boilerplate
	default:
		return found
	}
}

func (m *mainText) regionByName(tag htmltoken.Tag) region {
	inContent := func(open openRegion) bool { return open.region < likelyBoilerplate }
	switch tag {
	case htmltoken.Main:
		return mainRegion
	case htmltoken.Article, htmltoken.Section:
		return article
	case htmltoken.Header, htmltoken.Footer, htmltoken.Aside:
		if slices.ContainsFunc(m.open, inContent) {
			return ordinary
		}
		return likelyBoilerplate
	case htmltoken.Button:
		if m.inHeading { // the title of a part that folds
			return ordinary
		}
		return boilerplate
	case htmltoken.Nav, htmltoken.Dialog, htmltoken.Select, htmltoken.Noscript, htmltoken.SVG:
		return boilerplate
	default:
		return ordinary
	}
}

func regionByRole(role []byte) region {
	switch {
	case hasWord(role, "main"):
		return mainRegion
	case hasWord(role, "navigation", "banner", "contentinfo", "complementary", "search", "menu", "menubar", "dialog", "alertdialog"):
		return boilerplate
	default:
		return ordinary
	}
}

// React streams the slow parts of a page last, each in a hidden element with an ID such as "S:1".
// A script then moves it to the template with the ID "B:1" or "P:1".

// notePlaceholder takes the ID of a template.
func (m *mainText) notePlaceholder(id []byte) {
	if !bytes.HasPrefix(id, []byte("B:")) && !bytes.HasPrefix(id, []byte("P:")) {
		return
	}
	around := ordinary
	for _, open := range m.open {
		if open.region != article {
			around = open.region
		}
	}
	if m.placeholders == nil {
		m.placeholders = map[string]region{}
	}
	m.placeholders[string(id[len("B:"):])] = around
}

func (m *mainText) regionIfHidden(tag *htmltoken.Tokenizer) region {
	if !tag.Has(htmltoken.AttrHidden) || hasWord(tag.RawValue(htmltoken.AttrHidden), "until-found") {
		return ordinary
	}
	number, isStreamed := bytes.CutPrefix(tag.RawValue(htmltoken.AttrID), []byte("S:"))
	if !isStreamed {
		return boilerplate
	}
	place, isKnown := m.placeholders[string(number)]
	if !isKnown && len(m.mains) > 0 {
		return mainRegion
	}
	return place
}

// A meaning is what the words in a container's class and ID say of it.
type meaning uint8

const (
	namesBoilerplate meaning = 1 << iota // only words that sites use for nothing else
	namesSidebar                         // the container is one or, if it names content too, has one
	namesContent
)

func isBoilerplateByName(meanings meaning) bool {
	return meanings&namesBoilerplate != 0 || meanings == namesSidebar
}

func meaningsOf(list []byte) (meanings meaning) {
	for len(list) > 0 {
		var word []byte
		word, list = cutWord(list)
		meanings |= meaningOf(word)
	}
	return meanings
}

func meaningOf(word []byte) meaning {
	if len(word) > 0 && 'A' <= word[0] && word[0] <= 'Z' {
		word = bytes.ToLower(word)
	}
	switch string(word) {
	case "nav", "navbar", "navigation", "navheader", "navfooter", "mainmenu", "submenu", "searchmenu",
		"breadcrumb", "breadcrumbs", "tagline", "footer",
		"widget-area", "widget_recent_comments", "wp-block-latest-comments", "comment-respond", "comment-form",
		"cookie-banner", "cookie-notice", "cookie-consent", "cookie-bar":
		return namesBoilerplate
	case "sidebar":
		return namesSidebar
	case "content", "main", "main-content", "article", "post", "entry":
		return namesContent
	default:
		return 0
	}
}
