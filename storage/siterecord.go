package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/politely/politely/internal/bodypack"
)

// A site record is a file in the site's folder: the value and a checksum.
// Records have a lock of their own, as a crawl holds the site's for hours.
const (
	recordSuffix   = ".record"
	lockSuffix     = ".lock"
	recordsLock    = "records"
	lockRetryDelay = 5 * time.Millisecond
)

// SiteRecord implements [Store].
func (f *folder) SiteRecord(_ context.Context, site Site, name string) ([]byte, error) {
	return readSiteRecord(filepath.Join(SiteFolder(f.path, site), name+recordSuffix))
}

// WithSiteLock implements [Store].
func (f *folder) WithSiteLock(ctx context.Context, site Site, name string, work func() error) error {
	siteFolder := SiteFolder(f.path, site)
	if err := os.MkdirAll(siteFolder, 0o750); err != nil {
		return fmt.Errorf("state folder: %w", err)
	}
	lock := flock.New(filepath.Join(siteFolder, name+lockSuffix))
	if _, err := lock.TryLockContext(ctx, lockRetryDelay); err != nil {
		return fmt.Errorf("state folder: %w", err)
	}
	defer func() { _ = lock.Unlock() }() // closing the file releases it in any case
	return work()
}

// UpdateSiteRecord implements [Store].
func (f *folder) UpdateSiteRecord(ctx context.Context, site Site, name string, update func([]byte) ([]byte, error)) error {
	path := filepath.Join(SiteFolder(f.path, site), name+recordSuffix)
	return f.WithSiteLock(ctx, site, recordsLock, func() error { return updateSiteRecord(path, update) })
}

func updateSiteRecord(path string, update func([]byte) ([]byte, error)) error {
	old, err := readSiteRecord(path)
	if err != nil {
		return err
	}
	value, err := update(slices.Clone(old))
	if err != nil || bytes.Equal(value, old) {
		return err
	}
	if err := writeSiteRecord(path, value); err != nil {
		return fmt.Errorf("state file %s: %w", path, err)
	}
	return nil
}

func readSiteRecord(path string) ([]byte, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("state folder: %w", err)
	}
	value, err := verify(data)
	if err != nil {
		return nil, fmt.Errorf("state file %s is %w; restore or delete it", path, err)
	}
	return value, nil
}

// writeSiteRecord renames a whole draft into place, so a crash or a full disk
// leaves the old value. The next update overwrites a draft that a crash left.
func writeSiteRecord(path string, value []byte) error {
	if len(value) == 0 {
		return os.Remove(path)
	}
	draft, err := os.OpenFile(path+draftSuffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, fileMode)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft.Name()) }() // it is gone if all went well
	_, err = draft.Write(appendChecksum(slices.Clip(value), 0))
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	bodypack.SyncFolder(filepath.Dir(path))
	return nil
}
