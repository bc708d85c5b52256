//go:build unix

package emscripten

import (
	"io/fs"
	"syscall"
)

// hostInode returns the number of a file on the host, or zero.
func hostInode(info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}
