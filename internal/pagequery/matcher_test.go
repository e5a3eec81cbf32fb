package pagequery

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/cascadia"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/net/html"

	"github.com/politely/politely/storage/facts"
)

func TestSelectorsMatchAsInTheLibrary(t *testing.T) {
	pieces := []string{
		"div", "p", "a", "*", ".price", `.\@md`, `.\40 md`, "[href]", `[title="a=b, c"]`, `[title~='c']`, `[title#=(b, |')]`,
		":nth-child(2n + 1)", ":first-child", `p:contains("e)")`, "p:matches(o'|[(t)])", ":not(", ":HAS(", ":haschild(", ")", ")",
		" ", " ", "\n", ">", " > ", "+", " ~ ", ",", " , ", "/* ' > */",
	}
	d := NewDocument([]byte(shop), new(facts.Response))
	root, err := d.dom()
	require.NoError(t, err)
	d.deadline = time.Now().Add(time.Hour)
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		source := ""
		for range 1 + random.IntN(8) {
			source += pieces[random.IntN(len(pieces))]
		}
		want, err := cascadia.ParseGroup(source)
		if err != nil {
			continue
		}
		got, err := parseGroup(newSelectorText(source))
		require.NoError(t, err, source)
		for node := range root.Descendants() {
			if got(d, node) != (node.Type == html.ElementNode && want.Match(node)) {
				t.Fatalf("%q differs on <%s>", source, node.Data)
			}
		}
	}
}

func TestASelectorIsStoppedWithinOneElement(t *testing.T) {
	d := NewDocument([]byte(strings.Repeat("<div>", 200)+"<p>"), new(facts.Response))
	root, err := d.dom()
	require.NoError(t, err)
	for source, tag := range map[string]string{
		"b " + strings.Repeat("div ", 20) + "p":                     "p",
		strings.Repeat(":has(", 20) + "b" + strings.Repeat(")", 20): "body",
	} {
		matches, err := parseGroup(newSelectorText(source))
		require.NoError(t, err)
		d.deadline, d.isLate = time.Now(), false
		matches(d, cascadia.Query(root, cascadia.MustCompile(tag)))
		assert.True(t, d.isLate, source)
	}
}

func TestDecomposedLettersMatchEitherForm(t *testing.T) {
	for _, expression := range []string{"regex:Cafe\u0301", `css:p:contains("Cafe` + "\u0301" + `")`, "xpath://p[.='Cafe\u0301']"} {
		for _, word := range []string{"Caf\u00e9", "Cafe\u0301"} {
			assert.Equal(t, []string{word}, extract(t, expression, "<p>"+word).Values, expression)
		}
	}
}
