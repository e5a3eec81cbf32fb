package maintext_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/politely/politely/internal/dev/wcxb"
	"github.com/politely/politely/internal/maintext"
)

// The model has never seen these manuals, whose markup says exactly what their content is.
func TestManualsComeOutWhole(t *testing.T) {
	for name, manual := range map[string]struct{ files, content, furniture string }{
		"python3.11-doc":    {"python3.11/html/*/*.html", "div.body", ".headerlink"},
		"postgresql-doc-15": {"postgresql-doc-15/html/*.html", "body", ".navheader, .navfooter"},
		"sqlite3-doc":       {"sqlite3/*.html", "body", "body > .nosearch, script, style, svg"},
	} {
		t.Run(name, func(t *testing.T) {
			files, err := filepath.Glob("/usr/share/doc/" + manual.files)
			require.NoError(t, err)
			if len(files) == 0 {
				t.Skip("the manual is not installed")
			}
			const samples = 25
			var reader maintext.Reader
			results := wcxb.Results{}
			for i := range samples {
				file := files[i*len(files)/samples]
				page, err := os.ReadFile(file)
				require.NoError(t, err)
				want, got := textOf(t, page, manual.content, manual.furniture), reader.Read(page, maintext.Options{}).Text
				results.Add(&wcxb.Page{Kind: name, Expected: want}, got)
				assert.Greater(t, wcxb.Compare(got, want).Recall, 0.85, file)
			}
			t.Log(results)
			assert.Greater(t, results.Mean(name).F1, 0.97)
		})
	}
}

func textOf(t *testing.T, page []byte, content, furniture string) string {
	root, err := html.Parse(bytes.NewReader(page))
	require.NoError(t, err)
	for _, node := range cascadia.MustCompile(furniture).MatchAll(root) {
		node.Parent.RemoveChild(node)
	}
	var text strings.Builder
	for node := range cascadia.MustCompile(content).MatchFirst(root).Descendants() {
		switch node.Data {
		case "p", "div", "li", "dt", "dd", "td", "th", "br", "pre", "h1", "h2", "h3", "h4":
			text.WriteString(" ")
		}
		if node.Type == html.TextNode {
			text.WriteString(node.Data)
		}
	}
	return text.String()
}
