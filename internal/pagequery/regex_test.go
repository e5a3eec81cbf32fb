package pagequery

import (
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/politely/politely/storage/facts"
)

func TestCluesNeverHideAMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	join := func(most int, pieces ...string) (text string) {
		for range 1 + random.IntN(most) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	matched, spared := 0, 0
	for range 3000 {
		source := join(6, "a", "B", "ab", "k", "S", "é", "\uFFFD", "(?i)", "|", "?", "*", "+", "{0,2}", "(a|bk)", "(b|)", "[aA]", "[kK]", ".", `\b`)
		expression, err := ParseExpression("regex:" + source)
		if err != nil {
			continue
		}
		for range 10 {
			page := join(6, "a", "A", "b", "B", "k", "K", "\u212A", "s", "\u017F", "é", "É", "\xFF", " ")
			want := regexp.MustCompile(source).MatchString(page)
			result := expression.Test(NewDocument([]byte(page), new(facts.Response)))
			require.Equal(t, want, len(result.Values) > 0, "%q in %q", source, page)
			hasClues := expression.finder.(pattern).clues != nil
			if hasClues && want {
				matched++
			} else if hasClues {
				spared++
			}
		}
	}
	require.Greater(t, min(matched, spared), 500, "the cases must reach the clues")
}
