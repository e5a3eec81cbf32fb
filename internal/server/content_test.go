package server_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/politely/politely/internal/dev/testsite"
)

func TestPagesHaveTheirValuesAndMarkdownAlsoAfterA304(t *testing.T) {
	s := newService(t, 0)
	s.start()
	page := testsite.HTML("<h1>Kettle</h1><p>It costs <b>19.90</b>.</p><meta name=robots content=noai>", "ETag", `"1"`)
	site := s.Site().Handle("/", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("If-None-Match") != "" {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		page(w, r)
	})
	pages := func(more string) string {
		crawl := s.post(site.URL, more)
		s.finish(crawl)
		return s.get(crawl + "/pages").body
	}
	assert.Contains(t, pages(""), `"markdown":""`)
	for _, notModified := range []string{"false", "true"} {
		body := pages(`, "extract": ["price=css:b"], "markdown": true, "no_text": true`)
		assert.Contains(t, body, `"not_modified":`+notModified)
		assert.Contains(t, body, `"extracted":{"price":["19.90"]}`)
		assert.Contains(t, body, "It costs **19.90**.")
		assert.Contains(t, body, `"opt_outs":["noai"],"text":""`)
	}

	refused := s.call(http.MethodPost, "/v1/crawls", `{"urls": ["`+site.URL+`"], "extract": ["price=xpath://b["]}`)
	assert.Equal(t, http.StatusBadRequest, refused.status)
	assert.Contains(t, refused.Detail, "extract: price: ")
}
