//go:build !unix

package emscripten

import "io/fs"

func hostInode(fs.FileInfo) uint64 { return 0 }
