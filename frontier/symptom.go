package frontier

import (
	"github.com/politely/politely/internal/login"
	"github.com/politely/politely/internal/weburl"
	"github.com/politely/politely/storage"
)

// A symptom is a way in which URLs can fail alike. The zero value is that of a healthy response.
type symptom struct {
	refused  bool   // no answer, a server's error, or a 4xx that says nothing about the URL
	redirect string // the target of a temporary redirect, without its query
	text     uint64 // the hash of a page; it counts only with a login, where it may be the form to sign in
	// atLogin says that a lost login would look like this.
	atLogin bool
}

// symptomOf takes whether the request carried a login.
func symptomOf(page *storage.Page, signedIn bool) symptom {
	const unauthorized, forbidden, notFound, gone = 401, 403, 404, 410
	switch {
	case page.Reason == storage.ReasonInternal || page.Reason == storage.ReasonMalformed: // the host has answered
		return symptom{}
	case page.Outcome == storage.Failed:
		return symptom{refused: true}
	case page.Status/100 == 4 && page.Status != notFound && page.Status != gone:
		return symptom{refused: true, atLogin: signedIn && (page.Status == unauthorized || page.Status == forbidden)}
	case page.RedirectTo != "":
		target := weburl.WithoutQuery(page.RedirectTo)
		atLogin := signedIn && login.IsLoginURL(target)
		if page.Conclusive() && !atLogin { // the page has moved for good
			return symptom{}
		}
		return symptom{redirect: target, atLogin: atLogin}
	case signedIn && page.HTML != nil:
		return symptom{text: page.HTML.TextAndTitleHash()}
	default:
		return symptom{}
	}
}

// like counts all refusals as one, as a firewall may mix them.
func (s symptom) like(other symptom) bool {
	if s.refused || other.refused {
		return s.refused == other.refused
	}
	return s == other
}

// suspectAtOnce is false for what is normal unless it repeats.
func (s symptom) suspectAtOnce() bool { return s.refused || s.atLogin }
