package termchat

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// A style is an SGR parameter.
type style string

const (
	plain  style = ""
	bold   style = "1"
	dim    style = "2"
	red    style = "31"
	yellow style = "33"
	cyan   style = "36"
)

// A screen writes to a terminal in raw mode. Its callers make text printable.
type screen struct {
	file  *os.File
	color bool

	mu sync.Mutex
	// inLine says that the cursor follows text, and waiting that it follows a status.
	inLine, waiting bool
}

func (s *screen) size() (width, height int) {
	width, height, err := term.GetSize(int(s.file.Fd()))
	if err != nil || width < 20 {
		return 80, 24
	}
	return width, height
}

func (s *screen) paint(st style, text string) string {
	if !s.color || st == plain {
		return text
	}
	return "\x1b[" + string(st) + "m" + text + "\x1b[0m"
}

func (s *screen) put(text string) {
	if s.waiting {
		text, s.waiting = "\r\x1b[K"+text, false
	}
	fmt.Fprint(rawLines{s.file}, text)
}

// stream continues the current line.
func (s *screen) stream(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if text != "" {
		s.put(text)
		s.inLine = !strings.HasSuffix(text, "\n")
	}
}

// line writes text on lines of its own.
func (s *screen) line(st style, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endLine()
	s.put(s.paint(st, strings.TrimSuffix(text, "\n")) + "\n")
}

// status shows text until the next output.
func (s *screen) status(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endLine()
	s.put(s.paint(dim, text))
	s.waiting = true
}

func (s *screen) endLine() {
	if s.inLine {
		s.put("\n")
		s.inLine = false
	}
}

// rawLines returns the cursor at each line's end, as a terminal in raw mode does not.
type rawLines struct{ io.Writer }

func (w rawLines) Write(p []byte) (int, error) {
	if _, err := w.Writer.Write(bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n"))); err != nil {
		return 0, err
	}
	return len(p), nil
}
