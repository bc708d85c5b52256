package emscripten

import (
	"cmp"
	"hash/fnv"
	"io/fs"
	"path"
)

// The types of file in st_mode. Shifted right by 12 they are those in d_type.
const (
	typePipe    = 0o010000
	typeDir     = 0o040000
	typeRegular = 0o100000
	typeLink    = 0o120000
)

func fileType(mode fs.FileMode) uint32 {
	switch {
	case mode.IsDir():
		return typeDir
	case mode.IsRegular():
		return typeRegular
	case mode&fs.ModeSymlink != 0:
		return typeLink
	}
	return typePipe
}

// inode numbers a file that has no number of its own. SQLite and shutil tell files
// apart by it, and a link from what it leads to.
func inode(p string, mode fs.FileMode) uint64 {
	h := fnv.New64a()
	h.Write([]byte(p))
	return h.Sum64()>>1 ^ uint64(fileType(mode))
}

// putStat fills a struct stat. Without info it describes a stream.
func putStat(m Memory, at uint32, p string, info fs.FileInfo) {
	const mode, links, size, blockSize, blocks, accessed, modified, changed, number, end = 4, 8, 24, 32, 36, 40, 56, 72, 88, 96
	clear(m.slice(at, end))
	m.put32(at+mode, typePipe|0o666)
	m.put32(at+links, 1)
	m.put32(at+blockSize, 4096)
	if info == nil {
		return
	}
	m.put32(at+mode, fileType(info.Mode())|uint32(info.Mode().Perm()))
	m.put64(at+size, uint64(info.Size()))
	m.put32(at+blocks, uint32((info.Size()+511)/512))
	m.put64(at+number, cmp.Or(hostInode(info), inode(p, info.Mode())))
	if t := info.ModTime(); !t.IsZero() {
		for _, field := range [...]uint32{accessed, modified, changed} {
			m.put64(at+field, uint64(t.Unix()))
			m.put32(at+field+8, uint32(t.Nanosecond()))
		}
	}
}

func (p *Process) info(name string, follow bool) (fs.FileInfo, error) {
	fsys, name := p.tree.Resolve(name)
	if follow {
		return fsys.Stat(name)
	}
	return fsys.Lstat(name)
}

func (p *Process) stat(m Memory, name string, follow bool, at uint32) error {
	info, err := p.info(name, follow)
	if err == nil {
		putStat(m, at, name, info)
	}
	return err
}

func (p *Process) fstat(m Memory, fd int, at uint32) error {
	d, err := p.lookup(fd)
	switch {
	case err != nil:
		return err
	case d.dir != "":
		return p.stat(m, d.dir, true, at)
	case d.isStream():
		putStat(m, at, "", nil)
		return nil
	}
	info, err := d.file.Stat()
	if err == nil {
		putStat(m, at, d.file.Path, info)
	}
	return err
}

// getdents fills a buffer with struct dirents. A folder's offset counts entries.
func (p *Process) getdents(m Memory, a Args) (int, error) {
	const next, length, typ, name, size = 8, 16, 18, 19, 280
	d, err := p.lookup(a.int(0))
	if err != nil {
		return 0, err
	}
	if d.dir == "" {
		return 0, enotdir
	}
	if d.offset == 0 {
		fsys, dir := p.tree.Resolve(d.dir)
		if d.entries, err = fsys.ReadDir(dir); err != nil {
			return 0, err
		}
	}
	buffer := m.slice(a.u32(1), a.u32(2))
	n := 0
	for ; d.offset < int64(len(d.entries)) && n+size <= len(buffer); n += size {
		entry, record := d.entries[d.offset], Memory(buffer[n:n+size])
		d.offset++
		record.put64(0, inode(path.Join(d.dir, entry.Name()), entry.Type()))
		record.put64(next, uint64(d.offset))
		record.put16(length, size)
		record[typ] = byte(fileType(entry.Type()) >> 12)
		record.putString(name, entry.Name()[:min(len(entry.Name()), maxName)])
	}
	return n, nil
}
