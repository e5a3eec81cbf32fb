package report

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/politely/politely/crawler/audit"
	"github.com/politely/politely/internal/recrawl"
)

var (
	messageEscaper  = strings.NewReplacer("%", "%25")
	propertyEscaper = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// An annotation is a workflow command of GitHub Actions.
type annotation struct {
	severity       audit.Severity
	file           string // "" for none
	line           int
	title, message string
}

// String is always one line, so that crawled text cannot begin a command of its own.
func (a annotation) String() string {
	properties := "title=" + propertyEscaper.Replace(Plain(a.title))
	if a.file != "" {
		properties = fmt.Sprintf("file=%s,line=%d,%s", propertyEscaper.Replace(Plain(a.file)), a.line, properties)
	}
	return fmt.Sprintf("::%s %s::%s\n", a.severity, properties, messageEscaper.Replace(Plain(a.message)))
}

// WriteGitHub writes an annotation for each place to edit in a folder or, of any other site, for each finding.
func (s *Summary) WriteGitHub(ctx context.Context, out io.Writer) error {
	w := bufio.NewWriter(out) // it keeps the first error for Flush
	write := func(a annotation) { _, _ = w.WriteString(a.String()) }
	if !recrawl.RanToItsEnd(&s.Run) {
		write(annotation{severity: audit.Error, title: "The crawl did not finish", message: fmt.Sprintf("%s: %s", s.Run.State, s.Run.Note)})
	}
	folder := relativeToHere(s.Run.Site.Source)
	err := s.eachFinding(ctx, func(f *audit.Finding) error {
		for source, err := range s.audit.Sources(ctx, f) {
			if err != nil {
				return err
			}
			write(annotate(f, source, folder))
			if source.File == "" {
				break
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return w.Flush()
}

func annotate(f *audit.Finding, source audit.Source, folder string) annotation {
	a := annotation{severity: f.Severity, title: f.Check.Title + " (" + f.Check.ID + ")", message: f.URL + ": " + f.Detail}
	if source.File != "" {
		a.file = filepath.ToSlash(filepath.Join(folder, source.File))
		a.line = source.Line
	} else if source.URL != f.URL {
		a.message += "; see " + source.URL
	}
	return a
}

// relativeToHere shortens a path within the working directory, which in a workflow is the repository's root.
func relativeToHere(path string) string {
	here, err := os.Getwd()
	if err != nil {
		return path
	}
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}
