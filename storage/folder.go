package storage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	runSuffix   = ".db"
	draftSuffix = ".draft"
	lockName    = "lock"
)

// A user's own files, even a copy of a run, must not pass for runs.
var runFileName = regexp.MustCompile(`^\d{8}-\d{6}\.\d{3}-[0-9a-f]{4}\.db$`)

// A folder is a [Store] in a directory, with a subdirectory for each site and
// a bbolt file for each run. bbolt's writer excludes even readers and its files
// never shrink; this way a finished run can be read while the next is written,
// and is removed by deleting its file.
type folder struct {
	path   string
	paceMu sync.Mutex // keeps this process's users of the pace file from polling for its lock
}

// NewFolder returns the store at path. The directory is made when a run first begins.
func NewFolder(path string) Store { return &folder{path: path} }

// Runs implements [Store]. Of a run that is being written it knows only the ID,
// the state and the time of the start.
func (f *folder) Runs(ctx context.Context) ([]Run, error) {
	paths, err := f.runPaths()
	runs := make([]Run, len(paths))
	for i, path := range paths {
		runs[i] = describe(path)
	}
	return runs, cmp.Or(err, ctx.Err())
}

func describe(path string) Run {
	file, err := openRunFile(path)
	if err == nil {
		_ = file.Close() // nothing was written
		file.run.Findings = readFindingCounts(path)
		return file.run
	}
	run := Run{ID: runIDOf(path), State: StateUnreadable, Note: err.Error()}
	run.Started = startOf(run.ID)
	if errors.Is(err, ErrBusy) {
		run.State, run.Note = StateRunning, "writing to "+path
	}
	return run
}

// Open implements [Store].
func (f *folder) Open(_ context.Context, runID string) (Reader, error) {
	path, err := f.runPath(runID)
	if err != nil {
		return nil, err
	}
	file, err := openRunFile(path)
	if err != nil {
		return nil, err
	}
	return file, nil
}

// Delete implements [Store].
func (f *folder) Delete(_ context.Context, runID string) error {
	path, err := f.runPath(runID)
	if err != nil {
		return err
	}
	_ = os.Remove(path + noteSuffix) // there may be none
	if err := os.Remove(path); err != nil {
		return err
	}
	return sweepBodies(bodiesBeside(path))
}

func (f *folder) runPath(runID string) (string, error) {
	paths, err := f.runPaths()
	if at := slices.IndexFunc(paths, func(path string) bool { return runIDOf(path) == runID }); at >= 0 {
		return paths[at], nil
	}
	return "", cmp.Or(err, fmt.Errorf("run %q %w in %s", runID, ErrNotFound, f.path))
}

// runPaths lists the run files of all sites, oldest first.
func (f *folder) runPaths() ([]string, error) {
	sites, err := os.ReadDir(f.path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("state folder: %w", err)
	}
	var paths []string
	for _, site := range sites {
		// What cannot be listed, such as lost+found, is not ours.
		found, _ := runPathsIn(filepath.Join(f.path, site.Name()))
		paths = append(paths, found...)
	}
	slices.SortFunc(paths, func(a, b string) int { return cmp.Compare(runIDOf(a), runIDOf(b)) })
	return paths, nil
}

func runPathsIn(siteFolder string) ([]string, error) {
	files, err := os.ReadDir(siteFolder)
	var paths []string
	for _, file := range files {
		if runFileName.MatchString(file.Name()) {
			paths = append(paths, filepath.Join(siteFolder, file.Name()))
		}
	}
	return paths, err
}

func runIDOf(path string) string { return strings.TrimSuffix(filepath.Base(path), runSuffix) }

// SiteFolder returns the directory of a site's runs. It is named for people by
// the first host that is asked, and for the program by the site's key.
func SiteFolder(state string, site Site) string {
	const maxLabelLength = 60
	label := "site"
	if len(site.URLs) > 0 {
		if first, err := url.Parse(site.Mapping().Served(slices.Min(site.URLs))); err == nil {
			label = strings.NewReplacer(":", "_", "*", "_", `"`, "_").Replace(first.Hostname())
		}
	}
	return filepath.Join(state, label[:min(len(label), maxLabelLength)]+"-"+site.Key())
}
