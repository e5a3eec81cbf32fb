package crawler_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/gocolly/colly/v2"

	"github.com/politely/politely/crawler"
)

// exampleSite stands in for a real site. Only because it is on loopback, and
// should be quick, do the examples need a Config other than the zero one.
func exampleSite() (*httptest.Server, crawler.Config) {
	pages := map[string]string{
		"/robots.txt": "User-agent: *\nDisallow: /admin",
		"/":           "<!doctype html><title>Seeds</title><nav><a href=/basil>Basil</a> <a href=/admin>Log in</a></nav><p>All our seeds.",
		"/basil":      "<!doctype html><title>Basil</title><p>Sow in spring. <b class=price>2.50</b>",
	}
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if page, ok := pages[r.URL.Path]; ok {
			_, _ = io.WriteString(w, page)
		} else {
			http.NotFound(w, r)
		}
	})), crawler.Config{AllowPrivate: true, Delay: new(10 * time.Millisecond)}
}

func Example() {
	site, config := exampleSite()
	c, err := crawler.New(config)
	if err != nil {
		log.Fatal(err)
	}
	crawl, err := c.NewCrawl(crawler.Job{URLs: []string{site.URL}})
	if err != nil {
		log.Fatal(err)
	}
	for page, err := range crawl.Pages(context.Background()) {
		if err != nil {
			log.Fatal(err)
		}
		if page.Indexable() {
			fmt.Printf("%s: %s\n", page.Title, page.Text)
		}
	}
	site.Close()
	// Output:
	// Seeds: All our seeds.
	// Basil: Sow in spring. 2.50
}

func ExampleCrawl_OnHTML() {
	site, config := exampleSite()
	defer site.Close()
	c, _ := crawler.New(config)
	crawl, _ := c.NewCrawl(crawler.Job{URLs: []string{site.URL}})
	crawl.OnHTML(".price", func(e *colly.HTMLElement) { fmt.Println(e.Request.URL.Path, "costs", e.Text) })
	crawl.OnSkip(func(_ context.Context, skip crawler.Skip) error {
		fmt.Println("skipped:", skip.Reason, "on line", skip.RobotsLine)
		return nil
	})
	summary, err := crawl.Run(context.Background())
	fmt.Println(summary.State, err)
	// Unordered output:
	// /basil costs 2.50
	// skipped: robots.txt rule on line 2
	// complete <nil>
}

func ExamplePoliteCollector() {
	site, config := exampleSite()
	c := colly.NewCollector()
	if err := crawler.PoliteCollector(c, config); err != nil {
		log.Fatal(err)
	}
	c.OnHTML("title", func(e *colly.HTMLElement) { fmt.Println(e.Text) })
	c.OnHTML("a[href]", func(e *colly.HTMLElement) {
		if refusal, ok := errors.AsType[*crawler.DisallowedError](e.Request.Visit(e.Attr("href"))); ok {
			fmt.Println(e.Text, "is closed by line", refusal.Line)
		}
	})
	if err := c.Visit(site.URL); err != nil {
		log.Fatal(err)
	}
	site.Close()
	// Output:
	// Seeds
	// Basil
	// Log in is closed by line 2
}
