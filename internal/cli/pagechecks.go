package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/politely/politely/crawler"
	"github.com/politely/politely/internal/option"
	"github.com/politely/politely/internal/pagequery"
	"github.com/politely/politely/internal/runstate"
)

// checksKey holds the user's own checks. Like ignoreKey, it is no flag.
const checksKey = "checks"

// readChecks gives the checks to the crawl, which gathers their evidence, and to the audit, which may be of an older run.
func (s *settings) readChecks(key, list *yaml.Node) error {
	if s.pipeline.Job.Checks != nil {
		return s.badCheck(key, errors.New("the key is set twice"))
	}
	if list.Kind != yaml.SequenceNode && !isNull(list) {
		return s.badCheck(list, errors.New("must be a list, each item starting with '- id:'"))
	}
	var declared []runstate.PageCheck
	for _, item := range list.Content {
		check, err := s.readCheck(item)
		if err != nil {
			return err
		}
		declared = append(declared, check)
		s.pipeline.Job.Checks = append(s.pipeline.Job.Checks, crawler.PageCheck(check))
	}
	_, err := pagequery.ParseChecks(declared)
	if bad, ok := errors.AsType[*pagequery.CheckError](err); ok {
		return s.badCheckKey(list.Content[bad.Index], bad.Key, bad.Err)
	}
	s.pipeline.Audit.PageChecks = s.pipeline.Job.Checks
	return err
}

func (s *settings) readCheck(item *yaml.Node) (check runstate.PageCheck, err error) {
	if item.Kind != yaml.MappingNode {
		return check, s.badCheck(item, errors.New("each item needs lines of the form 'key: value', starting with '- id:'"))
	}
	fields := map[string]*string{
		"id": &check.ID, "severity": &check.Severity, "url": &check.URL,
		"require": &check.Require, "forbid": &check.Forbid, "message": &check.Message,
	}
	for key, node := range pairs(item) {
		if err := setCheckField(fields[key.Value], node); err != nil {
			return check, s.badCheck(key, fmt.Errorf("%s: %w", key.Value, err))
		}
	}
	if err := option.CheckPattern(check.URL); err != nil {
		return check, s.badCheckKey(item, "url", err)
	}
	if isBuiltInCheck(check.ID) {
		return check, s.badCheckKey(item, "id", fmt.Errorf("%s is a built-in check; choose another id", check.ID))
	}
	return check, nil
}

// setCheckField takes a nil field for an unknown key.
func setCheckField(field *string, node *yaml.Node) error {
	if node.Alias != nil {
		node = node.Alias
	}
	switch {
	case field == nil:
		return errors.New("unknown key; the keys are id, severity, url, require, forbid and message")
	case *field != "":
		return errors.New("the key is set twice; does the next check lack its '-'?")
	case node.Kind != yaml.ScalarNode:
		return errors.New("needs one value; put it in quotes if it has ': ' in it, or begins with '[' or '{'")
	case !isNull(node):
		*field = strings.TrimSpace(node.Value)
	}
	return checkWholeSelector(node)
}

// badCheckKey names the line of an item's key or, if it has no such key, of the item.
func (s *settings) badCheckKey(item *yaml.Node, name string, problem error) error {
	for key := range pairs(item) {
		if key.Value == name {
			return s.badCheck(key, fmt.Errorf("%s: %w", name, problem))
		}
	}
	return s.badCheck(item, problem)
}

func (s *settings) badCheck(at *yaml.Node, problem error) error {
	return usagef("%s, line %d: checks: %w", s.configFile, at.Line, problem)
}

// A checkMention is a check's ID in skip-check or in the list to ignore.
type checkMention struct{ id, source string }

// checkMentions refuses an ID that names no check. stored are those of the run to be audited, if there is one yet.
func (s *settings) checkMentions(stored []runstate.PageCheck) error {
	var own []string
	for _, check := range s.pipeline.Audit.PageChecks {
		own = append(own, check.ID)
	}
	if own == nil {
		for _, check := range stored {
			own = append(own, check.ID)
		}
	}
	for _, mention := range s.mentions {
		if !isBuiltInCheck(mention.id) && !slices.Contains(own, mention.id) {
			return usagef("%s: there is no check %q; docs/checks.md lists them", mention.source, mention.id)
		}
	}
	return nil
}
