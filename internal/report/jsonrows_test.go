package report

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFlatRowsAreWrittenAsTheLibraryWouldWriteThem(t *testing.T) {
	type row struct {
		Text  string   `json:"text"`
		Count int      `json:"count"`
		Flag  bool     `json:"flag"`
		List  []string `json:"list"`
	}
	var got, expected strings.Builder
	write := jsonWriter[row](&got)
	encoder := json.NewEncoder(&expected)
	encoder.SetEscapeHTML(false)
	for i, text := range []string{"", "plain <b>&", `a "quoted" word`, `back\slash`, "é\u2028", "\x1b[2J\n", "bad \xff byte"} {
		for _, list := range [][]string{nil, {}, {Plain(text), "more"}} {
			require.NoError(t, write(&row{text, -i, i%2 == 0, list}))
			require.NoError(t, encoder.Encode(row{Plain(text), -i, i%2 == 0, list}))
		}
	}
	assert.Equal(t, expected.String(), got.String())
}
