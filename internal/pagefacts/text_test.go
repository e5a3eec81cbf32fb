package pagefacts

import (
	"html"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheFastTextLoopsAgreeWithPlainOnes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	blanks := regexp.MustCompile(`[\x00- ]+`)
	rare := []string{" ", " ", " ", "\n", "\x00", "\x1f", "!", "&", "'", "\x7f", "\u00a0", "à", "語"}
	for range 5000 {
		var got []byte
		var whole string
		for range 3 {
			var text string
			for range random.IntN(12) {
				text += strings.Repeat("a", random.IntN(1<<random.IntN(7))) + rare[random.IntN(len(rare))]
			}
			got = appendCollapsed(got, []byte(text))
			whole += text
		}
		require.Equal(t, strings.TrimLeft(blanks.ReplaceAllString(whole, " "), " "), string(got))
		if len(got) > 0 {
			require.Equal(t, strings.Count(string(got), " ")+1+strings.Count(whole, "語"), spacedWords(got)+unspacedWords(got))
		}
	}
}

func TestTextIsDecodedAsItIsCollapsed(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	parts := []string{"a", "a longer word", " ", "\n          ", "&amp;", "&#10;", "&#32;", "&eacute;", "& ", "'", "<b>", "<p>"}
	tags := strings.NewReplacer("<b>", "", "<p>", " ")
	var scanner Scanner
	for range 5000 {
		page := "<p>"
		for range random.IntN(20) {
			page += parts[random.IntN(len(parts))]
		}
		want := strings.Join(strings.Fields(html.UnescapeString(tags.Replace(page))), " ")
		document := scanner.Scan([]byte(page), false)
		require.Equal(t, want, string(document.Text), page)
		require.True(t, slices.IsSorted(document.MainEnds), page)
		if want != "" {
			require.Len(t, document.Main, document.MainEnds[len(document.MainEnds)-1], page)
		}
	}
}
