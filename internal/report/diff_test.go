package report

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/politely/politely/internal/diff"
)

func TestAChangedTextOfTheSameLengthSaysSo(t *testing.T) {
	for after, want := range map[string]string{
		"5 words (02)": "text: “5 words” → “5 words, reworded”",
		"6 words (02)": "text: “5 words” → “6 words”",
	} {
		change := diff.Difference{Fields: map[string]diff.Field{"text": {Before: "5 words (01)", After: after}}}
		assert.Equal(t, []string{want}, Details(change))
	}
}
