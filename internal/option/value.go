package option

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/politely/politely/robots"
)

// noLimit is how users write that a limit is off.
const noLimit = "none"

// A Value parses text into a field, with errors that say what would be right. It is a pflag.Value.
type Value struct {
	kind        string // what --help shows after the flag
	defaultText string
	text        string // as last set
	set         func(string) error
	clear       func() // nil unless the value is a list
	unset       func() // nil unless the field must show that the user chose nothing
}

// New returns a value that stores what parse returns. The field is untouched until Set or Reset.
func New[T any](field *T, kind, defaultText string, parse func(string) (T, error)) *Value {
	set := func(text string) error {
		parsed, err := parse(text)
		if err == nil {
			*field = parsed
		}
		return err
	}
	return &Value{kind: kind, defaultText: defaultText, set: set}
}

// Set parses text into the field.
func (v *Value) Set(text string) error {
	text = strings.TrimSpace(text)
	if !v.IsList() {
		v.text = text
	}
	return v.set(text)
}

// Reset gives the field its default. It parses the very text that the help shows, so the two cannot differ.
func (v *Value) Reset() {
	if v.IsList() {
		v.clear()
		return
	}
	if err := v.Set(v.defaultText); err != nil {
		panic(fmt.Sprintf("the default %q %v", v.defaultText, err))
	}
	if v.unset != nil {
		v.unset()
	}
}

// String returns the text that was last set, or "" for a list, whose items may be secrets.
func (v *Value) String() string { return v.text }

// Type returns the placeholder for the help, such as N or FILE.
func (v *Value) Type() string { return v.kind }

// IsList reports whether each Set adds an item.
func (v *Value) IsList() bool { return v.clear != nil }

// List grows with each use of its flag.
func List(field *[]string, kind string) *Value {
	add := func(text string) error {
		*field = append(*field, text)
		return nil
	}
	return &Value{kind: kind, set: add, clear: func() { *field = nil }}
}

// Switch is on or off, and off by default.
func Switch(field *bool) *Value {
	return New(field, "bool", "false", func(text string) (bool, error) {
		switch strings.ToLower(text) {
		case "true", "yes", "on", "1":
			return true, nil
		case "false", "no", "off", "0":
			return false, nil
		default:
			return false, errors.New("must be true or false")
		}
	})
}

// Text takes any text. It may be empty only if its default is.
func Text(field *string, kind, defaultText string) *Value {
	return New(field, kind, defaultText, func(text string) (string, error) {
		if text == "" && defaultText != "" {
			return "", errors.New("must not be empty")
		}
		return text, nil
	})
}

// Choice takes one of a few words. The first is the default.
func Choice[Word ~string](field *Word, choices ...Word) *Value {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return New(field, strings.Join(names, "|"), names[0], func(text string) (Word, error) {
		word := Word(strings.ToLower(text))
		if !slices.Contains(choices, word) {
			return "", errors.New("must be one of " + strings.Join(names, ", "))
		}
		return word, nil
	})
}

// Count takes a whole number from 1 up.
func Count(field *int, defaultCount int) *Value {
	return New(field, "N", strconv.Itoa(defaultCount), func(text string) (int, error) { return parseCount(text, 1) })
}

// OptionalCount is a Count whose field stays 0 unless the user chooses one.
func OptionalCount(field *int, defaultCount int) *Value {
	value := Count(field, defaultCount)
	value.unset = func() { *field = 0 }
	return value
}

// Limit takes a whole number, or "none", which it stores as 0.
func Limit(field *int) *Value {
	return New(field, "N", noLimit, orNone(func(text string) (int, error) { return parseCount(text, 0) }))
}

// OptionalLimit is a Limit for which 0 is a limit too, and so it stores "none" as nil.
func OptionalLimit(field **int) *Value {
	return New(field, "N", noLimit, orNone(func(text string) (*int, error) {
		n, err := parseCount(text, 0)
		return &n, err
	}))
}

// Rate takes requests per second, or "none", which it stores as 0.
func Rate(field *float64) *Value {
	return New(field, "N", noLimit, orNone(func(text string) (float64, error) {
		rate, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return 0, errors.New("must be a number of requests per second, such as 20 or 0.5")
		}
		return rate, nil
	}))
}

// Duration takes a time that is no shorter than least.
func Duration(field *time.Duration, defaultTime, least time.Duration) *Value {
	return New(field, "TIME", FormatDuration(defaultTime), func(text string) (time.Duration, error) {
		return parseDuration(text, least)
	})
}

// OptionalDuration is a Duration for a field that must tell 0 from unset.
func OptionalDuration(field **time.Duration, defaultTime time.Duration) *Value {
	value := New(field, "TIME", FormatDuration(defaultTime), func(text string) (*time.Duration, error) {
		duration, err := parseDuration(text, 0)
		return &duration, err
	})
	value.unset = func() { *field = nil }
	return value
}

// TimeLimit takes a time, or "none", which it stores as 0.
func TimeLimit(field *time.Duration) *Value {
	return New(field, "TIME", noLimit, orNone(func(text string) (time.Duration, error) { return parseDuration(text, 0) }))
}

// Range takes two whole numbers, as in 30-60.
func Range[R ~struct{ Min, Max int }](field *R, defaultRange R) *Value {
	usual := struct{ Min, Max int }(defaultRange)
	return New(field, "MIN-MAX", fmt.Sprintf("%d-%d", usual.Min, usual.Max), func(text string) (R, error) {
		first, second, _ := strings.Cut(strings.NewReplacer("–", "-", " ", "").Replace(text), "-")
		least, badFirst := parseCount(first, 0)
		most, badSecond := parseCount(second, least)
		if badFirst != nil || badSecond != nil {
			return R{}, errors.New("must be a range, such as 30-60")
		}
		return R{least, most}, nil
	})
}

// Agent takes a crawler's name, or finds it in a whole User-Agent header.
func Agent(field *string, defaultName string) *Value {
	return New(field, "NAME", defaultName, func(text string) (string, error) {
		if crawler, known := robots.FindCrawler(text); known || text == "*" {
			return cmp.Or(crawler.Name, text), nil
		}
		name := robots.AgentName(text)
		severalNames := strings.Contains(text, " ") && !strings.Contains(text, "/")
		if name == "" || severalNames {
			return "", errors.New("must be one crawler's name, such as Googlebot-Image, or a whole User-Agent header")
		}
		return name, nil
	})
}

// FormatDuration writes a time as users do: 10m for 10m0s, and 336h for 336h0m0s.
func FormatDuration(d time.Duration) string {
	text := d.String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

// orNone makes parse take "none" for the zero value.
func orNone[T any](parse func(string) (T, error)) func(string) (T, error) {
	return func(text string) (T, error) {
		if strings.EqualFold(text, noLimit) {
			var zero T
			return zero, nil
		}
		return parse(text)
	}
}

func parseCount(text string, least int) (int, error) {
	n, err := strconv.Atoi(text)
	if err != nil || n < least {
		return 0, fmt.Errorf("must be a whole number, %d or more", least)
	}
	return n, nil
}

func parseDuration(text string, least time.Duration) (time.Duration, error) {
	duration, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil {
		return 0, errors.New("must be a time with its unit, such as 500ms, 2s or 1h30m")
	}
	if duration < least {
		return 0, fmt.Errorf("must be at least %s", least)
	}
	return duration, nil
}
