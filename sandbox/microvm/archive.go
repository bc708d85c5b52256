package microvm

import (
	"fmt"
	"os"
	"path"
)

// An archive is an initramfs: cpio in the format "newc".
type archive struct {
	data    []byte
	folders map[string]bool
}

const regularMode, folderMode = 0o100555, 0o40555

func (a *archive) copy(name, from string) error {
	data, err := os.ReadFile(from)
	if err == nil {
		a.add(name, data)
	}
	return err
}

func (a *archive) add(name string, data []byte) {
	a.addFolder(path.Dir(name))
	a.entry(name, regularMode, data)
}

func (a *archive) addFolder(name string) {
	if name == "." || a.folders[name] {
		return
	}
	if a.folders == nil {
		a.folders = map[string]bool{}
	}
	a.folders[name] = true
	a.addFolder(path.Dir(name))
	a.entry(name, folderMode, nil)
}

func (a *archive) entry(name string, mode int, data []byte) {
	a.data = append(a.data, "070701"...)
	// Inode, mode, user, group, links, time, size, four device numbers, the name's size and a checksum.
	for _, field := range []int{0, mode, 0, 0, 1, 0, len(data), 0, 0, 0, 0, len(name) + 1, 0} {
		a.data = fmt.Appendf(a.data, "%08x", field)
	}
	for _, part := range [][]byte{[]byte(name + "\x00"), data} {
		a.data = append(a.data, part...)
		a.data = append(a.data, make([]byte, -len(a.data)&3)...)
	}
}

func (a *archive) finish() []byte {
	a.entry("TRAILER!!!", 0, nil)
	return a.data
}
