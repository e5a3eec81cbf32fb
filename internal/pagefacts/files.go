package pagefacts

import (
	"bytes"

	"github.com/politely/politely/internal/htmltoken"
	"github.com/politely/politely/storage"
)

// addFile is addAsset for CSS and SVG, where a bare fragment names a part of the same document.
func (s *Scanner) addFile(href []byte, kind storage.LinkKind) {
	href = bytes.TrimSpace(href)
	if len(href) > 0 && href[0] != '#' && !bytes.HasPrefix(href, []byte("%23")) {
		s.addAsset(href, kind)
	}
}

// addSVGFile takes the href of an element within SVG.
func (s *Scanner) addSVGFile(kind storage.LinkKind) {
	if !s.tokens.InForeign() {
		return
	}
	href := s.tokens.Value(htmltoken.AttrHref)
	if href == nil {
		href = s.tokens.Value(htmltoken.AttrXLinkHref)
	}
	s.addFile(href, kind)
}

// addLazyFiles takes the attributes from which scripts fill in src and srcset when an element comes into view.
func (s *Scanner) addLazyFiles(kind storage.LinkKind) {
	for _, name := range []htmltoken.Attr{htmltoken.AttrDataSrc, htmltoken.AttrDataLazySrc} {
		if href := s.tokens.Value(name); isFinishedURL(href) {
			s.addFile(href, kind)
		}
	}
	for _, name := range []htmltoken.Attr{htmltoken.AttrDataSrcset, htmltoken.AttrDataLazySrcset} {
		if srcset := s.tokens.Value(name); isFinishedURL(srcset) {
			s.addCandidates(srcset)
		}
	}
}

// isFinishedURL is false for what a script has yet to make a URL of, such as "a_{width}.jpg" or a video's ID.
func isFinishedURL(href []byte) bool {
	if len(href) == 0 {
		return false
	}
	hasPlaceholder := bytes.IndexByte(href, '{') >= 0 || bytes.Contains(href, []byte("%7B")) || bytes.HasPrefix(href, []byte("holder.js/"))
	return bytes.ContainsAny(href, "./") && !hasPlaceholder
}

// isPreviewImage reports the name or property of a meta tag with the picture for a shared link.
func isPreviewImage(name []byte) bool {
	switch string(name) {
	case "og:image", "og:image:url", "og:image:secure_url", "twitter:image", "twitter:image:src":
		return true
	default:
		return false
	}
}
