package pagequery

import "golang.org/x/text/unicode/norm"

// bothForms is an expression that was saved with decomposed letters, such as e and an accent for é.
// Nearly all pages have them composed, so that form comes first. But it may have been copied from a page that has not.
type bothForms struct{ composed, asWritten finder }

func parseInBothForms(source string, parse func(string) (finder, error)) (finder, error) {
	asWritten, err := parse(source)
	if err != nil || norm.NFC.IsNormalString(source) {
		return asWritten, err
	}
	composed, err := parse(norm.NFC.String(source))
	return bothForms{composed, asWritten}, err
}

func (b bothForms) find(d *Document, found *values) error {
	err := b.composed.find(d, found)
	if err != nil || len(found.list) > 0 {
		return err
	}
	return b.asWritten.find(d, found)
}
