package bodypack

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/politely/politely/storage/facts"
)

// packs are the open packs of a folder, oldest first.
type packs []*pack

func packPath(folder string, number int) string {
	return filepath.Join(folder, fmt.Sprintf("%08d%s", number, packSuffix))
}

// packNumbers passes over the user's own files. A folder that does not exist has no packs.
func packNumbers(folder string) (numbers []int, err error) {
	files, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		number, err := strconv.Atoi(strings.TrimSuffix(file.Name(), packSuffix))
		if err == nil && filepath.Base(packPath(folder, number)) == file.Name() {
			numbers = append(numbers, number)
		}
	}
	return numbers, err
}

// read returns the newest sound copy of a body.
func (all packs) read(id facts.BodyID) (Body, error) {
	failure := ErrMissing
	for _, p := range slices.Backward(all) {
		body, err := p.read(id)
		switch {
		case err == nil:
			return body, nil
		case errors.Is(err, ErrChecksum):
			failure = fmt.Errorf("in %s %w", filepath.Base(p.file.Name()), err)
		case !errors.Is(err, ErrMissing):
			return Body{}, err
		}
	}
	return Body{}, failure
}

// IsLost reports whether an error says that there is no sound copy of a body.
func IsLost(err error) bool { return errors.Is(err, ErrMissing) || errors.Is(err, ErrChecksum) }

func (all packs) close() {
	for _, p := range all {
		p.close()
	}
}

// A Reader reads a folder that another process may be writing or sweeping. It is safe for concurrent use.
type Reader struct {
	folder string

	mu    sync.RWMutex // guards packs
	packs packs        // they stay readable when a sweep removes them
}

// NewReader opens nothing until the first read.
func NewReader(folder string) *Reader { return &Reader{folder: folder} }

// Read returns a sound body.
func (r *Reader) Read(id facts.BodyID) (Body, error) {
	r.mu.RLock()
	body, err := r.packs.read(id)
	r.mu.RUnlock()
	if !IsLost(err) {
		return body, err
	}

	// A sweep may have moved it, even while the packs were being opened.
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		changed, err := r.refresh()
		if err != nil {
			return Body{}, err
		}
		body, err := r.packs.read(id)
		if !IsLost(err) || !changed {
			return body, err
		}
	}
}

// refresh opens the packs that are new or have grown. It reports whether any has come or gone meanwhile.
func (r *Reader) refresh() (changed bool, err error) {
	numbers, err := packNumbers(r.folder)
	if err != nil {
		return false, err
	}
	for _, number := range numbers {
		if err := r.open(number); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false, err
		}
	}
	after, err := packNumbers(r.folder)
	return !slices.Equal(numbers, after), err
}

func (r *Reader) open(number int) error {
	path := packPath(r.folder, number)
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(r.packs, func(p *pack) bool { return p.isFile(info) })
	if at >= 0 && r.packs[at].size == info.Size() {
		return nil
	}
	opened, err := openPack(path, number)
	if err != nil {
		return err
	}
	if at >= 0 {
		r.packs[at].close()
		r.packs = slices.Delete(r.packs, at, at+1)
	}
	r.packs = append(r.packs, opened)
	return nil
}

// isFile does not go by the name, as the number of a removed pack can be used again.
func (p *pack) isFile(other fs.FileInfo) bool {
	info, err := p.file.Stat()
	return err == nil && os.SameFile(info, other)
}

// Close releases the files.
func (r *Reader) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.packs.close()
	r.packs = nil
}
