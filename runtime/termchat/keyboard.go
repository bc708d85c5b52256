package termchat

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"sync"

	"golang.org/x/term"
)

const (
	ctrlC      = 3
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"
	// pastedBreak stands for a pasted line break, so that a paste is one message.
	pastedBreak = "␤"
)

var errInterrupted = errors.New("interrupted")

// A keyboard reads all the time, so that Ctrl-C is seen in mid-turn.
type keyboard struct {
	arrived chan struct{}

	mu   sync.Mutex
	keys []byte
	err  error
	// interrupt, if set, takes Ctrl-C.
	interrupt func()
}

func newKeyboard(in io.Reader) *keyboard {
	k := &keyboard{arrived: make(chan struct{}, 1)}
	go func() {
		var err error
		for chunk, n := make([]byte, 4096), 0; err == nil; {
			n, err = in.Read(chunk)
			k.add(chunk[:n], err)
		}
	}()
	return k
}

func (k *keyboard) add(keys []byte, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.keys, k.err = append(k.keys, keys...), err
	if i := bytes.LastIndexByte(k.keys, ctrlC); i >= 0 && k.interrupt != nil {
		k.keys = k.keys[i+1:]
		k.interrupt()
	}
	select {
	case k.arrived <- struct{}{}:
	default:
	}
}

func (k *keyboard) onInterrupt(interrupt func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.interrupt = interrupt
}

// setAside hides what has been typed ahead, until restore is called.
func (k *keyboard) setAside() (restore func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	earlier := k.keys
	k.keys = nil
	return func() {
		k.mu.Lock()
		defer k.mu.Unlock()
		k.keys = append(earlier, k.keys...)
	}
}

func (k *keyboard) next(ctx context.Context) (byte, error) {
	for ctx.Err() == nil {
		k.mu.Lock()
		keys, err := k.keys, k.err
		k.keys = keys[min(len(keys), 1):]
		k.mu.Unlock()
		if len(keys) > 0 {
			return keys[0], nil
		}
		if err != nil {
			return 0, err
		}
		select {
		case <-k.arrived:
		case <-ctx.Done():
		}
	}
	return 0, ctx.Err()
}

// readLine lets the user edit a line. A nil history keeps none.
func (k *keyboard) readLine(ctx context.Context, s *screen, prompt string, history term.History) (string, error) {
	var recent string
	pasting := false
	// The editor gets one key at a time, so it holds none back when the line ends.
	read := func(p []byte) (int, error) {
		key, err := k.next(ctx)
		if err != nil {
			return 0, err
		}
		afterReturn := strings.HasSuffix(recent, "\r")
		recent = recent[max(0, len(recent)+1-len(pasteStart)):] + string([]byte{key})
		pasting = recent == pasteStart || pasting && recent != pasteEnd
		switch {
		case key == ctrlC:
			return 0, errInterrupted
		case pasting && key == '\n' && afterReturn:
			return 0, nil
		case pasting && (key == '\r' || key == '\n'):
			return copy(p, pastedBreak), nil
		}
		return copy(p, []byte{key}), nil
	}
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{readerFunc(read), s.file}, prompt)
	if history != nil {
		editor.History = history
	}
	if err := editor.SetSize(s.size()); err != nil {
		return "", err
	}
	line, err := editor.ReadLine()
	if err != nil && !errors.Is(err, term.ErrPasteIndicator) {
		s.stream("\n")
		return "", err
	}
	return strings.TrimSpace(strings.ReplaceAll(line, pastedBreak, "\n")), nil
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
