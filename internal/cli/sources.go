package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
)

const maxConfigSize = 16 << 20

// complete fills in what the command line left open: first from the
// environment, then from the configuration file.
func (s *settings) complete(getenv func(string) string) (err error) {
	s.flags.VisitAll(func(flag *pflag.Flag) {
		variable := "POLITELY_" + strings.ToUpper(keyOf(flag.Name))
		text := strings.TrimSpace(getenv(variable))
		if err != nil || flag.Changed || text == "" {
			return
		}
		items := []string{text}
		if flag.Name == "urls" {
			items = strings.Fields(text)
		} else if isList(flag) {
			items = strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
		}
		err = s.set(flag, variable, items)
	})
	if err == nil && s.configFile != "" {
		err = s.readConfig()
	}
	return cmp.Or(err, s.checkAudit(), s.chooseStore())
}

func keyOf(flagName string) string { return strings.ReplaceAll(flagName, "-", "_") }

func isList(flag *pflag.Flag) bool {
	_, ok := flag.Value.(listValue)
	return ok
}

func (s *settings) set(flag *pflag.Flag, source string, items []string) error {
	flag.Changed, s.sources[flag.Name] = true, source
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
	// A value that a flag overrides is checked all the same, against these.
	unused := newSettings()
	for i := 0; i < len(root.Content); i += 2 {
		key, node := root.Content[i], root.Content[i+1]
		source := fmt.Sprintf("%s, line %d: %s", s.configFile, key.Line, key.Value)
		flag := unused.flags.Lookup(strings.ReplaceAll(key.Value, "_", "-"))
		switch {
		case key.Value == ignoreKey:
			if err := s.readIgnores(node); err != nil {
				return err
			}
			continue
		case flag == nil || flag.Name == "config":
			return usagef("%s: unknown key%s", source, s.suggestKey(key.Value))
		case flag.Changed:
			return usagef("%s: the key is set twice", source)
		}
		items, err := itemsOf(node, flag)
		if err != nil {
			return usagef("%s: %w", source, err)
		}
		if err := unused.set(flag, source, items); err != nil {
			return err
		}
		if flag = s.flags.Lookup(flag.Name); !flag.Changed {
			if err := s.set(flag, source, items); err != nil {
				return err
			}
		}
	}
	return nil
}

// readYAML returns the file's mapping, or nil if it has only comments.
func readYAML(path string) (*yaml.Node, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, usagef("configuration: %w", err)
	}
	defer func() { _ = file.Close() }()
	var root *yaml.Node
	for decoder := yaml.NewDecoder(limited(file, maxConfigSize)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, usagef("%s, %s", path, strings.TrimPrefix(err.Error(), "yaml: "))
		case document.Content[0].Tag == "!!null":
		case root != nil:
			return nil, usagef("%s, line %d: a second document; keep all settings in one", path, document.Line)
		case document.Content[0].Kind != yaml.MappingNode:
			return nil, usagef("%s, line %d: expected lines of the form 'key: value'", path, document.Content[0].Line)
		default:
			root = document.Content[0]
		}
	}
}

// itemsOf returns the values under a key. A header may be written as text or as YAML's own 'Name: value'.
func itemsOf(node *yaml.Node, flag *pflag.Flag) (items []string, err error) {
	nodes := []*yaml.Node{node}
	if node.Kind == yaml.SequenceNode && isList(flag) {
		nodes = node.Content
	}
	for _, node := range nodes {
		if node.Alias != nil {
			node = node.Alias
		}
		switch {
		case node.Tag == "!!null":
		case node.Kind == yaml.ScalarNode:
			items = append(items, node.Value)
		case node.Kind == yaml.MappingNode && flag.Name == "header":
			for i := 0; i < len(node.Content); i += 2 {
				items = append(items, node.Content[i].Value+": "+node.Content[i+1].Value)
			}
		case isList(flag):
			return nil, errors.New("must be a list of plain values")
		default:
			return nil, errors.New("must be a single value")
		}
	}
	return items, nil
}

func (s *settings) suggestKey(typed string) (suggestion string) {
	letters := func(key string) string {
		return strings.TrimSuffix(strings.NewReplacer("-", "", "_", "", " ", "").Replace(strings.ToLower(key)), "s")
	}
	suggestion = "; the keys are the flags in 'politely crawl --help', with _ for -"
	s.flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Name != "config" && letters(flag.Name) == letters(typed) {
			suggestion = "; did you mean " + keyOf(flag.Name) + "?"
		}
	})
	return suggestion
}
