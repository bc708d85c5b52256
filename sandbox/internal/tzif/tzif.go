// Package tzif serves Go's time zone database as the TZif files (RFC 9636) that
// Python's zoneinfo reads. Go has the data everywhere but does not hand out the
// files, so they are written again from what a [time.Location] answers.
package tzif

import (
	"bytes"
	"encoding/binary"
	"io/fs"
	"path"
	"slices"
	"time"
	_ "time/tzdata" // Windows and minimal containers have no database.

	"github.com/agentica-go/agentica/sandbox/internal/vfs"
)

// From this year on every zone follows a yearly rule. Morocco's and Palestine's
// changes are listed one by one into the 2080s.
const ruleYear = 2090

// FS has a file for each zone. It cannot be listed.
type FS struct{}

// Open opens the file of a zone such as Europe/Paris.
func (FS) Open(name string) (fs.File, error) {
	// Local and localtime would give away the host's zone.
	if base := path.Base(name); base == "Local" || base == "localtime" {
		return nil, fs.ErrNotExist
	}
	location, err := time.LoadLocation(name)
	if err != nil {
		return nil, fs.ErrNotExist
	}
	return file{bytes.NewReader(Encode(location)), name}, nil
}

type file struct {
	*bytes.Reader
	name string
}

func (f file) Stat() (fs.FileInfo, error) { return vfs.FileInfo(path.Base(f.name), f.Size()), nil }
func (file) Close() error                 { return nil }

// A zone is one kind of local time.
type zone struct {
	name   string
	offset int
	dst    bool
}

func zoneAt(t time.Time) zone {
	name, offset := t.Zone()
	return zone{name, offset, t.IsDST()}
}

// transitions returns the instants at which the zone changes, in the years
// from first up to last.
func transitions(location *time.Location, first, last int) []time.Time {
	var list []time.Time
	for t := time.Date(first, 1, 1, 0, 0, 0, 0, location); ; {
		_, next := t.ZoneBounds()
		if next.IsZero() || next.Year() >= last {
			return list
		}
		if !next.After(t) { // Go's bound stops a day short in a leap year.
			next = t.Add(24 * time.Hour)
		}
		if zoneAt(next) != zoneAt(t) {
			list = append(list, next)
		}
		t = next
	}
}

// Encode returns the TZif file of a location.
func Encode(location *time.Location) []byte {
	const firstYear = 1800
	changes := transitions(location, firstYear, ruleYear)
	zones := []zone{zoneAt(time.Date(firstYear, 1, 1, 0, 0, 0, 0, location))}
	var times, indices, records, names []byte
	for _, t := range changes {
		z := zoneAt(t)
		if !slices.Contains(zones, z) {
			zones = append(zones, z)
		}
		times = binary.BigEndian.AppendUint64(times, uint64(t.Unix()))
		indices = append(indices, byte(slices.Index(zones, z)))
	}
	for _, z := range zones {
		name := append([]byte(z.name), 0)
		if !bytes.Contains(names, name) {
			names = append(names, name...)
		}
		var dst byte
		if z.dst {
			dst = 1
		}
		records = append(binary.BigEndian.AppendUint32(records, uint32(z.offset)), dst, byte(bytes.Index(names, name)))
	}
	return slices.Concat(
		header(0, 1, 1), make([]byte, 7), // The smallest block of version 1, which readers skip.
		header(len(changes), len(zones), len(names)), times, indices, records, names,
		[]byte("\n"+yearlyRule(location)+"\n"))
}

func header(transitions, zones, nameBytes int) []byte {
	b := append([]byte("TZif3"), make([]byte, 15+3*4)...) // Reserved, and three counts of nothing.
	for _, count := range []int{transitions, zones, nameBytes} {
		b = binary.BigEndian.AppendUint32(b, uint32(count))
	}
	return b
}
