package emscripten_test

import (
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/agentica-go/agentica/sandbox/internal/emscripten"
	"github.com/agentica-go/agentica/sandbox/internal/vfs"
)

type silentHost struct{}

func (silentHost) Write(int, []byte) {}
func (silentHost) Read([]byte) int   { return 0 }
func (silentHost) Grow(uint32) bool  { return false }

// FuzzImports plays a guest that calls anything with anything. It may be trapped,
// but the host may not panic, pass a quota or touch what was not granted.
func FuzzImports(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		program := make([]byte, 3000)
		for i := range program {
			program[i] = byte(random.Uint32())
		}
		f.Add(program, "../outside")
	}
	imports := emscripten.Imports()
	names := slices.Sorted(maps.Keys(imports))

	f.Fuzz(func(t *testing.T, program []byte, text string) {
		outer := t.TempDir()
		granted := filepath.Join(outer, "granted")
		if err := os.Mkdir(granted, 0o700); err != nil {
			t.Fatal(err)
		}
		_ = os.Symlink("..", filepath.Join(granted, "link"))
		root, err := os.OpenRoot(granted)
		if err != nil {
			t.Fatal(err)
		}
		defer root.Close()
		start := vfs.Quota{Bytes: 500, Files: 4}
		inMemory, onHost := start, start
		tree := vfs.NewTree(map[string]vfs.FS{
			"m": vfs.Memory(&inMemory),
			"h": vfs.Host(root, &onHost),
			"s": vfs.Static(fstest.MapFS{"a": {Data: []byte("static")}}),
		})
		defer tree.Close()
		process := emscripten.NewProcess(silentHost{}, tree, []string{"A=b"}, "/m", 0)

		// Arguments come from a short list, so that many calls get past the checks.
		pristine := make(emscripten.Memory, 2048)
		values := []int64{0, 0, 1, 1, 2, 3, 4, 4, 5, 5, 6, -100, -100, -100, -100, 0o102, 0o102, 0o1101, 0o2102, 0x200, 1024, 1024, 300, 2047, -1, 1 << 31, 1 << 50, -1 << 63}
		for i, path := range []string{"a", "a/b", "b", ".", "/h/a", "/h/a/b", "/h/b", "/h/link/x", "/h/link", "/s/a", "/", text} {
			at := 512 + 16*i
			copy(pristine[at:1000], path)
			values = append(values, int64(at))
		}
		copy(pristine[1024:], []byte{0, 1, 0, 0, 200, 0, 0, 0, 0, 1, 0, 0, 255, 255, 255, 255}) // Two vectors.

		for call := range slices.Chunk(program, 6) {
			args := make(emscripten.Args, 5)
			for i, b := range call[1:] {
				args[i] = uint64(values[int(b)%len(values)])
			}
			func() {
				defer func() {
					if p := recover(); p != nil {
						if _, ok := p.(emscripten.Trap); !ok {
							panic(p)
						}
					}
				}()
				imports[names[int(call[0])%len(names)]](process, slices.Clone(pristine), args)
			}()
			if min(inMemory.Bytes, onHost.Bytes) < 0 || min(inMemory.Files, onHost.Files) < 0 || inMemory.Bytes > start.Bytes || inMemory.Files > start.Files {
				t.Fatalf("the quotas are %v and %v", inMemory, onHost)
			}
		}
		if entries, err := os.ReadDir(outer); len(entries) != 1 {
			t.Errorf("beside the granted folder there is %v, %v", entries, err)
		}
	})
}
