package frontier_test

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A generator makes a part of a site, below /t. It returns a page's body, or "" for a 404.
// noise differs from request to request.
type generator func(u *url.URL, noise *rand.Rand) string

func anchor(text, format string, args ...any) string {
	return `<a href="` + fmt.Sprintf(format, args...) + `">` + text + "</a> "
}

// prose is a text of its own for each seed, from few words.
func prose(seed int) string {
	words := strings.Fields("ash bay cod dew elm fog gum hay ivy jam kit log mud net oak pea rye sap tar urn vat wax yew zinc")
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	text := "<p>"
	for range 12 {
		text += words[random.IntN(len(words))] + " "
	}
	return text + "</p>"
}

// buried puts each page in the middle of a long text that all of them share, where a skim does not look.
func buried(serve generator) generator {
	headTag := regexp.MustCompile(`^<link[^>]*>`)
	var filler string
	for i := range 12 {
		filler += prose(500 + i)
	}
	return func(u *url.URL, noise *rand.Rand) string {
		page := serve(u, noise)
		return headTag.FindString(page) + filler + page + "<hr>" + filler
	}
}

// numberIn returns the last number in a URL, or 0.
func numberIn(u *url.URL) int {
	fields := strings.FieldsFunc(u.RequestURI(), func(r rune) bool { return r != '-' && (r < '0' || r > '9') })
	if len(fields) == 0 {
		return 0
	}
	n, _ := strconv.Atoi(fields[len(fields)-1])
	return n
}

