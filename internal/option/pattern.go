package option

import (
	"errors"
	"regexp"
	"strings"
)

// nextPattern finds where a second pattern begins, as in "/a/, /b/", "/a /b" and "/a/,/b/".
var nextPattern = regexp.MustCompile(`\S\s+[/*]|[/*$][,;][/*]`)

// Patterns is a [List] of paths in robots.txt syntax.
func Patterns(field *[]string) *Value {
	value := List(field, "PATTERN")
	add := value.set
	value.set = func(text string) error {
		if err := CheckPattern(text); err != nil {
			return err
		}
		return add(text)
	}
	return value
}

// CheckPattern refuses the slips of typing that give a valid pattern which silently matches nothing.
func CheckPattern(text string) error {
	if strings.IndexAny(text, `'"‘“„`) == 0 {
		return errors.New("begins with a quotation mark; remove it, or use straight quotes")
	}
	if nextPattern.MatchString(text) {
		return errors.New("looks like several patterns; give each on its own, or write a space as %20")
	}
	return nil
}
