package maintext

import (
	"github.com/politely/politely/internal/maintext/model"
	"github.com/politely/politely/internal/maintext/outline"
)

// pictures returns the nodes of the images and rules that go with the chosen text, and those of the boxes around them.
func (c *Chooser) pictures() map[int32]bool {
	nodes := map[int32]bool{}
	for _, picture := range c.page.Pictures {
		if !c.keepsPicture(picture) {
			continue
		}
		for node := picture.Node; node != 0 && !nodes[node]; node = c.page.Nodes[node].Parent {
			nodes[node] = true
		}
	}
	return nodes
}

func (c *Chooser) keepsPicture(picture outline.Picture) bool {
	box, role := &c.page.Boxes[picture.Box], c.parts[picture.Box].role
	next := int(picture.Block)
	switch {
	case box.Regions&outline.Noscript != 0: // a copy of an image that is loaded late, or a tracker
		return false
	case picture.IsInBlock:
		return c.kept[next]
	case role <= furniture, box.Own&outline.NamedPromotion != 0:
		return false
	case next > 0 && next < len(c.kept) && c.kept[next-1] && c.kept[next]:
		return true
	}
	// It goes with the text of the nearest box that has any but its caption.
	for box.Node != 0 && (box.First == box.End || box.Regions&outline.Figure != 0) {
		box = &c.page.Boxes[box.Parent]
	}
	return role >= undeclared && (c.meanChance(box) > model.Certain/2 || len(c.kept) == 0)
}
