package storage

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"github.com/politely/politely/internal/bodypack"
	"github.com/politely/politely/storage/facts"
)

// sweepBodies frees the bodies that only deleted runs have used. If a crawl or
// another sweep has the folder, it leaves that to them: each looks again when it lets go.
func sweepBodies(folder string) error {
	for len(marksOfDeletedRuns(folder)) > 0 {
		lock := flock.New(filepath.Join(folder, lockName))
		locked, err := lock.TryLock()
		if locked {
			err = errors.Join(sweepLocked(folder), lock.Close())
		}
		if err != nil {
			return fmt.Errorf("cannot free the bodies of deleted runs: %w", err)
		}
		if !locked {
			return nil
		}
	}
	return nil
}

func marksOfDeletedRuns(folder string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(folder), "*"+markSuffix) // the pattern is valid
	for _, name := range names {
		runName := strings.TrimSuffix(name, markSuffix) + runSuffix
		if runFileName.MatchString(runName) && !exists(filepath.Join(filepath.Dir(folder), runName)) {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

// sweepLocked removes the marks last, so that a sweep that was cut short is done again.
func sweepLocked(folder string) error {
	marks := marksOfDeletedRuns(folder)
	bodypack.SyncFolder(filepath.Dir(folder)) // a power cut must not bring a run back without its bodies
	packs, err := bodypack.OpenWriter(folder)
	if err != nil {
		return err
	}
	if err := errors.Join(packs.Sweep(bodiesUsedBeside(folder)), packs.Close()); err != nil {
		return err
	}
	for _, mark := range marks {
		if err := os.Remove(mark); err != nil {
			return err
		}
	}
	return nil
}

// bodiesUsedBeside yields the bodies of each of a site's runs, newest first.
func bodiesUsedBeside(folder string) iter.Seq2[facts.BodyID, error] {
	return func(yield func(facts.BodyID, error) bool) {
		paths, err := runPathsIn(filepath.Dir(folder))
		if err != nil {
			yield(facts.BodyID{}, err)
			return
		}
		for _, path := range slices.Backward(paths) {
			more, err := eachBodyUsedBy(path, func(id facts.BodyID) bool { return yield(id, nil) })
			if !more {
				return
			}
			// A run that cannot be read may yet be restored, and would then need its bodies.
			if err != nil && exists(path) && exists(filepath.Join(folder, runIDOf(path)+markSuffix)) {
				yield(facts.BodyID{}, err)
				return
			}
		}
	}
}

func eachBodyUsedBy(runPath string, use func(facts.BodyID) bool) (more bool, err error) {
	file, err := openRunFile(runPath)
	if err != nil {
		return true, err
	}
	defer func() { _ = file.Close() }() // nothing was written
	return file.eachBodyUsed(use)
}
