package sandbox

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	guestcode "github.com/agentica-go/agentica/sandbox/internal/guest"
	"github.com/agentica-go/agentica/sandbox/internal/wire"
)

// libraryMount is where a native guest finds its own code and Config.Packages.
const libraryMount = "/agentica"

const nativeBoot = `import sys
if sys.version_info[:2] != (3, 14): sys.exit("the sandbox needs Python 3.14, not " + sys.version.split()[0])
sys.path.insert(0, "` + libraryMount + `/guest")
from agentica import native
native.main()`

// A jail returns the command that runs Python with args, confined. It mounts the
// folder library at libraryMount, and the workspace, whose Dir is absolute.
type jail func(l Limits, library string, w Workspace, args []string) ([]string, error)

// native is the backend that gives each guest a native CPython in a jail.
type native struct {
	jail     jail
	limits   Limits
	preludes []string
	packages []string // as the guest sees them
	dir      string   // private, and holds the library

	warm       chan *nativeGuest // with workspaces in memory
	cancel     context.CancelFunc
	background sync.WaitGroup
}

func newNative(ctx context.Context, config Config, jail jail) (_ *native, err error) {
	b := &native{jail: jail, limits: config.Limits, packages: []string{}, warm: make(chan *nativeGuest, max(config.Warm-1, 0))}
	b.limits.Memory = config.nativeMemory
	if config.Prelude != "" {
		b.preludes = []string{config.Prelude}
	}
	if b.dir, err = os.MkdirTemp("", "agentica-sandbox-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(b.dir)
		}
	}()
	if err := os.CopyFS(filepath.Join(b.library(), "guest"), guestcode.FS); err != nil {
		return nil, err
	}
	for i, packages := range config.Packages {
		name := "packages" + strconv.Itoa(i)
		if err := os.CopyFS(filepath.Join(b.library(), name), packages); err != nil {
			return nil, fmt.Errorf("packages: %w", err)
		}
		b.packages = append(b.packages, libraryMount+"/"+name)
	}
	// A tier that cannot confine fails here, and not with the first script.
	g, err := b.launch(ctx, Workspace{})
	if err != nil {
		return nil, err
	}
	ctx, b.cancel = context.WithCancel(context.WithoutCancel(ctx))
	if config.Warm > 0 {
		b.background.Go(func() { b.keepWarm(ctx, g) })
	} else {
		g.close()
	}
	return b, nil
}

func (b *native) library() string { return filepath.Join(b.dir, "library") }

// keepWarm offers g and then further guests, one more than the channel holds.
func (b *native) keepWarm(ctx context.Context, g *nativeGuest) {
	for {
		offer, retry := b.warm, (<-chan time.Time)(nil)
		if g == nil { // start meets the same error, and reports it.
			offer, retry = nil, time.After(answerTime)
		}
		select {
		case offer <- g:
		case <-retry:
		case <-ctx.Done():
			if g != nil {
				g.close()
			}
			return
		}
		g, _ = b.launch(ctx, Workspace{})
	}
}

func (b *native) start(ctx context.Context, w Workspace) (guest, error) {
	if w.Dir == "" {
		select {
		case g := <-b.warm:
			return g, nil
		default:
			return b.launch(ctx, w)
		}
	}
	root, err := os.OpenRoot(w.Dir) // An engine would make a missing folder.
	if err == nil {
		root.Close()
		w.Dir, err = filepath.Abs(w.Dir)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errWorkspace, err)
	}
	return b.launch(ctx, w)
}

func (b *native) launch(ctx context.Context, w Workspace) (*nativeGuest, error) {
	l := b.limits
	settings, _ := json.Marshal(map[string]any{
		"memory": l.Memory, "file_bytes": l.FileBytes, "files": l.Files, "frame": l.frame(),
		"writable": w.Dir == "" || w.Writable, "packages": b.packages,
	})
	command, err := b.jail(l, b.library(), w, []string{"-I", "-B", "-X", "utf8", "-c", nativeBoot, string(settings)})
	if err != nil {
		return nil, err
	}
	p, err := startProcess(command, answerTime)
	if err != nil {
		return nil, err
	}
	g := &nativeGuest{process: p, limits: l}
	g.link = link{in: bufio.NewReader(p), out: p, limit: max(l.frame(), l.FileBytes, 1<<16) + maxArtifactHead, broken: p.explain}
	if err := ask(ctx, g, wire.Frame{Kind: wire.Seed}); err != nil {
		g.close()
		return nil, err
	}
	if err := runPreludes(ctx, g, l, b.preludes); err != nil {
		return nil, fmt.Errorf("prelude: %w", err)
	}
	return g, nil
}

func (b *native) close() {
	b.cancel()
	b.background.Wait()
	for len(b.warm) > 0 {
		(<-b.warm).close()
	}
	_ = os.RemoveAll(b.dir)
}
