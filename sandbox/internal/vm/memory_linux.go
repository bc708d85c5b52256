package vm

import (
	"encoding/binary"
	"os"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A sharedSource maps one in-memory file copy-on-write, so a machine pays only
// for the pages that it changes.
type sharedSource struct {
	file    *os.File
	image   []byte   // the file, mapped for reading
	pagemap *os.File // nil where the kernel does not offer it
}

func share(image *Image) (memorySource, error) {
	fd, err := unix.MemfdCreate("agentica-python", unix.MFD_CLOEXEC)
	if err != nil {
		return nil, err
	}
	s := &sharedSource{file: os.NewFile(uintptr(fd), "agentica-python")}
	err = s.file.Truncate(int64(image.Size))
	for _, extent := range image.Extents {
		if err == nil {
			_, err = s.file.WriteAt(extent.Data, int64(extent.Offset))
		}
	}
	if err == nil {
		s.image, err = unix.Mmap(fd, 0, int(image.Size), unix.PROT_READ, unix.MAP_SHARED)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	s.openPagemap()
	return s, nil
}

// newMemory reserves addresses up to the limit, so that memory never moves, and
// lays the image over the first of them.
func (s *sharedSource) newMemory(limit int) (linearMemory, error) {
	const access = unix.PROT_READ | unix.PROT_WRITE
	region, err := unix.Mmap(-1, 0, limit, access, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
	if err != nil {
		return nil, err
	}
	m := &mappedMemory{region: region, source: s}
	if _, err := unix.MmapPtr(int(s.file.Fd()), 0, unsafe.Pointer(&region[0]), uintptr(len(s.image)), access, unix.MAP_PRIVATE|unix.MAP_FIXED|unix.MAP_NORESERVE); err != nil {
		m.Free()
		return nil, err
	}
	return m, nil
}

func (s *sharedSource) close() {
	if s.image != nil {
		_ = unix.Munmap(s.image)
	}
	s.file.Close()
	s.pagemap.Close()
}

type mappedMemory struct {
	source *sharedSource
	region []byte
	size   int
}

func (m *mappedMemory) Reallocate(size uint64) []byte {
	if size > uint64(len(m.region)) {
		return nil
	}
	m.size = int(size)
	return m.bytes()
}

func (m *mappedMemory) Free() {
	if m.region != nil {
		_ = unix.Munmap(m.region)
		m.region = nil
	}
}

func (m *mappedMemory) bytes() []byte { return m.region[:m.size:m.size] }

// revert copies the image back over the pages that were written, which saves
// the next user faulting them in again. If they are many or unknown, it has the
// kernel drop them all. Memory that has grown cannot be used again, since
// WebAssembly's never shrinks.
func (m *mappedMemory) revert() bool {
	const maxKept = 3 << 19 // bytes
	if m.size != len(m.source.image) {
		return false
	}
	size := os.Getpagesize()
	pages, ok := m.privatePages()
	if !ok || len(pages)*size > maxKept {
		return unix.Madvise(m.bytes(), unix.MADV_DONTNEED) == nil
	}
	for _, at := range pages {
		copy(m.region[at:at+size], m.source.image[at:])
	}
	return true
}

// privatePages returns the offsets of the pages that are no longer the file's.
// See pagemap in the kernel's admin guide.
func (m *mappedMemory) privatePages() (offsets []int, ok bool) {
	const entrySize, present, swapped, fromFile = 8, 1 << 63, 1 << 62, 1 << 61
	size := os.Getpagesize()
	entries := make([]byte, m.size/size*entrySize)
	first := uintptr(unsafe.Pointer(&m.region[0])) / uintptr(size)
	if _, err := m.source.pagemap.ReadAt(entries, int64(first)*entrySize); err != nil {
		return nil, false
	}
	for i := range m.size / size {
		if entry := binary.NativeEndian.Uint64(entries[i*entrySize:]); entry&(present|swapped) != 0 && entry&fromFile == 0 {
			offsets = append(offsets, i*size)
		}
	}
	return offsets, true
}

// openPagemap keeps the pagemap only if it reports a page that is written to
// test it: sessions would see each other's data if an emulated one did not.
func (s *sharedSource) openPagemap() {
	s.pagemap, _ = os.Open("/proc/self/pagemap")
	if memory, err := s.newMemory(len(s.image)); err == nil {
		defer memory.Free()
		memory.Reallocate(uint64(len(s.image)))[0]++
		if pages, _ := memory.(*mappedMemory).privatePages(); slices.Equal(pages, []int{0}) {
			return
		}
	}
	s.pagemap.Close()
	s.pagemap = nil
}
