package optout

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/politely/politely/storage/facts"
)

func TestOf(t *testing.T) {
	inRobots := func(lines ...string) facts.Response { return facts.Response{RobotsSignals: lines} }
	for name, test := range map[string]struct {
		page facts.Response
		want []string
	}{
		"nothing is said": {},
		"directives for this crawler": {
			facts.Response{Directives: []facts.Directive{
				{Value: "noindex"}, {Value: "noarchive"}, {Value: "noai", Agent: "politely"}, {Value: "noimageai", Agent: "other"}, {Value: "tdm-reservation"},
			}},
			[]string{"noai", "noarchive", "tdm-reservation"},
		},
		"leave, and a refusal of search": {page: inRobots("Content-Signal: search=no, ai-train=yes")},
		"refusals as people type them": {
			inRobots("content-signal: search=yes,AI-Train = No, ai-input=no", "Content-Usage: train-ai=n;why=x"),
			[]string{"ai-input=no", "ai-train=no", "train-ai=n"},
		},
		"a refusal for other paths": {page: inRobots("Content-Usage: /shop/ train-ai=n")},
		"a refusal for this path":   {inRobots("Content-Usage: train-ai=y", "Content-Usage: /Blog/ train-ai=n"), []string{"train-ai=n"}},
		"leave for this path":       {page: inRobots("Content-Usage: train-ai=n", "Content-Usage: /Blog/ train-ai=y")},
		"a header against robots.txt": {
			facts.Response{RobotsSignals: []string{"Content-Usage: /Blog/ train-ai=y"}, HeaderSignals: []string{"Content-Usage: train-ai=n"}},
			[]string{"train-ai=n"},
		},
	} {
		assert.ElementsMatch(t, test.want, Of("https://example.com/Blog/a", &test.page, "politely"), name)
	}
}
