package pagequery

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// A selector finds the text of elements, or one of their attributes.
type selector struct {
	matches   matcher
	attribute string
}

// withAttribute matches only a name at the very end, so that the @ in a[href$="@x.org"] or in .\@md stays in the selector.
var withAttribute = regexp.MustCompile(`(?s)^(.*[^\\])@([\pL_:][\pL\pN_:.-]*)$`)

func parseSelector(source string) (finder, error) {
	var s selector
	if parts := withAttribute.FindStringSubmatch(source); parts != nil {
		source = strings.TrimSpace(parts[1])
		s.attribute = parts[2]
	}
	_, err := cascadia.ParseGroup(source)
	if err == nil {
		s.matches, err = parseGroup(newSelectorText(source))
	}
	if err != nil {
		return nil, fmt.Errorf("%q is no CSS selector: %w", source, err)
	}
	return s, nil
}

func (s selector) find(d *Document, found *values) error {
	root, err := d.dom()
	if err != nil {
		return err
	}
	for node := range root.Descendants() {
		isMatch := s.matches(d, node)
		if d.isLate {
			return errTooSlow
		}
		if !isMatch {
			continue
		}
		value, ok := s.valueOf(node)
		if ok && !found.add(value) {
			break
		}
	}
	return nil
}

func (s selector) valueOf(element *html.Node) (value string, ok bool) {
	if s.attribute == "" {
		return textOf(element), true
	}
	value, ok = attribute(element, s.attribute)
	return strings.TrimSpace(value), ok
}
