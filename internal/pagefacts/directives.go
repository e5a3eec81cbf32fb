package pagefacts

import (
	"slices"
	"strings"

	"github.com/politely/politely/storage"
)

const maxDirectives = 100

// appendDirectives adds each known word of content, with the agent and source of like.
func appendDirectives(directives []storage.Directive, like storage.Directive, content string) []storage.Directive {
	for item := range strings.SplitSeq(strings.ToLower(content), ",") {
		name, value, hasValue := strings.Cut(item, ":")
		if name = strings.TrimSpace(name); hasValue {
			// "max-image-preview: none" is not the directive "none". A header may name an agent in the same way.
			if !like.InHeader || takesValue(name) {
				continue
			}
			if name != "" && !strings.Contains(name, " ") { // not the rest of a date
				like.Agent = strings.TrimPrefix(name, "robots")
			}
			if item = value; strings.Contains(value, ":") {
				continue
			}
		}
		for word := range strings.FieldsFuncSeq(item, func(c rune) bool { return c <= ' ' || c == ';' }) {
			like.Value = word
			if isDirective(like) && len(directives) < maxDirectives && !slices.Contains(directives, like) {
				directives = append(directives, like)
			}
		}
	}
	return directives
}

func takesValue(name string) bool {
	return strings.HasPrefix(name, "max-") || name == "unavailable_after"
}

// isDirective is stricter with everyday words where the agent may be the name of any other meta tag.
func isDirective(d storage.Directive) bool {
	switch d.Value {
	case "noindex", "nofollow", "none", "noarchive", "nosnippet", "noimageindex", "noai", "noimageai":
		return true
	case "index", "follow", "all":
		return d.Agent == "" || d.InHeader || strings.Contains(d.Agent, "bot")
	default:
		return false
	}
}
