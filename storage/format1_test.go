package storage_test

import (
	"encoding/hex"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/politely/politely/internal/queue"
	"github.com/politely/politely/storage"
	"github.com/politely/politely/storage/facts"
)

func TestEveryFactOfFormat1IsRead(t *testing.T) {
	// Release 0.1.0 encoded the page below.
	encoded, err := hex.DecodeString("" +
		"010664657461696c09746578742f68746d6c09687474703a2f2f622f0165047468656e09687474703a2f2f612f0780a094a5" +
		"8d1d8094ebdc038080808014010103626f74046e6f6e6501010168020172017301010116ae02000000000000000000000200" +
		"0000000000000101740164016802656e016a0163020103ffffffffffffffffff010604046162636404746578740103727373" +
		"0170059298c495")
	require.NoError(t, err)
	want := storage.Page{Detail: "detail", RobotsLine: 7}
	want.Response = facts.Response{
		ContentType: "text/html", RedirectTo: "http://b/", FetchedAt: time.UnixMilli(1e12).UTC(), FirstByte: time.Second,
		Size: 5 << 30, Truncated: true, ETag: "e", LastModified: "then", Canonical: "http://a/", ParserVersion: 1,
		Directives:    []facts.Directive{{Agent: "bot", Value: "none", InHeader: true}},
		HeaderSignals: []string{"h"}, RobotsSignals: []string{"r", "s"},
		HTML: &facts.HTML{
			Title: "t", Titles: 2, Description: "d", Heading: "h", Lang: "en", HasViewport: true, Words: 3,
			TextHash: 1<<64 - 1, Fingerprint: 6, Scripts: 4, JSONLDError: "j", BadCanonical: "c", Anchors: "abcd", Text: "text",
		},
		Sitemap: &facts.Sitemap{Format: "rss", Entries: 5, Problem: "p"},
	}
	want.LastGood = &storage.Page{
		Outcome: storage.Fetched, Reason: storage.ReasonBadRedirect, Status: 302, Response: facts.Response{NotModified: true},
	}

	record, err := storage.NewRecord(&queue.Entry{Completion: queue.Completion{Slot: 1}}, encoded)
	require.NoError(t, err)
	assert.Equal(t, want, record.Page)
}
