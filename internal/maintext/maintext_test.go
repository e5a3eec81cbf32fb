package maintext_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/politely/politely/internal/maintext"
)

func TestTextAndMarkdown(t *testing.T) {
	page := []byte("<base href=/b/><nav>Home</nav><main><h1>Title</h1><p>See <a href=c>this</a>.</main>")
	got := new(maintext.Reader).Read(page, maintext.Options{URL: "https://example.com/", Markdown: true})
	assert.Equal(t, maintext.Content{Text: "Title\nSee this.", Markdown: "# Title\n\nSee [this](https://example.com/b/c)."}, got)
}
