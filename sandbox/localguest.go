package sandbox

import (
	"time"

	"github.com/agentica-go/agentica/sandbox/internal/vm"
	"github.com/agentica-go/agentica/sandbox/internal/wire"
)

// A localGuest is a guest of the [inProcess] backend.
type localGuest struct {
	files
	pool    *pool
	machine *vm.Machine
}

func (g *localGuest) exchange(request wire.Frame, handle wire.Handler) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.machine.Exchange(request, func(f wire.Frame) (wire.Frame, error) {
		g.mu.Unlock()
		defer g.mu.Lock()
		return handle(f)
	})
}

func (g *localGuest) interrupt()           { g.machine.Interrupt() }
func (g *localGuest) grace() time.Duration { return grace }
func (g *localGuest) kill()                { g.machine.Kill() }

func (g *localGuest) close() {
	g.closeFiles()
	g.pool.release(g.machine)
}
