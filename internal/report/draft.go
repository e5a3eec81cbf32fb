package report

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// A Draft is a file that appears under its name only once it is whole. Write
// errors are kept until Publish.
type Draft struct {
	*bufio.Writer
	file *os.File
}

// NewDraft starts a file in folder, which it makes if need be.
func NewDraft(folder string) (*Draft, error) {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(folder, ".politely-*.draft")
	if err != nil {
		return nil, err
	}
	return &Draft{bufio.NewWriterSize(file, outputBufferSize), file}, nil
}

// Publish gives the file its name within the folder, in place of any older file.
func (d *Draft) Publish(name string) error {
	path := filepath.Join(filepath.Dir(d.file.Name()), name)
	err := errors.Join(d.Flush(), d.file.Chmod(0o644), d.file.Sync(), d.file.Close())
	if err == nil {
		err = os.Rename(d.file.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// Discard removes the file unless it was published.
func (d *Draft) Discard() {
	_ = d.file.Close()
	_ = os.Remove(d.file.Name())
}

// WriteFile replaces a file atomically. A device or a pipe, which cannot be replaced, is written to.
func WriteFile(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(write(device), device.Close())
	}
	draft, err := NewDraft(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err := write(draft); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return draft.Publish(filepath.Base(path))
}

// CheckWritable returns the error that [WriteFile] would most likely give.
func CheckWritable(path string) error {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.IsDir() || os.IsPathSeparator(path[len(path)-1]):
		return fmt.Errorf("%s is a folder; name a file", path)
	case err == nil && !info.Mode().IsRegular():
		return nil
	}
	draft, err := NewDraft(filepath.Dir(path))
	if err == nil {
		draft.Discard()
	}
	return err
}
