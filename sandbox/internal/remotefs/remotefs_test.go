package remotefs_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/agentica-go/agentica/sandbox/internal/remotefs"
	"github.com/agentica-go/agentica/sandbox/internal/vfs"
)

// Whatever a worker asks, the server does not panic, pass its quota or leave its folder.
func FuzzServer(f *testing.F) {
	const open = `{"Op":1,"Name":"YQ==","Flag":6}` + "\x00" // a, to create
	f.Add([]byte(open + `{"Op":11,"Offset":3}` + "\ndata\x00" + `{"Op":10,"Size":9}` + "\x00" + `{"Op":14}`))
	f.Add([]byte(open + `{"Op":12,"Size":1000000}` + "\x00" + `{"Op":11,"Offset":-1}` + "\nx\x00" + `{"Op":10,"Handle":-1}`))
	f.Add([]byte(`{"Op":1,"Name":"Li4vb3RoZXIvYQ==","Flag":6}`))           // ../other/a
	f.Add([]byte(open + `{"Op":8,"Name":"YQ==","To":"Li4vb3RoZXIvYQ=="}`)) // a to the same
	f.Fuzz(func(t *testing.T, requests []byte) {
		other := t.TempDir()
		root, err := os.OpenRoot(other)
		if err != nil {
			t.Fatal(err)
		}
		defer root.Close()
		quota := vfs.Quota{Bytes: 100, Files: 5}
		tree := vfs.NewTree(map[string]vfs.FS{"workspace": vfs.Memory(&quota), "other": vfs.Host(root, &vfs.Quota{Bytes: 100, Files: 5})})
		defer tree.Close()
		server := remotefs.Server{Tree: tree, Folder: "/workspace"}
		for request := range bytes.SplitSeq(requests, []byte{0}) {
			server.Answer(request)
		}
		if made, _ := filepath.Glob(filepath.Join(other, "*")); made != nil || quota.Bytes < 0 || quota.Bytes > 100 {
			t.Errorf("made %v, and left the quota at %+v", made, quota)
		}
	})
}
