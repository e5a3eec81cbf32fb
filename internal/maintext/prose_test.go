package maintext_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const (
	opening = "<h1>Our bakery</h1><p>We have baked bread by the river since 1902, and we still use the first oven.</p>"
	prose   = "Every Friday the neighbours meet in our yard, and what is left goes to the shelter."
)

func onPlainPage(content string) string {
	return read(`<header><nav><a href="/">Home</a></nav></header>` + content + `<footer>© 2026 Zed</footer>`).Text
}

func TestProseIsKeptWhateverItsBoxIsCalled(t *testing.T) {
	for _, frame := range []string{
		"<article>%s</article><section><h2>Fridays</h2><p>%s</section>",
		"<article>%s</article><section><h2>Responses</h2><p>%s</section>",
		"<div><article>%s</article><section class=more><p>%s</section></div>",
		"<main><article>%s</article><section><h2>Fridays</h2><p>%s</section></main>",
		"<main>%s<div class=social><h2>Social life</h2><p>%s</div></main>",
		"<main>%s<section class=promo><p>%s</section></main>",
		"<main>%s<p class=copyright>%s</p></main>",
		"<main>%s<div class=card><div class=card-body>Fridays</div><div class=card-footer>%s</div></div></main>",
		"<main>%s<section><h2>Fridays</h2><footer><p>%s</footer></section></main>",
		"<article>%s<footer>%s</footer></article>",
	} {
		for _, length := range []int{1, 12} {
			got := onPlainPage(fmt.Sprintf(frame, opening+strings.Repeat("<p>The dough rests for a night, and is shaped by hand.</p>", length), prose))
			assert.Contains(t, got, prose, frame)
			assert.NotContains(t, got, "Zed", frame)
		}
	}
}

func TestFurnitureOfTheSameNamesGoes(t *testing.T) {
	for _, frame := range []string{
		"<article>%s</article><section><h2>More from Zed</h2><p><a href=/a>Ten ways in which Zed bakes better bread than you do.</a></section>",
		"<main>%s<div class=social>Follow Zed on <a href=/a>Mastodon</a></div></main>",
		"<main>%s<p class=copyright>© 2026 Zed and Sons, bakers by the river. All rights reserved.</p></main>",
		"<main>%s<div class=ad>Zed sells the best flour in town, and brings it to your door.</div></main>",
		"<article>%s<footer>Filed under <a href=/a>Zed</a></footer></article>",
	} {
		assert.NotContains(t, onPlainPage(fmt.Sprintf(frame, opening)), "Zed", frame)
	}
}

func TestCommentsOnAPostGo(t *testing.T) {
	for _, frame := range []string{
		"<section id=comments><h2>Comments</h2>%s</section>",
		"<section class=comments><h2>What you said</h2>%s</section>",
		"<div id=comments>%s</div>",
		"<section><h2>3 Comments</h2>%s</section>",
		"%s",
	} {
		for _, comment := range []string{"<div class=comment><b>Zed</b><p>%s</div>", "<article class=comment><p>%s<footer>Zed</footer></article>"} {
			for _, post := range []string{"<main><article>%s</article>%s</main>", "<article>%s</article>%s"} {
				for _, count := range []int{1, 3, 12} {
					comments := strings.Repeat(fmt.Sprintf(comment, "Zed tried this at home, and the whole family liked it very much."), count)
					page := fmt.Sprintf(post, opening+"<p>"+prose+"</p>", fmt.Sprintf(frame, comments))
					got := onPlainPage(page)
					assert.Contains(t, got, prose, page)
					assert.NotContains(t, got, "Zed", page)
				}
			}
		}
	}
}

func TestTheRepliesInAThreadStay(t *testing.T) {
	got := onPlainPage("<main><h1>Why is my bread flat?</h1>" + strings.Repeat("<article class=comment><p>"+prose+"</article>", 3) + "</main>")
	assert.Equal(t, 3, strings.Count(got, prose))
}
