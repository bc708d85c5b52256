package main

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"
)

// A ticker says what is going on, once that has taken a while. Writing through it ends that.
type ticker struct {
	out  io.Writer
	done func()
}

func (t ticker) Write(text []byte) (int, error) {
	t.done()
	return t.out.Write(text)
}

func progress(stderr io.Writer, what string) ticker {
	const every = 2 * time.Second
	ctx, cancel := context.WithCancel(context.Background())
	start, ended := time.Now(), make(chan struct{})
	go func() {
		defer close(ended)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(every):
				fmt.Fprintf(stderr, "%s (%v)\n", what, time.Since(start).Round(time.Second))
			}
		}
	}()
	return ticker{stderr, func() {
		cancel()
		<-ended
	}}
}

// A lockedWriter lets packages that are compiled side by side share stderr.
type lockedWriter struct {
	mu  sync.Mutex
	out io.Writer
}

func (w *lockedWriter) Write(text []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.out.Write(text)
}
