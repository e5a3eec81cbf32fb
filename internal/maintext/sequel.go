package maintext

import (
	"regexp"

	html "github.com/politely/politely/internal/htmltoken"
	"github.com/politely/politely/internal/maintext/outline"
)

// What follows a page's article may carry it on, or be its readers' comments.

// findPost returns the article that has the page's title and some text, or nil.
func (c *Chooser) findPost() *outline.Box {
	if c.title < 0 {
		return nil
	}
	for box := c.holder(int(c.title)); box.Regions&outline.Article != 0; box = &c.page.Boxes[box.Parent] {
		if box.Own&outline.Article != 0 && box.End > c.title+1 {
			return box
		}
	}
	return nil
}

func (c *Chooser) followsPost(box *outline.Box) bool { return c.post != nil && box.First >= c.post.End }

// isSequel reports whether a box is a section of prose after the page's article.
func (c *Chooser) isSequel(box *outline.Box, p *part) bool {
	return box.Tag == html.Section && c.followsPost(box) && box.Parent == c.post.Parent && c.isProse(box, p)
}

var commentsHeading = regexp.MustCompile(`(?i)^(comments( \(\d+\))?|\d+ (comments?|responses?|replies))$`)

// isComments reports whether a box has comments on the page's article. In a forum's thread, no article has the title.
func (c *Chooser) isComments(box *outline.Box) bool {
	if !c.followsPost(box) || box.First == box.End {
		return false
	}
	if box.Own&outline.NamedComments != 0 || c.page.HasClass(box.Node, "comment") {
		return true
	}
	first := int(box.First)
	return outline.HeadingLevel(c.holder(first).Tag) > 0 && commentsHeading.Match(c.page.Text(&c.page.Blocks[first]))
}
