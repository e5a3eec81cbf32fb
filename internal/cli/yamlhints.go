package cli

import "strings"

const quoteHint = "put a value in quotes if it begins with *, has ': ' in it, or has ? or , between brackets"

// yamlHints give the usual cause of the parser's errors, which speak only of its grammar.
var yamlHints = []struct{ message, hint string }{
	{"cannot start any token", "indent with spaces and not tabs, and remove any line of ```"},
	{"could not find expected ':'", "a key needs a colon and a plain space after it, and text from a web page may have no-break spaces"},
	{"alphabetic or numeric character", quoteHint},
	{"unknown anchor", quoteHint},
	{"did not find expected ',' or ']'", "close the bracket, and " + quoteHint},
	{"mapping values are not allowed", "check the indentation, and " + quoteHint},
	{"UTF-8", "save the file as UTF-8"},
}

func explainYAML(err error) string {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	for _, known := range yamlHints {
		if strings.Contains(message, known.message) {
			return message + "; " + known.hint
		}
	}
	return message
}
