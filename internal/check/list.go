// Package check is the logic of "politely check": it holds a list of URLs with
// their expected targets, and judges each row by the run that asked for them.
package check

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"iter"
	"maps"
	"math"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/politely/politely/internal/weburl"
)

// A List keeps its rows in a temporary file, as they are needed twice and may come from a pipe.
type List struct {
	// Staging must be set before the first row is added.
	Staging Staging

	file   *os.File
	out    *bufio.Writer
	digest hash.Hash

	named      map[string]*url.Userinfo // by origin, with any login that a row gave
	rowOrigins map[string]bool          // those that listed URLs, and not targets, name in full
	hasPaths   bool
}

// A row has canonical URLs.
type row struct{ url, expected string }

// NewList returns an empty list, which must be closed.
func NewList() (*List, error) {
	file, err := os.CreateTemp("", "politely-list-")
	if err != nil {
		return nil, fmt.Errorf("temporary file for the list: %w", err)
	}
	_ = os.Remove(file.Name()) // where an open file can be removed, not even a crash leaves it behind
	return &List{
		file:       file,
		out:        bufio.NewWriter(file),
		digest:     sha256.New(),
		named:      map[string]*url.Userinfo{},
		rowOrigins: map[string]bool{},
	}, nil
}

// Close removes the temporary file.
func (l *List) Close() {
	_ = l.file.Close()
	_ = os.Remove(l.file.Name())
}

// Add takes a URL and its expected target, which may be "", as they were written. An error is the row's fault.
func (l *List) Add(typed, typedTarget string) error {
	base := l.pathBase()
	listed, err := l.resolve(typed, base)
	if err != nil {
		return err
	}
	if isPath(typed) {
		l.hasPaths = true
	} else {
		l.rowOrigins[weburl.Origin(listed)] = true
	}
	var expected string
	if typedTarget != "" {
		expected, err = l.resolve(typedTarget, cmp.Or(base, weburl.Origin(listed)))
		if err != nil {
			return err
		}
	}
	_, _ = fmt.Fprintln(l.digest, listed)
	_, _ = fmt.Fprintf(l.out, "%s\t%s\n", listed, expected) // an error comes again when the rows are read
	return nil
}

func isPath(typed string) bool {
	if rest, ok := strings.CutPrefix(typed, "//"); ok {
		return !weburl.StartsWithHost(rest)
	}
	hasHost := strings.Contains(typed, "://") || weburl.StartsWithHost(typed)
	return strings.HasPrefix(typed, "/") || !hasHost
}

// resolve also notes the URL's origin as named.
func (l *List) resolve(typed, base string) (resolved string, err error) {
	var login *url.Userinfo
	switch {
	case !isPath(typed):
		resolved, login, err = weburl.ParseTyped(typed)
	case base == "":
		err = errors.New("a path; name its site with --as")
	default:
		resolved, err = weburl.Parse(base + "/" + strings.TrimPrefix(typed, "/"))
	}
	if err == nil && len(resolved) > weburl.MaxLength {
		err = fmt.Errorf("longer than %d bytes", weburl.MaxLength)
	}
	if err != nil {
		return "", fmt.Errorf("%.200q is %w", weburl.Redact(typed), err)
	}
	l.Name(weburl.Origin(resolved), login)
	return resolved, nil
}

// Name counts an origin as named by the user. The login may be nil.
func (l *List) Name(origin string, login *url.Userinfo) {
	if l.named[origin] == nil {
		l.named[origin] = login
	}
}

// Complete follows the last Add. If only one side of Staging was given, it takes the other from the rows.
func (l *List) Complete() error {
	if len(l.rowOrigins) == 0 && !l.hasPaths {
		return errors.New("it has no URLs")
	}
	s := &l.Staging
	if (s.Live == "") == (s.Tested == "") {
		return nil
	}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(l.rowOrigins)), func(origin string) bool {
		return origin == s.Tested || s.isLive(origin)
	})
	switch {
	case len(others) > 1:
		return fmt.Errorf("it names both %s and %s; give the live site with --as, and the one to test with --on", others[0], others[1])
	case len(others) == 1 && s.Live == "":
		s.Live = others[0]
	case len(others) == 1:
		s.Tested = others[0]
	case s.Live != "" && !l.hasPaths:
		return errors.New("it names only the live site; give the site to test with --on, or leave out --as")
	}
	return nil
}

// ID is the same for lists that make the same requests.
func (l *List) ID() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(l.digest.Sum(nil), l.Staging)))
}

// Named returns the origins that the user has named and that may be asked, each with its login.
func (l *List) Named() (origins []string) {
	for origin, login := range l.named {
		located := l.Staging.Locate(origin)
		if login != nil && located == origin { // the live site's login is not for its stand-in
			located = strings.Replace(origin, "://", "://"+login.String()+"@", 1)
		}
		origins = append(origins, located)
	}
	return origins
}

// UnderTest returns the origins that the user's headers are for: the stand-in if there is
// one, or else those of the listed URLs. An expected target may be anyone's site.
func (l *List) UnderTest() []string {
	if l.Staging.IsSet() {
		return []string{l.Staging.Tested}
	}
	origins := slices.Collect(maps.Keys(l.rowOrigins))
	if l.hasPaths {
		origins = append(origins, l.pathBase())
	}
	return origins
}

// pathBase returns the origin of the rows that are paths, or "".
func (l *List) pathBase() string { return cmp.Or(l.Staging.Live, l.Staging.Tested) }

// URLs yields the listed URLs in order.
func (l *List) URLs(yield func(string, error) bool) {
	for row, err := range l.rows() {
		if !yield(row.url, err) {
			return
		}
	}
}

func (l *List) rows() iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		if err := l.out.Flush(); err != nil {
			yield(row{}, fmt.Errorf("temporary file for the list: %w", err))
			return
		}
		lines := bufio.NewScanner(io.NewSectionReader(l.file, 0, math.MaxInt64))
		for lines.Scan() {
			listed, expected, _ := strings.Cut(lines.Text(), "\t")
			if !yield(row{listed, expected}, nil) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			yield(row{}, err)
		}
	}
}
