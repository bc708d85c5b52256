package vm_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/agentica-go/agentica/sandbox/internal/rewrite"
	"github.com/agentica-go/agentica/sandbox/internal/vm"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

func TestModuleDigestIsCurrent(t *testing.T) {
	wasm, _, err := rewrite.Rewrite(sandboxtest.Interpreter(t).Wasm, vm.Plan())
	if sum := fmt.Sprintf("%x", sha256.Sum256(wasm)); err != nil || sum != vm.ModuleSHA256 {
		t.Errorf("the rewritten module has changed, so set moduleSHA256 to %q; error: %v", sum, err)
	}
}

func TestCache(t *testing.T) {
	files, dir := sandboxtest.Interpreter(t), t.TempDir()
	// builds loads n times at once, and counts those that did the work.
	builds := func(n int) (count int) {
		progress := make([]strings.Builder, n)
		var loads sync.WaitGroup
		for i := range n {
			loads.Go(func() {
				engine, _, err := vm.Load(t.Context(), files, dir, &progress[i])
				if err != nil {
					t.Error(err)
					return
				}
				engine.Close()
			})
		}
		loads.Wait()
		for i := range progress {
			count += strings.Count(progress[i].String(), "\n")
		}
		return count
	}
	if n := builds(3); n != 1 {
		t.Errorf("an empty cache was filled %d times", n)
	}

	images, _ := filepath.Glob(filepath.Join(dir, "*", "image-*"))
	if len(images) != 1 {
		t.Fatalf("the cache holds %v", images)
	}
	if err := os.Truncate(images[0], 1<<20); err != nil {
		t.Fatal(err)
	}
	if n := builds(2); n != 1 {
		t.Errorf("a damaged cache was filled %d times", n)
	}
}
