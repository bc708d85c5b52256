package sandbox

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// A process is a program that is spoken to on its stdin and stdout.
type process struct {
	io.Reader
	io.Writer
	name   string
	hangUp context.CancelFunc
	exited chan struct{}
	status error
	stderr output
}

// startProcess starts a program. Closing it closes its pipes, and kills it if it
// has not exited after patience.
func startProcess(command []string, patience time.Duration) (*process, error) {
	ctx, hangUp := context.WithCancel(context.Background())
	p := &process{name: filepath.Base(command[0]), hangUp: hangUp, exited: make(chan struct{}), stderr: output{limit: 1500}}
	// Unlike cmd.StdoutPipe, this one outlasts the program, so its last words are read.
	stdout, theirs, err := os.Pipe()
	if err != nil {
		hangUp()
		return nil, err
	}
	defer theirs.Close()
	context.AfterFunc(ctx, func() { stdout.Close() })
	cmd := exec.CommandContext(ctx, command[0], command[1:]...) //nolint:gosec // The application names it.
	stdin, err := cmd.StdinPipe()
	if err == nil {
		cmd.Stdout, cmd.Stderr, cmd.Cancel, cmd.WaitDelay = theirs, &p.stderr, stdin.Close, patience
		detach(cmd)
		err = cmd.Start()
	}
	if err != nil {
		hangUp()
		return nil, err
	}
	p.Reader, p.Writer = stdout, stdin
	go func() {
		defer close(p.exited)
		p.status = cmd.Wait()
	}()
	return p, nil
}

// Close waits until the program has gone.
func (p *process) Close() error {
	p.hangUp()
	<-p.exited
	return nil
}

// explain adds what the program said to an error of its pipes.
func (p *process) explain(err error) error {
	select {
	case <-p.exited:
		if p.status != nil {
			err = p.status
		}
	case <-time.After(time.Second):
	}
	said, _, _ := strings.Cut(p.stderr.String(), "Call Trace:") // A kernel adds one when its first process exits.
	if said = printable(said); said != "" {
		return fmt.Errorf("%s ended: %w: %s", p.name, err, said)
	}
	return fmt.Errorf("%s ended: %w", p.name, err)
}
