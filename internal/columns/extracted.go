package columns

import (
	"slices"
	"strings"

	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

const (
	extractedColumn = "extracted"
	problemsColumn  = "extract_problems"
)

// Flat returns the export's columns for CSV and other tables, where a cell cannot hold
// named lists: each of the run's extractors has a column of its own.
func Flat(extractors []string) []Column {
	var flat []Column
	for _, column := range Of(Export) {
		switch {
		case column.Name == extractedColumn:
			for i, heading := range Headings(extractors) {
				name := extractors[i]
				flat = append(flat, Column{Name: heading, Cell: list(func(r *Row) []string { return r.valuesOf(name) })})
			}
		case column.Name != problemsColumn || len(extractors) > 0:
			flat = append(flat, column)
		}
	}
	return flat
}

// Headings returns the names of the extractors' columns. One that a built-in column has, such as title, gets a prefix.
func Headings(extractors []string) []string {
	headings := slices.Clone(extractors)
	for i, name := range extractors {
		if slices.ContainsFunc(Of(Export), func(builtIn Column) bool { return strings.EqualFold(builtIn.Name, name) }) {
			headings[i] = extractedColumn + "." + name
		}
	}
	return headings
}

// KeepExtractors drops the values of all others. A run that was resumed with fewer extractors has such values.
func (r *Row) KeepExtractors(names []string) {
	isDropped := func(result facts.Extracted) bool { return !slices.Contains(names, result.Name) }
	if slices.ContainsFunc(r.Extracted, isDropped) {
		r.Extracted = slices.DeleteFunc(slices.Clone(r.Extracted), isDropped)
	}
}

func (r *Row) valuesOf(extractor string) []string {
	for _, result := range r.Extracted {
		if result.Name == extractor {
			return result.Values
		}
	}
	return nil
}

func extracted(r *Row) Cell { return Cell{Type: NamedLists, Named: r.Extracted} }

func extractProblems(r *Row) (problems []string) {
	for _, result := range r.Extracted {
		if result.Problem != "" {
			problems = append(problems, result.Name+": "+result.Problem)
		}
	}
	return problems
}

// compareExtracted compares only what one and the same extractor has read of both versions, and as fully.
func compareExtracted(before, after *storage.Page, differs func(name, before, after string)) {
	earlier, later, ok := bothHTML(before, after)
	if !ok {
		return
	}
	for _, is := range later.HTML.Extracted {
		was := facts.FindExtracted(earlier.HTML.Extracted, is.Key)
		if was == nil || !was.Known() || !is.Known() || was.Problem != is.Problem {
			continue
		}
		if !slices.Equal(was.Values, is.Values) {
			differs(extractedColumn+"."+is.Name, joinItems(was.Values), joinItems(is.Values))
		}
	}
}
