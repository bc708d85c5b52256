package sandbox

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/agentica-go/agentica/sandbox/internal/pairing"
)

// Workers runs scripts in WebAssembly in other processes, each a [Worker] such
// as `agentica worker`. A session goes to the worker that has the fewest. If that
// is lost, its sessions end with [ErrLost] and new ones go to the others.
type Workers struct {
	// Addresses are the workers' HOST:PORT. [New] needs one of them to answer.
	Addresses []string
	// Key is the secret that they were given.
	Key string
}

// ErrNoWorker means that no worker could take a session. The error says why for each.
var ErrNoWorker = errors.New("no worker is available")

const (
	dialTime = 10 * time.Second
	// startTime lets a worker compile the interpreter, or a machine boot in emulation.
	startTime = 5 * time.Minute
	// redialEvery spaces the attempts on a worker while others do its work.
	redialEvery = time.Second
	remoteGrace = 2 * time.Second
)

// String leaves out the key.
func (w Workers) String() string { return "workers at " + strings.Join(w.Addresses, ", ") }

func (Workers) traits() (weight int, meets Need) { return 1, OwnProcess }

func (w Workers) open(ctx context.Context, config Config) (_ Isolation, _ backend, err error) {
	if len(w.Addresses) == 0 {
		return nil, nil, errors.New("no worker's address is given")
	}
	f := &fleet{limits: config.Limits}
	if f.tls, err = pairing.Application(w.Key); err != nil {
		return nil, nil, err
	}
	if f.settings, err = settingsOf(config); err != nil {
		return nil, nil, err
	}
	for _, address := range w.Addresses {
		f.members = append(f.members, &member{address: address})
	}
	f.ctx, f.cancel = context.WithCancel(context.Background())
	f.changed = make(chan struct{})
	g, err := f.start(ctx, Workspace{})
	if err != nil {
		f.close()
		return nil, nil, err
	}
	g.close()
	return w, f, nil
}

// A fleet is the backend of [Workers].
type fleet struct {
	limits   Limits
	tls      *tls.Config
	settings []byte
	ctx      context.Context
	cancel   context.CancelFunc
	dials    sync.WaitGroup

	mu      sync.Mutex // guards the members' fields too
	members []*member
	changed chan struct{} // closed and replaced when a dial ends
}

type member struct {
	address  string
	remote   *remote
	sessions int
	dialing  bool
	dialed   time.Time
	failure  error // of the last dial
}

func (m *member) connected() bool { return m.remote != nil && !m.remote.mux.IsClosed() }

func (f *fleet) start(ctx context.Context, w Workspace) (guest, error) {
	began, refused := time.Now(), map[*remote]error{}
	for {
		m, r, wait, err := f.pick(began, refused)
		if err != nil {
			return nil, err
		}
		if m == nil {
			select {
			case <-wait:
				continue
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
		release := func() {
			f.mu.Lock()
			defer f.mu.Unlock()
			m.sessions--
		}
		g, err := r.start(ctx, w)
		if err == nil {
			g.release = release
			return g, nil
		}
		release()
		if errors.Is(err, errWorkspace) || ctx.Err() != nil {
			return nil, err
		}
		refused[r] = err
	}
}

// pick takes a place on the least busy worker that has not refused. Failing that
// it returns what to wait for, until every worker has been dialed since began.
func (f *fleet) pick(began time.Time, refused map[*remote]error) (_ *member, _ *remote, wait <-chan struct{}, _ error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	willing := slices.DeleteFunc(slices.Clone(f.members), func(m *member) bool { return !m.connected() || refused[m.remote] != nil })
	failure := ErrNoWorker
	for _, m := range f.members {
		due := time.Since(m.dialed) > redialEvery
		if len(willing) == 0 {
			due = m.dialed.Before(began)
		}
		if due && !m.dialing && !m.connected() {
			m.dialing = true
			f.dials.Go(func() { f.dial(m) })
		}
		if m.dialing {
			wait = f.changed
		} else if err := errors.Join(refused[m.remote], m.failure); err != nil {
			failure = fmt.Errorf("%w\n\t%w", failure, err)
		}
	}
	switch {
	case len(willing) > 0:
		m := slices.MinFunc(willing, func(a, b *member) int { return a.sessions - b.sessions })
		m.sessions++
		return m, m.remote, nil, nil
	case wait != nil:
		return nil, nil, wait, nil
	}
	return nil, nil, nil, failure
}

func (f *fleet) dial(m *member) {
	ctx, cancel := context.WithTimeout(f.ctx, startTime)
	defer cancel()
	r := &remote{name: "worker " + m.address, limits: f.limits, grace: remoteGrace}
	dialer := tls.Dialer{NetDialer: &net.Dialer{Timeout: dialTime}, Config: f.tls}
	conn, err := dialer.DialContext(ctx, "tcp", m.address)
	if err == nil {
		err = r.connect(ctx, conn, f.settings)
	}
	if err != nil {
		r, err = nil, fmt.Errorf("%s: %w", r.name, err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	m.remote, m.failure, m.dialing, m.dialed = r, err, false, time.Now()
	close(f.changed)
	f.changed = make(chan struct{})
}

func (f *fleet) close() {
	f.cancel()
	f.dials.Wait()
	for _, m := range f.members {
		if m.remote != nil {
			m.remote.mux.Close()
		}
	}
}
