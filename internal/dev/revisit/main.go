// Command revisit crawls a site on loopback night after night with revisit-every, and prints the table of docs/nightly.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"

	"github.com/politely/politely/internal/dev/blog"
)

var scenarios = []scenario{
	{name: "Honest `lastmod`"},
	{name: "The same, and a post comes and one goes each night", churns: true},
	{name: "Honest dates; a quarter of the edits are a page's second of the day", sitemap: blog.DatesOnly},
	{name: "No sitemap, but a feed of the edits", sitemap: blog.Missing, hasFeed: true},
	{name: "No sitemap", sitemap: blog.Missing},
	{name: "Frozen `lastmod`", sitemap: blog.Frozen},
	{name: "`lastmod` always today", sitemap: blog.AlwaysToday},
}

func main() {
	var s simulation
	flag.IntVar(&s.posts, "posts", 1000, "the size of the site")
	flag.IntVar(&s.nights, "nights", 40, "how many to count, after the first")
	flag.IntVar(&s.every, "every", 20, "the value of revisit-every")
	flag.Uint64Var(&s.seed, "seed", 1, "chooses the edits")
	flag.Parse()
	fmt.Println("| The site gives | Requests, mean | On the worst night | Changes told that night | Longest delay, in nights |")
	fmt.Println("|---|---|---|---|---|")
	for _, scenario := range scenarios {
		o, err := s.run(context.Background(), scenario)
		if err != nil {
			fmt.Fprintln(os.Stderr, "revisit:", err)
			os.Exit(1)
		}
		fmt.Printf("| %s | %.1f%% | %.1f%% | %.1f%% | %d |\n", scenario.name, 100*o.meanShare, 100*o.worstShare, 100*o.toldAtOnce(), o.longestDelay)
	}
}
