package pagefacts_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/politely/politely/internal/pagefacts"
	"github.com/politely/politely/storage/facts"
)

func TestMainText(t *testing.T) {
	var scanner pagefacts.Scanner
	for name, c := range map[string]struct{ page, want string }{
		"blocks separate words": {
			"<h1>A <b>b</b></h1>\n<p>c\n d<br>e<table><tr><td>f<td>g<tr><td>h</table>", "A b c d e f g h",
		},
		"boilerplate goes":            {"<header>a</header><nav>b</nav><p>c<script>d</script><aside>e</aside><footer>f</footer>", "c"},
		"an article keeps its header": {"<header>a</header><article><header>b</header>c<nav>d</nav>e</article>", "b c e"},
		"main leaves out the rest":    {"<div>a</div><div role=main><div>b</div><button>x</button>c</div><div>d</div>", "b c"},
		"nested containers":           {"<div class='x sidebar'><div>a</div><DIV class=y>b</DIV>c</div><div class=y>d</div>", "d"},
		"hidden text goes":            {"a <span hidden>b</span> c<input hidden><p hidden=until-found>d</p>", "a c d"},
		"an unclosed menu hides none": {"<p>a<nav>b<p>c", "a b c"},
		"main within a sidebar class": {"<div class=sidebar>a<main>b</main></div>", "b"},
		"an empty main is no answer":  {"<main></main><p>a</p><nav>b</nav>", "a"},
		"drawings and pilcrows go":    {"<h2>a<a class=headerlink href=#>¶</a></h2><svg><text>b</text></svg>c", "a c"},
		"a frame with the heading": {
			"<header><nav>a</nav><h1>b</h1></header><div class='page sidebar'><h1>c</h1>d</div>e", "b c d e",
		},
		"a button in a heading":      {"<h2><button>a</button></h2><button>b</button>c", "a c"},
		"content that has a sidebar": {"<h1>a</h1><div class='content sidebar'>b</div><div class=sidebar>c</div>", "a b"},
		"banners and comment forms":  {"<div id=cookie-banner>a</div><p>b<form class=comment-form>c</form>", "b"},
		"a hidden custom element":    {"<x-a hidden><x-b>a</x-b><x-a>b</x-a>c</X-A>d", "d"},
		"streamed parts go where their placeholders are": {
			`<nav><template id="B:1"></template></nav><main><template id="B:0"></template>a</main><template id="B:2"></template>` +
				`<div hidden id="S:0">b</div><div hidden id="S:1">c</div><div hidden id="S:2">d</div><div hidden id=e>e</div>`,
			"a b",
		},
		"a streamed part with no main": {`<p>a</p><div hidden id="S:0"><p>b</p></div>`, "a b"},
		"only navigation":              {"<nav>a</nav>", "a"},
		"nothing":                      {"<script>a</script>", ""},
	} {
		for range 2 { // a scanner carries nothing over
			document := scanner.Scan([]byte(c.page), false)
			assert.Equal(t, c.want, string(document.Main), name)
			assert.Equal(t, new(pagefacts.Scanner).Scan([]byte(c.page), false).Facts, document.Facts, name)
		}
	}
}

func TestAWidgetDoesNotChangeTheMainHash(t *testing.T) {
	var scanner pagefacts.Scanner
	for _, layout := range []string{
		"<main>%s</main><aside>%s</aside>",
		"<div id=content>%s</div><div id=sidebar><div>%s</div></div>",
		"<div>%s</div><footer><ul><li>%s</ul></footer>",
		"<main>%s<aside class=widget-area>%s</aside></main>",
		"<main><div>%s</div><ol class='has-dates wp-block-latest-comments'><li>%s</ol></main>",
	} {
		scan := func(post, widget string) facts.HTML {
			return scanner.Scan(fmt.Appendf(nil, layout, post, widget), false).Facts
		}
		before := scan("Hello world", "No comments")
		assert.Equal(t, 2, before.MainWords, layout)
		assert.Equal(t, before.MainHash, scan("Hello world", "A comment on Hello").MainHash, layout)
		assert.NotEqual(t, before.MainHash, scan("Hello world <p>A comment</p>", "No comments").MainHash, layout)
	}
}
