// Package wcxb reads the pages of WCXB, the Web Content Extraction Benchmark by Murrough Foley
// (CC BY 4.0), and scores extracted text as it does.
package wcxb

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// A Page is a page with the text that is expected of it.
type Page struct {
	File     string `json:"file"`
	Kind     string `json:"kind"`
	Expected string `json:"main_content"`
	HTML     []byte `json:"-"`
}

// Load reads the pages that a folder's expected.jsonl lists.
func Load(folder string) ([]Page, error) {
	list, err := os.Open(filepath.Join(folder, "expected.jsonl"))
	if err != nil {
		return nil, err
	}
	defer func() { _ = list.Close() }()
	var pages []Page
	for lines := json.NewDecoder(list); lines.More(); {
		var page Page
		if err := lines.Decode(&page); err != nil {
			return nil, fmt.Errorf("%s: %w", list.Name(), err)
		}
		page.HTML, err = os.ReadFile(filepath.Join(folder, page.File))
		if err != nil {
			return nil, err
		}
		pages = append(pages, page)
	}
	return pages, nil
}

// Words returns the words of a text in lower case, as Python's \w+ finds them.
func Words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && r != '_'
	})
}

// A Score compares two texts as bags of words.
type Score struct{ F1, Precision, Recall float64 }

// Compare scores a text. Where none is expected, only none is right.
func Compare(got, expected string) Score {
	gotWords, expectedWords := Words(got), Words(expected)
	if len(gotWords) == 0 && len(expectedWords) == 0 {
		return Score{1, 1, 1}
	}
	missing := map[string]int{}
	for _, word := range expectedWords {
		missing[word]++
	}
	var common float64
	for _, word := range gotWords {
		if missing[word] > 0 {
			missing[word]--
			common++
		}
	}
	if common == 0 {
		return Score{}
	}
	precision, recall := common/float64(len(gotWords)), common/float64(len(expectedWords))
	return Score{2 * precision * recall / (precision + recall), precision, recall}
}

// Results are the scores of pages, by their kind.
type Results map[string][]Score

// Add scores the text that was extracted from a page. It passes over the few pages that have no expected text.
func (r Results) Add(page *Page, got string) {
	if strings.TrimSpace(page.Expected) == "" {
		return
	}
	score := Compare(got, page.Expected)
	r[page.Kind] = append(r[page.Kind], score)
	r["all"] = append(r["all"], score)
}

// Mean returns the mean over the pages of a kind, or over "all".
func (r Results) Mean(kind string) (mean Score) {
	n := float64(len(r[kind]))
	for _, score := range r[kind] {
		mean.F1 += score.F1 / n
		mean.Precision += score.Precision / n
		mean.Recall += score.Recall / n
	}
	return mean
}

// String gives a table with a row for each kind.
func (r Results) String() string {
	table := fmt.Sprintf("%-14s %5s %6s %9s %6s\n", "kind", "pages", "F1", "precision", "recall")
	for _, kind := range slices.Sorted(maps.Keys(r)) {
		mean := r.Mean(kind)
		table += fmt.Sprintf("%-14s %5d %6.4f %9.4f %6.4f\n", kind, len(r[kind]), mean.F1, mean.Precision, mean.Recall)
	}
	return table
}
