// Text measures main text on the pages of WCXB, beside go-trafilatura and go-readability.
// The pages name real hosts, so run it where there is no network:
//
//	go build -o /tmp/text . && unshare -rn /tmp/text PAGES
//
// The embedded model was trained on these pages, so its score here is too high. The fair one
// comes from "go run ./internal/dev/train -validate".
package main

import (
	"bytes"
	"fmt"
	"log"
	"net/url"
	"os"
	"runtime"
	"slices"
	"syscall"
	"time"

	readability "codeberg.org/readeck/go-readability/v2"
	"github.com/markusmobius/go-trafilatura"

	"github.com/politely/politely/internal/dev/wcxb"
	"github.com/politely/politely/internal/maintext"
)

const pageURL = "https://example.com/page"

type extractor struct {
	name    string
	extract func(page []byte) string
}

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: text PAGES [EXTRACTOR...]")
	}
	pages, err := wcxb.Load(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	runtime.GOMAXPROCS(1)
	var reader maintext.Reader
	for _, e := range []extractor{
		{"politely", func(page []byte) string { return reader.Read(page, maintext.Options{}).Text }},
		{"markdown", func(page []byte) string {
			return reader.Read(page, maintext.Options{URL: pageURL, Markdown: true}).Text
		}},
		{"go-readability", byReadability},
		{"go-trafilatura", byTrafilatura},
	} {
		if len(os.Args) == 2 || slices.Contains(os.Args[2:], e.name) {
			measure(e, pages)
		}
	}
}

func measure(e extractor, pages []wcxb.Page) {
	texts := make([]string, len(pages))
	runtime.GC()
	start := cpuTime()
	for i := range pages {
		texts[i] = e.extract(pages[i].HTML)
	}
	each := (cpuTime() - start) / time.Duration(len(pages))
	results := wcxb.Results{}
	for i := range pages {
		results.Add(&pages[i], texts[i])
	}
	fmt.Printf("%s: %.2f ms of CPU a page\n%s\n", e.name, each.Seconds()*1000, results)
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// A peer that finds nothing gives an error, which counts as an empty text.

func byReadability(page []byte) string {
	base, _ := url.Parse(pageURL)
	article, err := readability.FromReader(bytes.NewReader(page), base)
	var text bytes.Buffer
	if err != nil || article.RenderText(&text) != nil {
		return ""
	}
	return text.String()
}

func byTrafilatura(page []byte) string {
	result, err := trafilatura.Extract(bytes.NewReader(page), trafilatura.Options{EnableFallback: true, ExcludeComments: true})
	if err != nil {
		return ""
	}
	return result.ContentText
}
