package cli

import (
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// extractorsOf reads one "name=expression", or a mapping of names to expressions.
func extractorsOf(node *yaml.Node) (extractors []string, err error) {
	if node.Kind == yaml.ScalarNode {
		return []string{node.Value}, checkWholeSelector(node)
	}
	for name, value := range pairs(node) {
		if value.Kind != yaml.ScalarNode || strings.Contains(name.Value, "=") {
			return nil, fmt.Errorf("line %d needs one expression; put it in quotes if it has ': ' in it", name.Line)
		}
		if err := checkWholeSelector(value); err != nil {
			return nil, err
		}
		extractors = append(extractors, name.Value+"="+value.Value)
	}
	return extractors, nil
}

var (
	unquotedSelector = regexp.MustCompile(`^([^:]*=)?css:`)
	idSelector       = regexp.MustCompile(`^#[\pL_-]`)
)

// checkWholeSelector refuses "css:main #price", of which YAML would silently make "css:main" and a comment.
func checkWholeSelector(node *yaml.Node) error {
	if node.Style == 0 && unquotedSelector.MatchString(node.Value) && idSelector.MatchString(node.LineComment) {
		return fmt.Errorf("YAML takes %q for a comment; put the value in quotes, or a space after the #", node.LineComment)
	}
	return nil
}
