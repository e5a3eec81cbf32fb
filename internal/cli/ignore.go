package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/option"
)

// ignoreKey is a setting that is no flag: a reason belongs in a file, where others can read it.
const ignoreKey = "ignore"

func (s *settings) readIgnores(list *yaml.Node) error {
	if list.Kind != yaml.SequenceNode && !isNull(list) {
		return s.badIgnore(list, errors.New("must be a list, each item starting with '- check:' or '- id:'"))
	}
	for _, item := range list.Content {
		var entry ignoreEntry
		for key, node := range pairs(item) {
			if err := entry.set(key.Value, node); err != nil {
				return s.badIgnore(key, fmt.Errorf("%s: %w", key.Value, err))
			}
			if key.Value == "check" && entry.Check != "*" {
				source := fmt.Sprintf("%s, line %d: ignore: check", s.configFile, key.Line)
				s.mentions = append(s.mentions, checkMention{entry.Check, source})
			}
		}
		if entry.Check+entry.ID == "" || entry.reason == "" {
			return s.badIgnore(item, errors.New("each item needs a check and a reason, or an id and a reason"))
		}
		s.pipeline.Audit.Ignore = append(s.pipeline.Audit.Ignore, entry.Ignore)
	}
	return nil
}

func (s *settings) badIgnore(at *yaml.Node, problem error) error {
	return usagef("%s, line %d: ignore: %w", s.configFile, at.Line, problem)
}

// An ignoreEntry is one item of the list. Its reason is only for those who read the file.
type ignoreEntry struct {
	audit.Ignore
	reason string
	keys   []string // those read so far
}

func (e *ignoreEntry) set(key string, node *yaml.Node) error {
	if slices.Contains(e.keys, key) {
		return errors.New("the key is set twice; does the next item lack its '-'?")
	}
	e.keys = append(e.keys, key)
	if node.Alias != nil {
		node = node.Alias
	}
	value := strings.TrimSpace(node.Value)
	if node.Kind != yaml.ScalarNode || value == "" || isNull(node) {
		return errors.New("needs one value")
	}
	switch key {
	case "check":
		e.Check = value
	case "id":
		e.ID = value
		_, err := audit.ParseID(value)
		return err
	case "url":
		e.URL = value
		return option.CheckPattern(value)
	case "reason":
		e.reason = value
	case "expires":
		lastDay, err := time.Parse(time.DateOnly, value)
		if err != nil {
			return fmt.Errorf("%q must be a date like 2027-03-31", value)
		}
		e.Expires = lastDay.AddDate(0, 0, 1)
	default:
		return errors.New("unknown key; the keys are check, id, url, reason and expires")
	}
	return nil
}
