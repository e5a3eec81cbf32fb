package report

import (
	"embed"
	"io/fs"
	"strings"
)

//go:embed page/*.css page/*.js
var pageFiles embed.FS

// pageScript joins the modules into one, each after those that it imports. So their top-level names must differ.
func pageScript() string {
	var script strings.Builder
	seen := map[string]bool{}
	var add func(name string)
	add = func(name string) {
		if seen[name] {
			return
		}
		seen[name] = true
		var own strings.Builder
		inImport := false
		for line := range strings.Lines(pageFile("page/" + name)) {
			inImport = inImport || strings.HasPrefix(line, "import {")
			if !inImport {
				own.WriteString(strings.TrimPrefix(line, "export "))
			} else if _, imported, isLast := strings.Cut(line, `} from "./`); isLast {
				add(strings.TrimSuffix(imported, "\";\n"))
				inImport = false
			}
		}
		script.WriteString(own.String())
	}
	add("start.js")
	return script.String()
}

func pageStyle() string {
	names, _ := fs.Glob(pageFiles, "page/*.css") // the pattern is valid
	var style strings.Builder
	for _, name := range names {
		style.WriteString(pageFile(name))
	}
	return style.String()
}

// pageFile gives Unix line ends, as a browser does before it checks the script's hash.
func pageFile(name string) string {
	text, _ := pageFiles.ReadFile(name) // tsc has checked the imports
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}
