package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
)

// Files is an [agent.Store] in a directory that only its user can read. Processes
// on one machine may share it. What Append has acknowledged survives a crash.
//
// Each conversation is a directory, OWNER/ID, with its log as JSON lines and its artifacts.
type Files struct{ dir string }

var _ agent.Store = (*Files)(nil)

const (
	logFile  = "log.jsonl"
	locksDir = ".locks"
)

// NewFiles returns the store in dir, which it creates if need be.
func NewFiles(dir string) (*Files, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(filepath.Join(dir, locksDir), 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("store: %w", err)
	}
	return &Files{dir}, nil
}

// fileName returns a name that is safe on every file system, and differs for
// texts that differ, if only by case. The agent's own ids stay as they are.
func fileName(text string) string {
	if len(text) >= 20 && len(text) < 64 && strings.Trim(text, "0123456789abcdef-") == "" {
		return text
	}
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

func (f *Files) path(key agent.Key) string {
	return filepath.Join(f.dir, fileName(key.Owner), fileName(key.ID))
}

// locked calls use while no other goroutine or process uses the conversation in
// dir. Lock files are shared among conversations, so none need ever be removed.
func (f *Files) locked(ctx context.Context, dir string, use func() error) error {
	sum := sha256.Sum256([]byte(filepath.Base(dir)))
	lock := flock.New(filepath.Join(f.dir, locksDir, hex.EncodeToString(sum[:1])))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	err := use()
	if errors.Is(err, fs.ErrNotExist) {
		return agent.ErrNotFound
	}
	return err
}

// Append implements [agent.Store].
func (f *Files) Append(ctx context.Context, key agent.Key, at int, entries []loop.Entry) error {
	dir := f.path(key)
	return f.locked(ctx, dir, func() error {
		if at > 0 {
			return appendBatch(filepath.Join(dir, logFile), 0, at, entries)
		}
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		if err := appendBatch(filepath.Join(dir, logFile), os.O_CREATE, 0, entries); err != nil {
			return err
		}
		return errors.Join(syncDir(dir), syncDir(filepath.Dir(dir)), syncDir(f.dir))
	})
}

// syncDir makes a directory's new names durable. Windows has no way to ask.
func syncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(d.Sync(), d.Close())
}

// Load implements [agent.Store].
func (f *Files) Load(ctx context.Context, key agent.Key, from int) (entries []loop.Entry, err error) {
	dir := f.path(key)
	err = f.locked(ctx, dir, func() error {
		entries, err = readFrom(filepath.Join(dir, logFile), from)
		return err
	})
	return entries, err
}

func artifactPath(dir, name string) string { return filepath.Join(dir, fileName(name)+".artifact") }

// PutArtifact implements [agent.Store].
func (f *Files) PutArtifact(ctx context.Context, key agent.Key, name string, data []byte) error {
	dir := f.path(key)
	return f.locked(ctx, dir, func() error {
		partial := filepath.Join(dir, "partial")
		file, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
		if err != nil {
			return err
		}
		_, err = file.Write(data)
		if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
			return err
		}
		return errors.Join(os.Rename(partial, artifactPath(dir, name)), syncDir(dir))
	})
}

// Artifact implements [agent.Store].
func (f *Files) Artifact(ctx context.Context, key agent.Key, name string) (data []byte, err error) {
	dir := f.path(key)
	err = f.locked(ctx, dir, func() error {
		data, err = os.ReadFile(artifactPath(dir, name))
		return err
	})
	return data, err
}

// List implements [agent.Store]. A log that cannot be read is left out and named in the error.
func (f *Files) List(ctx context.Context, owner string) ([]agent.Summary, error) {
	dirs, err := subdirs(filepath.Join(f.dir, fileName(owner)))
	var list []agent.Summary
	for _, dir := range dirs {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		// A whole first line never changes, so this needs no lock.
		summary, readErr := readSummary(filepath.Join(dir, logFile))
		if readErr == nil {
			list = append(list, summary)
		} else if !errors.Is(readErr, fs.ErrNotExist) {
			err = errors.Join(err, readErr)
		}
	}
	slices.SortFunc(list, latestFirst)
	return list, err
}

// subdirs returns the directories in dir that this store could have made.
func subdirs(dir string) (dirs []string, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		if name := e.Name(); e.IsDir() && len(name) >= 20 && strings.Trim(name, "0123456789abcdef-") == "" {
			dirs = append(dirs, filepath.Join(dir, name))
		}
	}
	return dirs, err
}

// Delete implements [agent.Store].
func (f *Files) Delete(ctx context.Context, key agent.Key) error {
	dir := f.path(key)
	return f.locked(ctx, dir, func() error { return remove(dir) })
}

// remove deletes the log last, so that a crash leaves no artifact that Expire would miss.
func remove(dir string) error {
	files, err := os.ReadDir(dir)
	for _, file := range files {
		if file.Name() != logFile && err == nil {
			err = os.Remove(filepath.Join(dir, file.Name()))
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(dir)
}

// Expire implements [agent.Store].
func (f *Files) Expire(ctx context.Context, before time.Time) (n int, err error) {
	owners, err := subdirs(f.dir)
	for _, owner := range owners {
		dirs, listErr := subdirs(owner)
		err = errors.Join(err, listErr)
		for _, dir := range dirs {
			if ctx.Err() != nil {
				return n, ctx.Err()
			}
			expireErr := f.locked(ctx, dir, func() error {
				info, err := os.Stat(filepath.Join(dir, logFile))
				if err != nil || !info.ModTime().Before(before) {
					return err
				}
				if err = remove(dir); err == nil {
					n++
				}
				return err
			})
			if !errors.Is(expireErr, agent.ErrNotFound) {
				err = errors.Join(err, expireErr)
			}
		}
	}
	return n, err
}
