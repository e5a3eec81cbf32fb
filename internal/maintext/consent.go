package maintext

import (
	"bytes"
	"regexp"

	html "github.com/politely/politely/internal/htmltoken"
	"github.com/politely/politely/internal/maintext/model"
	"github.com/politely/politely/internal/maintext/outline"
)

var (
	bannerName = regexp.MustCompile(`(?i)(cookies?|consent|gdpr)[-_]*(banner|bar|notice|consent|popup|modal|dialog|law|message|` +
		`notification|warning|overlay)|onetrust|cookiebot|cc-(window|banner)`)
	bannerPhrase = regexp.MustCompile(`(?i)\b(we|site|website) (also )?uses? (\w+ )?cookies`)
)

// isCookieBanner tells a banner from a recipe, and from a manual's section on cookies.
func (c *Chooser) isCookieBanner(box *outline.Box, p *part) bool {
	const longestBanner, longestUnnamed = 1500, 500
	isNamed := box.Own&outline.NamedConsent != 0
	switch {
	case isNamed && c.hasBannerName(box):
		return true
	case !p.hasControl && c.titleHas("ookie"): // the site's policy
		return false
	case isNamed && box.Regions&landmarks == 0 && c.size(box) < longestBanner && c.meanChance(box) < model.Certain/2:
		return true
	case isNamed && c.size(box) < longestBanner, p.hasControl && c.size(box) < longestUnnamed && box.End-box.First <= 6:
		return c.speaksOfCookies(box)
	default:
		return false
	}
}

func (c *Chooser) titleHas(text string) bool {
	return c.title >= 0 && bytes.Contains(c.page.Text(&c.page.Blocks[c.title]), []byte(text))
}

func (c *Chooser) hasBannerName(box *outline.Box) bool {
	return bannerName.Match(c.page.Attribute(box.Node, html.AttrClass)) || bannerName.Match(c.page.Attribute(box.Node, html.AttrID))
}

// speaksOfCookies reports whether a box opens, after any heading, by saying that the site uses cookies.
func (c *Chooser) speaksOfCookies(box *outline.Box) bool {
	for i := box.First; i < min(box.End, box.First+2); i++ {
		text := c.page.Text(&c.page.Blocks[i])
		if bytes.Contains(text, []byte("ookies")) && bannerPhrase.Match(text) {
			return true
		}
		if outline.HeadingLevel(c.holder(int(i)).Tag) == 0 {
			break
		}
	}
	return false
}
