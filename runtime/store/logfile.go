package store

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
)

// A batch is one line of a log file, and one Append. A last line without its
// newline was never acknowledged: readers skip it, and the next writer removes it.
type batch struct {
	Entries []loop.Entry `json:"entries"`
	// Length counts the entries so far. It comes last, so that a writer reads only
	// the end of the file.
	Length int `json:"length"`
}

func appendBatch(path string, flag, at int, entries []loop.Entry) error {
	line, err := json.Marshal(batch{entries, at + len(entries)})
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR|flag, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	end, length, err := tail(file)
	if err != nil {
		return err
	}
	if length != at {
		return agent.ErrConflict
	}
	if err = file.Truncate(end); err == nil {
		_, err = file.WriteAt(append(line, '\n'), end)
	}
	if err == nil {
		err = file.Sync()
	}
	if err != nil {
		return errors.Join(err, file.Truncate(end))
	}
	return nil
}

// tail returns where the last whole line ends, and the length of the log there.
func tail(file *os.File) (end int64, length int, err error) {
	if end, err = file.Seek(0, io.SeekEnd); err != nil {
		return 0, 0, err
	}
	var buf [4096]byte
	before := func(offset int64, n int) ([]byte, error) {
		b := buf[:min(int64(n), offset)]
		_, err := file.ReadAt(b, offset-int64(len(b)))
		return b, err
	}
	for found := false; !found; {
		if end == 0 {
			return 0, 0, nil
		}
		b, err := before(end, len(buf))
		if err != nil {
			return 0, 0, err
		}
		i := bytes.LastIndexByte(b, '\n')
		end, found = end-int64(len(b)-i-1), i >= 0
	}
	b, err := before(end, 64)
	if err != nil {
		return 0, 0, err
	}
	_, digits, _ := bytes.Cut(b[max(0, bytes.LastIndex(b, []byte(`"length":`))):], []byte(":"))
	if length, err = strconv.Atoi(string(bytes.Trim(digits, "} \r\n"))); err != nil {
		return 0, 0, fmt.Errorf("store: %s: the last line is damaged: it does not end with the log's length", file.Name())
	}
	return end, length, nil
}

// eachBatch calls use with each whole line, until it returns false.
func eachBatch(file *os.File, use func(batch) bool) error {
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	lines, length := bufio.NewReader(file), 0
	for n := 1; ; n++ {
		line, err := lines.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF) && n == 1:
			return fs.ErrNotExist // its creation was never acknowledged
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		var b batch
		if err := json.Unmarshal(line, &b); err != nil {
			return fmt.Errorf("store: %s:%d is damaged: %w", file.Name(), n, err)
		}
		if length += len(b.Entries); length != b.Length {
			return fmt.Errorf("store: %s:%d is out of place: it ends at entry %d, not %d", file.Name(), n, b.Length, length)
		}
		if !use(b) {
			return nil
		}
	}
}

func readFrom(path string, from int) (entries []loop.Entry, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// Each turn asks whether there is anything new, and usually there is not.
	if _, length, err := tail(file); err != nil || length > 0 && length <= from {
		return nil, err
	}
	err = eachBatch(file, func(b batch) bool {
		entries = append(entries, b.Entries...)
		return true
	})
	if err != nil {
		return nil, err
	}
	return entries[min(from, len(entries)):], nil
}

func readSummary(path string) (summary agent.Summary, err error) {
	file, err := os.Open(path)
	if err != nil {
		return summary, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return summary, err
	}
	summary.Updated = info.ModTime()
	err = eachBatch(file, func(b batch) bool {
		for _, e := range b.Entries {
			if header, ok := e.Fact.(*loop.Header); ok {
				summary.ID = header.ID
			}
		}
		summary.Title = agent.Title(b.Entries)
		return summary.Title == "" && b.Length == 1 // only a header so far
	})
	return summary, err
}
