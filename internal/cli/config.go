package cli

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/politely/politely/internal/option"
)

const maxConfigSize = 16 << 20

// complete fills in what the command line left open: first from the
// environment, then from the configuration file.
func (s *settings) complete(getenv func(string) string) error {
	if err := s.readEnvironment(getenv); err != nil {
		return err
	}
	if s.configFile != "" {
		if err := s.readConfig(); err != nil {
			return err
		}
	}
	if err := s.checkAudit(); err != nil {
		return err
	}
	return s.chooseStore()
}

func (s *settings) readEnvironment(getenv func(string) string) error {
	for _, o := range s.options {
		variable := option.Variable(o.Name)
		text := strings.TrimSpace(getenv(variable))
		if text == "" {
			continue
		}
		if err := s.setIfUnset(o, variable, splitVariable(o, text)); err != nil {
			return err
		}
	}
	return nil
}

func splitVariable(o option.Option, text string) []string {
	switch {
	case o.Name == "urls":
		return strings.Fields(text)
	case o.Value.IsList():
		return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	default:
		return []string{text}
	}
}

// setIfUnset lets the first source that names an option have it.
func (s *settings) setIfUnset(o option.Option, source string, items []string) error {
	flag := s.flags.Lookup(o.Name)
	if flag.Changed {
		return nil
	}
	flag.Changed = true
	s.sources[o.Name] = source
	for _, item := range items {
		if err := flag.Value.Set(item); err != nil {
			return usagef("%s: %q %w", source, item, err)
		}
	}
	return nil
}

func (s *settings) readConfig() error {
	root, err := readYAML(s.configFile)
	if err != nil || root == nil {
		return err
	}
	// The file is also read into settings of its own, so that a value which a flag overrides is checked too.
	fileAlone := defaultSettings()
	for key, node := range pairs(root) {
		switch key.Value {
		case ignoreKey:
			err = s.readIgnores(node)
		case checksKey:
			err = s.readChecks(key, node)
		default:
			err = s.readKey(key, node, fileAlone)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *settings) readKey(key, node *yaml.Node, fileAlone *settings) error {
	source := fmt.Sprintf("%s, line %d: %s", s.configFile, key.Line, key.Value)
	o, known := s.option(strings.ReplaceAll(key.Value, "_", "-"))
	if !known || o.Name == "config" {
		return usagef("%s: unknown key; %s", source, s.suggestKey(key.Value))
	}
	if fileAlone.flags.Changed(o.Name) {
		return usagef("%s: the key is set twice", source)
	}
	items, err := itemsOf(node, o)
	if err != nil {
		return usagef("%s: %w", source, err)
	}
	if err := fileAlone.setIfUnset(o, source, items); err != nil {
		return err
	}
	return s.setIfUnset(o, source, items)
}

// readYAML returns the file's mapping, or nil if it has only comments.
func readYAML(path string) (*yaml.Node, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, usagef("configuration: %w", err)
	}
	defer func() { _ = file.Close() }()
	decoder := yaml.NewDecoder(limited(file, maxConfigSize))
	var root *yaml.Node
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return root, nil
		}
		if err != nil {
			return nil, usagef("%s, %s", path, explainYAML(err))
		}
		content := document.Content[0]
		if isNull(content) {
			continue
		}
		if root != nil {
			return nil, usagef("%s, line %d: a second document; keep all settings in one", path, document.Line)
		}
		if content.Kind != yaml.MappingNode {
			return nil, usagef("%s, line %d: expected lines of the form 'key: value'", path, content.Line)
		}
		root = content
	}
}

func isNull(node *yaml.Node) bool { return node.Tag == "!!null" }

// pairs yields the keys and values of a mapping, and nothing for any other node.
func pairs(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node.Kind != yaml.MappingNode {
			return
		}
		for pair := range slices.Chunk(node.Content, 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

// itemsOf returns the values under a key. A header or an extractor may be written as text or as YAML's own 'name: value'.
func itemsOf(node *yaml.Node, o option.Option) ([]string, error) {
	nodes := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode && o.Value.IsList() {
		nodes = node.Content
	}
	var items []string
	for _, node := range nodes {
		if node.Alias != nil {
			node = node.Alias
		}
		if isNull(node) {
			continue
		}
		switch {
		case o.Name == "extract" && node.Kind != yaml.SequenceNode:
			extractors, err := extractorsOf(node)
			if err != nil {
				return nil, err
			}
			items = append(items, extractors...)
		case node.Kind == yaml.ScalarNode:
			items = append(items, node.Value)
		case node.Kind == yaml.MappingNode && o.Name == "header":
			for name, value := range pairs(node) {
				items = append(items, name.Value+": "+value.Value)
			}
		case o.Value.IsList():
			return nil, errors.New("must be a list of plain values")
		default:
			return nil, errors.New("must be a single value")
		}
	}
	return items, nil
}

// suggestKey looks for a key that differs only in case, separators or a plural.
func (s *settings) suggestKey(typed string) string {
	separators := strings.NewReplacer("-", "", "_", "", " ", "")
	letters := func(key string) string { return strings.TrimSuffix(separators.Replace(strings.ToLower(key)), "s") }
	for _, key := range []string{checksKey, ignoreKey} {
		if letters(key) == letters(typed) {
			return "did you mean " + key + "?"
		}
	}
	for _, o := range s.options {
		if o.Name != "config" && letters(o.Name) == letters(typed) {
			return "did you mean " + option.Key(o.Name) + "?"
		}
	}
	return "the keys are the flags in 'politely crawl --help', with _ for -"
}
