package maintext_test

import (
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/politely/politely/internal/maintext"
)

// hostilePages each repeat a piece after a start.
var hostilePages = map[string]struct{ start, piece string }{
	"deep boxes":      {"", "<div class=a>a"},
	"deep emphasis":   {"", "<b><i>a"},
	"deep lists":      {"", "<ul><li>a<blockquote>a"},
	"deep tables":     {"", "<table><tr><td>a"},
	"stray end tags":  {strings.Repeat("<div>", 300), "a</x></h1></td>"},
	"paragraphs":      {"", "<p>a"},
	"headings":        {"", "<h2>a</h2><nav>b</nav>"},
	"lines":           {"", "a<br>"},
	"runs":            {"", "a<a>b</a> <b>c</b>"},
	"brackets":        {"", "[*_`"},
	"one wide row":    {"<table><tr>", "<td>a"},
	"spans":           {"<table>", "<tr><td colspan=99 rowspan=2>a"},
	"items":           {"<ol>", "<li>a"},
	"images":          {"", "<img src=a>"},
	"listings":        {"", "<pre>a</pre>"},
	"streamed pieces": {"", "<template id=B:0></template>a<div hidden id=S:0>b"},
}

func hostilePage(name string, size int) []byte {
	c := hostilePages[name]
	return []byte(c.start + strings.Repeat(c.piece, size/len(c.piece)) + "<p>The end.")
}

func TestMemoryAndOutputGrowLinearly(t *testing.T) {
	cost := func(page []byte) (allocated, written float64) {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		content := new(maintext.Reader).Read(page, maintext.Options{URL: pageURL, Markdown: true})
		runtime.ReadMemStats(&after)
		return float64(after.TotalAlloc - before.TotalAlloc), float64(len(content.Text) + len(content.Markdown))
	}
	read("The model is loaded first.")
	for name := range hostilePages {
		size := 4 << 10
		if name == "streamed pieces" {
			size = 64 << 10 // its first few kilobytes cost far less than the rest, which would pass for growth
		}
		allocated, written := cost(hostilePage(name, size))
		moreAllocated, moreWritten := cost(hostilePage(name, 4*size))
		t.Logf("%s: %.1f times the memory", name, moreAllocated/allocated)
		assert.Less(t, moreAllocated/allocated, 8.0, name) // it would be 16 if it grew with the square
		assert.Less(t, moreWritten/written, 8.0, name)
	}
}

func TestAHugePageKeepsItsEnd(t *testing.T) {
	text := new(maintext.Reader).Read(hostilePage("paragraphs", 1200<<10), maintext.Options{}).Text
	assert.True(t, strings.HasSuffix(text, "a The end."))
	assert.Equal(t, 1200<<10/len("<p>a"), strings.Count(text, "a"))
}

func TestALongBaseIsNotCopiedWithoutEnd(t *testing.T) {
	page := "<base href=/" + strings.Repeat("a", 100_000) + "/><main>" + strings.Repeat("<a href=b>c</a> ", 2000)
	assert.Less(t, len(read(page).Markdown), 17<<20)
}

// BenchmarkHostilePages should give about the same MB/s for both sizes.
func BenchmarkHostilePages(b *testing.B) {
	for name := range hostilePages {
		for label, size := range map[string]int{"64 KiB": 64 << 10, "1 MiB": 1 << 20} {
			b.Run(name+"/"+label, func(b *testing.B) {
				page := hostilePage(name, size)
				b.SetBytes(int64(size))
				for b.Loop() {
					new(maintext.Reader).Read(page, maintext.Options{URL: pageURL, Markdown: true})
				}
			})
		}
	}
}
