package sandbox

import (
	"sync"

	"github.com/agentica-go/agentica/sandbox/internal/vfs"
	"github.com/agentica-go/agentica/sandbox/internal/vm"
	"github.com/agentica-go/agentica/sandbox/internal/wire"
)

// A pool hands out machines with random numbers of their own. With a size, it
// prepares them and cleans up after them in the background.
type pool struct {
	template *vm.Template
	size     int

	mu         sync.Mutex
	ready      []*vm.Machine // the last is the likeliest to be in the processor's caches
	filling    bool
	closed     bool
	background sync.WaitGroup
}

func newPool(template *vm.Template, size int) *pool {
	p := &pool{template: template, size: size}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.startFilling()
	return p
}

func (p *pool) take() (*vm.Machine, error) {
	var m *vm.Machine
	p.mu.Lock()
	if last := len(p.ready) - 1; last >= 0 {
		m, p.ready = p.ready[last], p.ready[:last]
	}
	// Filling would compete with the session that is starting, so it waits for a release if it can.
	if len(p.ready) <= p.size/2 {
		p.startFilling()
	}
	p.mu.Unlock()
	if m != nil {
		return m, nil
	}
	return p.prepare(false)
}

func (p *pool) release(m *vm.Machine) {
	if p.size == 0 {
		p.template.Release(m)
	} else {
		p.background.Go(func() {
			p.template.Release(m)
			p.mu.Lock()
			defer p.mu.Unlock()
			p.startFilling()
		})
	}
}

// prepare starts a machine. With time to spare, it also has a new one bring in
// the pages that a script will need.
func (p *pool) prepare(spareTime bool) (*vm.Machine, error) {
	m, reused, err := p.template.Start()
	if err != nil {
		return nil, err
	}
	request := wire.Frame{Kind: wire.Seed}
	if spareTime && !reused {
		request.Kind = wire.Rehearse
	}
	m.Attach(vfs.NewTree(nil), 1<<10)
	if err := m.Exchange(request, ignoreFrames); err != nil {
		p.template.Release(m)
		return nil, err
	}
	return m, nil
}

// startFilling is called with the lock held.
func (p *pool) startFilling() {
	if !p.filling && !p.closed && len(p.ready) < p.size {
		p.filling = true
		p.background.Go(p.addOne)
	}
}

func (p *pool) addOne() {
	m, err := p.prepare(true)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.filling = false
	if err == nil { // Otherwise take will meet the same error, and report it.
		p.ready = append(p.ready, m)
		p.startFilling()
	}
}

// close frees the template too. Every machine that was taken has been released.
func (p *pool) close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.background.Wait()
	for _, m := range p.ready {
		p.template.Release(m)
	}
	p.template.Close()
}
