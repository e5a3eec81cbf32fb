package main

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/politely/politely/internal/dev/wcxb"
	"github.com/politely/politely/internal/maintext/model"
	"github.com/politely/politely/internal/maintext/outline"
)

// An example is a page with a label and a weight for each block.
type example struct {
	*wcxb.Page
	site     int // numbered in the order of the pages
	outline  outline.Page
	features model.Features
	labels   []float32 // the share of the block's words that are expected
	weights  []float32 // how much the block can move the page's F1
}

func prepare(pages []wcxb.Page) (examples []*example) {
	sites := map[string]int{}
	for i := range pages {
		e := &example{Page: &pages[i]}
		name := cmp.Or(siteOf(e.HTML), e.File)
		if _, ok := sites[name]; !ok {
			sites[name] = len(sites)
		}
		e.site = sites[name]
		e.outline.Parse(e.HTML, false)
		e.label()
		examples = append(examples, e)
	}
	return examples
}

var (
	ownURL = regexp.MustCompile(`<(?:link|meta)[^>]*(?:canonical|og:url)[^>]*>`)
	host   = regexp.MustCompile(`https?://([\w.-]+)`)
)

// siteOf returns the domain in a page's canonical URL, or else the one that it names most. The data set gives no URLs.
func siteOf(page []byte) (site string) {
	if tag := ownURL.Find(page); host.Match(tag) {
		page = tag
	}
	counts := map[string]int{}
	for _, match := range host.FindAllSubmatch(page, -1) {
		domain, err := publicsuffix.EffectiveTLDPlusOne(string(bytes.ToLower(match[1])))
		if err != nil || domain == "w3.org" || domain == "schema.org" {
			continue
		}
		name, _, _ := strings.Cut(domain, ".") // one firm's sites in several countries are one site
		counts[name]++
		if counts[name] > counts[site] {
			site = name
		}
	}
	return site
}

func (e *example) label() {
	blocks := make([][]string, len(e.outline.Blocks))
	for i := range blocks {
		blocks[i] = wcxb.Words(string(e.outline.Text(&e.outline.Blocks[i])))
	}
	expected := wcxb.Words(e.Expected)
	found := align(blocks, expected)
	var allFound float32
	for _, words := range found {
		allFound += words
	}
	e.labels, e.weights = make([]float32, len(blocks)), make([]float32, len(blocks))
	// A page whose content is not in its markup would teach that everything is boilerplate.
	if allFound <= 0.3*float32(len(expected)) {
		return
	}
	var total float32
	for i, words := range blocks {
		if len(words) > 0 {
			e.labels[i] = found[i] / float32(len(words))
			e.weights[i] = min(float32(len(words))/float32(len(expected)+30), 0.2)
			total += e.weights[i]
		}
	}
	// Nor may a page with little content and much else outweigh many others.
	const heaviest = 4
	for i := range e.weights {
		e.weights[i] *= min(1, heaviest/total)
	}
}
