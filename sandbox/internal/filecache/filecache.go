// Package filecache fills a cache folder so that concurrent processes do the
// work once, and an interrupted one leaves nothing that another would trust.
package filecache

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Dir returns the cache folder: chosen if it is set, else one in the user's.
func Dir(chosen string) (string, error) {
	if chosen != "" {
		return filepath.Abs(chosen)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "agentica", "python"), nil
}

// Lock creates dir and waits until nobody else is filling it. The system drops
// the lock of a process that dies.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return func() { _ = lock.Close() }, nil
}

// Write replaces a file in one step. The caller holds the lock, so the
// temporary name is fixed and the next fill reuses what a crash left behind.
// Readers check a digest, so nothing is synced.
func Write(path string, data []byte) error {
	partial := path + ".partial"
	if err := os.WriteFile(partial, data, 0o600); err != nil {
		return errors.Join(err, os.Remove(partial))
	}
	return os.Rename(partial, path)
}
