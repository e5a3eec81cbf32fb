package workbench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/robots"
)

// A Preset is the rules for all crawlers that are not shut out.
type Preset string

// The presets.
const (
	Open      Preset = "open"
	Closed    Preset = "closed"
	WordPress Preset = "wordpress"
)

// A Recipe describes a robots.txt to write.
type Recipe struct {
	Preset          Preset
	Agents, Classes []string // to shut out
	Sitemaps        []string
}

// Classes returns the names that [Recipe.Classes] may hold.
func Classes() (classes []string) {
	for _, crawler := range robots.Crawlers() {
		classes = append(classes, crawler.Class)
	}
	return append(slices.Compact(classes), "ai")
}

// Compose writes the file.
func Compose(recipe Recipe) (string, error) {
	names, err := recipe.shutOut()
	if err != nil {
		return "", err
	}
	var sections []string
	switch recipe.Preset {
	case Open:
		sections = append(sections, "User-agent: *\nDisallow:\n")
	case WordPress:
		sections = append(sections, "User-agent: *\nDisallow: /wp-admin/\nAllow: /wp-admin/admin-ajax.php\n")
	case Closed:
		sections = append(sections, "# This keeps crawlers away, not people. Private pages need a login.\n"+closedGroup([]string{"*"}))
	}
	if len(names) > 0 {
		sections = append(sections, closedGroup(names))
	}
	if len(recipe.Sitemaps) > 0 {
		lines, err := sitemapLines(recipe.Sitemaps)
		if err != nil {
			return "", err
		}
		sections = append(sections, lines)
	}
	return strings.Join(sections, "\n"), nil
}

func closedGroup(names []string) string {
	group := "User-agent: " + strings.Join(names, "\nUser-agent: ") + "\nDisallow: /"
	if slices.Contains(names, "*") || slices.Contains(names, "Googlebot") {
		group += " # " + robots.IgnoreMarker + " site-blocked"
	}
	return group + "\n"
}

func (r *Recipe) shutOut() (names []string, err error) {
	for _, class := range r.Classes {
		if !slices.Contains(Classes(), class) {
			return nil, fmt.Errorf("%q is no class of crawlers; there are: %s", class, strings.Join(Classes(), ", "))
		}
	}
	for _, crawler := range robots.Crawlers() {
		family, _, _ := strings.Cut(crawler.Class, "-")
		if slices.Contains(r.Classes, crawler.Class) || slices.Contains(r.Classes, family) || r.Preset == Closed && crawler.IgnoresStar {
			names = append(names, crawler.Name)
		}
	}
	for _, name := range r.Agents {
		if crawler, known := robots.FindCrawler(name); known {
			name = crawler.Name
		} else if cut := strings.TrimRight(name, "0123456789"); strings.EqualFold(cut, "Googlebot") {
			return nil, fmt.Errorf("a digit ends a name for Google, so %q would shut out Googlebot itself", name)
		} else if name == "" || robots.AgentName(name) != name {
			return nil, fmt.Errorf("%q is no crawler's name: a name has only letters, digits, - and _", name)
		}
		if !slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) }) {
			names = append(names, name)
		}
	}
	return names, nil
}

func sitemapLines(sitemaps []string) (lines string, err error) {
	for _, typed := range sitemaps {
		url, _, err := weburl.ParseTyped(typed)
		if err != nil || !strings.Contains(typed, "://") && !weburl.StartsWithHost(typed) {
			return "", fmt.Errorf("the sitemap %q must be a full URL, with https:// and the host name", weburl.Redact(typed))
		}
		lines += "Sitemap: " + url + "\n"
	}
	return lines, nil
}
