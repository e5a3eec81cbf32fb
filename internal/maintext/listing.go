package maintext

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"

	tags "github.com/politely/politely/internal/htmltoken"
	"github.com/politely/politely/internal/maintext/outline"
)

// copyListing copies preformatted text, which is one block.
func (c *copier) copyListing(box *outline.Box, to target) {
	if box.End == box.First {
		return
	}
	block := &c.page.Blocks[box.First]
	pre := addElement(to.container, "pre", html.Attribute{Key: "class", Val: "language-" + c.languageOf(box)})
	addText(pre, strings.ReplaceAll(string(c.page.Text(block)), codeNewline, "\uFFFD"))
}

// languageOf looks for the name of a listing's language on its code element, on itself, and on what wraps it.
func (c *copier) languageOf(pre *outline.Box) string {
	for child := range c.page.Children(pre.Node) {
		if c.page.Nodes[child].Tag != tags.Code {
			continue
		}
		if language := c.languageOn(child); language != "" {
			return language
		}
	}
	const mostBlocks = 3 // a wrapper may also have a file's name and a button
	for box := pre; box.Node != 0 && box.End-box.First <= mostBlocks; box = &c.page.Boxes[box.Parent] {
		if language := c.languageOn(box.Node); language != "" {
			return language
		}
	}
	return ""
}

var (
	// languageClass has the forms of HTML, Prettify, MediaWiki, GitHub, Sphinx, Pandoc and SyntaxHighlighter.
	languageClass = regexp.MustCompile(
		`(?:^|\s)(?:language-|lang-|mw-highlight-lang-|highlight-source-|highlight-|sourceCode |brush: ?)([\w+#.-]+)`)
	// humanLanguage has the usual values of lang in its proper sense. Others, such as "sh" and "ts", also name code.
	humanLanguage = regexp.MustCompile(`(?i)^(en|de|fr|es|it|pt|nl|sv|ru|ja|ko|zh|ar|[a-z]{2}-[a-z]{2,4})$`)
	languageName  = regexp.MustCompile(`^[\w+#.-]{1,30}$`)
)

func (c *copier) languageOn(element int32) string {
	language := c.page.AnyAttribute(element, "data-lang", "data-language")
	if match := languageClass.FindSubmatch(c.page.Attribute(element, tags.AttrClass)); language == "" && match != nil {
		language = string(match[1])
	}
	if language == "" && c.page.Nodes[element].Tag == tags.Pre { // as GitHub's Markdown writes it
		language = c.page.AnyAttribute(element, "lang")
		if humanLanguage.MatchString(language) {
			return ""
		}
	}
	switch language {
	case "default", "none", "fallback", "undefined", "wrapper", "container":
		return ""
	default:
		return strings.ToLower(languageName.FindString(language))
	}
}
