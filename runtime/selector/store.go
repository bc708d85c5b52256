package selector

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// A Key is a hash of an embedder's ID and of the text that stands for a tool.
// A tool that has not changed keeps its key in every catalogue and process.
type Key [16]byte

// A Store caches the vectors of tools, and searches them. It is safe for concurrent use.
type Store interface {
	// Fill sees to it that every key has a vector. Unless all have one, it calls
	// embed with the positions in keys of the rest, and keeps what that returns.
	Fill(ctx context.Context, keys []Key, embed func(missing []int) ([][]float32, error)) error
	// Compare returns a row for each query: its dot product with each key's vector.
	// If a key has none, the error wraps [ErrNoVector].
	Compare(ctx context.Context, keys []Key, queries [][]float32) ([][]float32, error)
}

// ErrNoVector says that a [Store] has lost a vector. The next search replaces it.
var ErrNoVector = errors.New("a tool's vector is missing from the store")

// maxMemory bounds a store in memory. It holds 87,000 vectors of 3,072 dimensions.
const maxMemory = 1 << 30

type memoryStore struct {
	mu      sync.RWMutex
	vectors map[Key][]float32
	bytes   int
}

func (m *memoryStore) Fill(_ context.Context, keys []Key, embed func([]int) ([][]float32, error)) error {
	var missing []int
	m.mu.RLock()
	for i, key := range keys {
		if m.vectors[key] == nil {
			missing = append(missing, i)
		}
	}
	full := m.bytes >= maxMemory
	m.mu.RUnlock()
	if len(missing) == 0 {
		return nil
	}
	if full {
		return errors.New("the vectors in memory have reached 1 GiB: use fewer dimensions, or pgvector")
	}
	vectors, err := embed(missing)
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.vectors == nil {
		m.vectors = map[Key][]float32{}
	}
	for i, at := range missing {
		m.bytes += 4 * (len(vectors[i]) - len(m.vectors[keys[at]]))
		m.vectors[keys[at]] = vectors[i]
	}
	return nil
}

func (m *memoryStore) Compare(_ context.Context, keys []Key, queries [][]float32) ([][]float32, error) {
	rows := make([][]float32, len(queries))
	for i := range rows {
		rows[i] = make([]float32, len(keys))
	}
	m.mu.RLock()
	defer m.mu.RUnlock()
	for j, key := range keys {
		v := m.vectors[key]
		if v == nil {
			return nil, ErrNoVector
		}
		for i, query := range queries {
			if len(query) != len(v) {
				return nil, fmt.Errorf("a query has %d dimensions and a stored vector %d: another model answers under the same name",
					len(query), len(v))
			}
			rows[i][j] = dot(query, v)
		}
	}
	return rows, nil
}

func dot(a, b []float32) float32 {
	// Four sums, so that each addition need not wait for the one before.
	var w, x, y, z float32
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		w, x, y, z = w+a[0]*b[0], x+a[1]*b[1], y+a[2]*b[2], z+a[3]*b[3]
	}
	for i := range a {
		w += a[i] * b[i]
	}
	return w + x + y + z
}

// DirStore returns a store that searches in memory and keeps a copy of each
// vector under dir, so that a restart embeds nothing twice. Processes may share
// the directory, and it may be deleted at any time.
func DirStore(dir string) Store {
	return &dirStore{dir: filepath.Join(dir, "vectors-v1")}
}

// A dirStore has a file for each key: little-endian float32s, then their CRC-32.
// A file that was cut short or damaged fails that check and is written again.
type dirStore struct {
	memoryStore
	dir string
}

func (d *dirStore) Fill(ctx context.Context, keys []Key, embed func([]int) ([][]float32, error)) error {
	return d.memoryStore.Fill(ctx, keys, func(wanted []int) ([][]float32, error) {
		vectors := make([][]float32, len(wanted))
		var missing []int
		for i, at := range wanted {
			if vectors[i] = d.read(keys[at]); vectors[i] == nil {
				missing = append(missing, at)
			}
		}
		if len(missing) == 0 {
			return vectors, nil
		}
		if err := os.MkdirAll(d.dir, 0o700); err != nil {
			return nil, err
		}
		fresh, err := embed(missing)
		if err != nil {
			return nil, err
		}
		for i, at := range missing {
			vectors[slices.Index(wanted, at)] = fresh[i]
			if err := d.write(keys[at], fresh[i]); err != nil {
				return nil, err
			}
		}
		return vectors, nil
	})
}

func (d *dirStore) path(key Key) string { return filepath.Join(d.dir, fmt.Sprintf("%x", key)) }

func (d *dirStore) read(key Key) []float32 {
	data, err := os.ReadFile(d.path(key))
	n := len(data) - crc32.Size
	if err != nil || n <= 0 || crc32.ChecksumIEEE(data[:n]) != binary.LittleEndian.Uint32(data[n:]) {
		return nil
	}
	vector := make([]float32, n/4)
	if _, err := binary.Decode(data, binary.LittleEndian, vector); err != nil {
		return nil
	}
	return vector
}

func (d *dirStore) write(key Key, vector []float32) error {
	data, err := binary.Append(nil, binary.LittleEndian, vector)
	if err != nil {
		return err
	}
	return os.WriteFile(d.path(key), binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), 0o600)
}