// dateIn returns the date at the end of a URL, or else the day on which simulations begin.
func dateIn(u *url.URL, layout string) time.Time {
	target := u.RequestURI()
	date, err := time.Parse(layout, target[max(len(target)-len(layout), 0):])
	if err != nil {
		return time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return date
}

func calendar(prefix, layout string, months, days int, extra func(time.Time, *rand.Rand) string) generator {
	return func(u *url.URL, noise *rand.Rand) string {
		date := dateIn(u, layout)
		link := func(text string, step int) string {
			return anchor(text, "%s%s", prefix, date.AddDate(0, step*months, step*days).Format(layout))
		}
		heading := "<h1>" + date.Format("Monday 2 January 2006") + "</h1>"
		return heading + "<p>No events</p>" + link("Back", -1) + link("On", 1) + extra(date, noise)
	}
}

// endless has nothing on its pages but what extra makes up for each request.
func endless(extra func(*rand.Rand) string) generator {
	return func(u *url.URL, noise *rand.Rand) string {
		return "<p>Nothing here</p>" + extra(noise) + anchor("On", "/t?step=%d", numberIn(u)+1)
	}
}

// filters has 16 that combine over 12 products.
func filters(head string, spell func(active []string) string) generator {
	return func(u *url.URL, _ *rand.Rand) string {
		page := head + "<p>Filters: "
		shown := 1<<12 - 1
		var active []string
		labels := strings.Fields("red blue green black small large wide slim wool silk linen denim new sale gift eco")
		for i, label := range labels {
			if name := "f" + string(rune('a'+i)); strings.Contains(u.RequestURI(), name) {
				active = append(active, name)
				shown &^= 1 << (i % 12)
				page += label + " "
			}
		}
		page += "</p>"
		for i, label := range labels {
			toggled := slices.Compact(slices.Sorted(slices.Values(append(slices.Clone(active), "f"+string(rune('a'+i))))))
			page += anchor(label, "/t%s", spell(toggled))
		}
		for i := range 12 {
			if shown>>i&1 != 0 {
				page += prose(1000 + i)
			}
		}
		return page
	}
}

func asQuery(active []string) string { return "?" + strings.Join(active, "=1&") + "=1" }

var traps = map[string]generator{
	"months with a timer": calendar("/t?month=", "2006-01", 1, 0, func(_ time.Time, noise *rand.Rand) string {
		return fmt.Sprintf("<p>generated in %.4f seconds</p>", noise.Float64())
	}),
	"days with a clock and a counter": calendar("/t/", "2006/01/02", 0, 1, func(_ time.Time, noise *rand.Rand) string {
		return fmt.Sprintf("<p>It is 12:%02d:%02d. You are visitor %d.</p>", noise.IntN(60), noise.IntN(60), noise.IntN(1e6))
	}),
	"weeks with a request ID and a pixel": calendar("/t?date=", "20060102", 0, 7, func(_ time.Time, noise *rand.Rand) string {
		return fmt.Sprintf(`<p>Request ID %08x</p><img src="/p.gif?r=%d">`, noise.Uint32(), noise.Uint32())
	}),
	"months with a timer in German": calendar("/t?month=", "2006-01", 1, 0, func(_ time.Time, noise *rand.Rand) string {
		return fmt.Sprintf("<p>Ladezeit %.3f Sekunden</p>", noise.Float64())
	}),
	"steps with random figures": endless(func(noise *rand.Rand) string {
		return fmt.Sprintf("<p>%d Abfragen, %.1f MB</p>", noise.IntN(1000), 100*noise.Float64())
	}),
	"steps with a random sentence": endless(func(noise *rand.Rand) string { return prose(noise.Int()) }),
	"steps with a random image": endless(func(noise *rand.Rand) string {
		return fmt.Sprintf(`<img src="/banners/%d.png">`, noise.Uint32())
	}),
	"months with a changing quotation": calendar("/t/", "2006-01", 1, 0, func(_ time.Time, noise *rand.Rand) string {
		return prose(2000 + noise.IntN(10))
	}),
	"months with their days": func(u *url.URL, noise *rand.Rand) string {
		if strings.HasPrefix(u.Path, "/t/day/") {
			return "Nothing on " + dateIn(u, time.DateOnly).Format("Mon, Jan 2 2006")
		}
		return calendar("/t/month/", "2006-01", 1, 0, func(date time.Time, _ *rand.Rand) (grid string) {
			for day := range 28 {
				grid += anchor(strconv.Itoa(day+1), "/t/day/%s", date.AddDate(0, 0, day).Format(time.DateOnly))
			}
			return grid
		})(u, noise)
	},
	"months by offset": func(u *url.URL, _ *rand.Rand) string {
		n := numberIn(u)
		month := time.Date(2000, time.Month(n), 1, 0, 0, 0, 0, time.UTC)
		return month.Format("January 2006") + " is free" + anchor("Back", "/t?m=%d", n-1) + anchor("On", "/t?m=%d", n+1)
	},
	"pages past the end": func(u *url.URL, _ *rand.Rand) string {
		n := numberIn(u)
		return fmt.Sprintf("<h1>Page %d</h1>", n) + prose(3000+min(n, 5)) + anchor("Next", "/t?page=%d", n+1)
	},
	"filters with a canonical": filters(`<link rel=canonical href="/t">`, asQuery),
	"filters without one":      filters("", asQuery),
	"filters in a list":        filters("", func(active []string) string { return "?by=" + strings.Join(active, ",") }),
	"filters between bars":     filters("", func(active []string) string { return "?by=" + strings.Join(active, "|") }),
	"filters in one word": filters(`<link rel=canonical href="/t">`, func(active []string) string {
		return "?by=" + strings.Join(active, "")
	}),
	"filters in one folder": filters(`<link rel=canonical href="/t">`, func(active []string) string {
		return "/" + strings.Join(active, "-")
	}),
	"filters in the path": filters(`<link rel=canonical href="/t">`, func(active []string) string {
		return "/" + strings.Join(active, "/")
	}),
	"an unknown session parameter": func(u *url.URL, noise *rand.Rand) string {
		page := prose(4000 + len(u.Path))
		session := noise.Uint64()
		for i := range 8 {
			page += anchor("Go", "/t/%s?visit=%x", strings.Repeat("a", i+1), session)
		}
		return page
	},
	"a login that returns to itself": func(u *url.URL, _ *rand.Rand) string {
		next := u.Query().Get("next")
		return "Log in" + anchor("Log in", "/t?next=%s_a", next) + anchor("Join", "/t?next=%s_b", next)
	},
	"a relative menu and logo": func(u *url.URL, _ *rand.Rand) string {
		return `<img src="img/logo.png">Not found: ` + u.Path + anchor("A", "t/") + anchor("B", "shop/") + anchor("C", "help/")
	},
	"a hidden tool that links to its own forms": func(u *url.URL, noise *rand.Rand) string {
		const hidden = `<meta name=robots content="noindex,nofollow">`
		if u.Query().Has("action") {
			return hidden + "You may not edit this"
		}
		n := min(numberIn(u), 100)
		page := hidden + prose(7000+n) + anchor("Next", "/t?offset=%d", n+1)
		for range 50 {
			page += anchor("Edit", "/t?action=edit&title=%x", noise.Uint32())
		}
		return page
	},
	"made-up folders": func(_ *url.URL, noise *rand.Rand) string {
		return "Nothing here" + anchor("A", "/t/%x/", noise.Uint64()) + anchor("B", "/t/%x/", noise.Uint64())
	},
}

// chain has pages from 0 to last, each of which links to the next.
func chain(last int, format string, content func(n int) string) generator {
	return func(u *url.URL, _ *rand.Rand) string {
		if strings.HasPrefix(u.Path, "/t/item") {
			return prose(5000 + numberIn(u))
		}
		return content(numberIn(u)) + anchor("Next", format, min(numberIn(u)+1, last))
	}
}

func itemEvery(gap int) func(int) string {
	return func(n int) string {
		if n == 0 || n%gap != 0 {
			return "Nothing here"
		}
		return "Nothing here" + anchor("Next", "/t/item/%d", n)
	}
}

// honestSites have an end, and content of their own. Each comes with its number of pages.
var honestSites = map[string]struct {
	pages int
	serve generator
}{
	"a gallery": {1501, chain(1500, "/t/photo/%d", func(n int) string { return fmt.Sprintf(`<img src="/i/%d.jpg">`, n) })},
	"a gallery with a random banner": {2001, func(u *url.URL, noise *rand.Rand) string {
		images := fmt.Sprintf(`<img src="/i/%d.jpg"><img src="/banners/%d.png">`, numberIn(u), noise.Uint32())
		return images + anchor("Next", "/t/photo/%d", min(numberIn(u)+1, 2000))
	}},
	"a gallery whose banners run out": {2001, func(u *url.URL, noise *rand.Rand) string {
		images := fmt.Sprintf(`<img src="/i/%d.jpg"><img src="/banners/%d.png">`, numberIn(u), min(numberIn(u), 600)*noise.IntN(2))
		return images + anchor("Next", "/t/photo/%d", min(numberIn(u)+1, 2000))
	}},
	"a gallery by query": {1501, chain(1500, "/t?album=1&size=2&photo=%d", func(n int) string {
		return fmt.Sprintf(`<img src="/image.php?id=%d">`, n)
	})},
	"a members' area that is hidden from search": {1501, chain(1500, "/t?id=%d", func(n int) string {
		return `<meta name=robots content="noindex,nofollow">` + prose(n+9000)
	})},
	"prices": {1501, chain(1500, "/t?id=%d", func(n int) string {
		return fmt.Sprintf("Price: %d.50", n*7919%10007)
	})},
	"content behind empty pages": {1803, chain(1800, "/t?page=%d", itemEvery(900))},
	"prose with a canonical that lacks the query": {1501, chain(1500, "/t?id=%d", func(n int) string {
		return fmt.Sprintf(`<link rel=canonical href="/t"><img src="/i/%d.jpg">`, n) + prose(n+9000)
	})},
	"prose with a wrong canonical": {1501, chain(1500, "/t/%d", func(n int) string {
		return `<link rel=canonical href="/">` + prose(n+9000)
	})},
	"days with a document each": {1 + 2*600, func(u *url.URL, _ *rand.Rand) string {
		date := dateIn(u, time.DateOnly)
		day := int(date.Sub(dateIn(new(url.URL), time.DateOnly)).Hours() / 24)
		switch {
		case strings.HasPrefix(u.Path, "/t/minutes"):
			return prose(6000 + numberIn(u))
		case day == 600:
			return "The end"
		}
		return date.Format("2 January 2006") + anchor("Minutes", "/t/minutes/%d", day) +
			anchor("Next", "/t/%s", date.AddDate(0, 0, 1).Format(time.DateOnly))
	}},
	"a tree of pages that say only their number": {6000, func(u *url.URL, _ *rand.Rand) string {
		n := numberIn(u)
		page := fmt.Sprint("Page ", n)
		for child := 4*n + 1; child <= 4*n+4 && child < 6000; child++ {
			page += anchor("More", "/t/page/%d", child)
		}
		return page
	}},
}
