package maintext_test

import (
	"testing"

	"github.com/politely/politely/internal/dev/corpus"
	"github.com/politely/politely/internal/maintext"
)

func BenchmarkRead(b *testing.B) {
	for _, set := range corpus.PageSets {
		for form, markdown := range map[string]bool{"text": false, "Markdown": true} {
			b.Run(set+"/"+form, func(b *testing.B) {
				pages := corpus.Pages(b, set, 10)
				var reader maintext.Reader
				b.ReportAllocs()
				for i := 0; b.Loop(); i++ {
					reader.Read(pages[i%len(pages)], maintext.Options{URL: pageURL, Markdown: markdown})
				}
			})
		}
	}
}
