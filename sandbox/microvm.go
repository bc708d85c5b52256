package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/agentica-go/agentica/sandbox/internal/vmimage"
)

// MicroVM stacks the layers. Each session is a WebAssembly instance, each group
// of sessions has a QEMU microVM with no network device or disk, and the
// application is reached only through host functions. See [WithGroup].
type MicroVM struct {
	// Image is the folder that `agentica microvm` built.
	Image string
	// Sessions is the number that share a machine. A group with more gets further
	// machines. The default is 8.
	Sessions int
	// Memory is a machine's bytes, which the host gives as they are touched. The
	// default is 512 MiB, and for each session its limits on memory and files.
	Memory int
	// CPUs is a machine's processors. The default is 1.
	CPUs int
	// Idle is how long a machine without sessions waits for its group's next one.
	// The default is five minutes.
	Idle time.Duration
	// Emulate does without KVM, which is otherwise required. Emulation is many
	// times slower, and QEMU does not count it as a security boundary.
	Emulate bool
	// QEMU is the command. The default is qemu-system-x86_64.
	QEMU string
}

type groupKey struct{}

// WithGroup returns a context whose sessions belong to a group, such as a
// customer. Under [MicroVM] a machine only ever serves one group. Sessions opened
// without one are a group too. The other tiers take no notice.
func WithGroup(ctx context.Context, group string) context.Context {
	return context.WithValue(ctx, groupKey{}, group)
}

func (MicroVM) String() string { return "microVM" }

func (MicroVM) traits() (weight int, meets Need) { return 4, OwnProcess | OwnKernel }

func (v MicroVM) open(ctx context.Context, config Config) (_ Isolation, _ backend, err error) {
	if min(v.Sessions, v.Memory, v.CPUs) < 0 || v.Idle < 0 {
		return nil, nil, errors.New("microVM: a setting is negative")
	}
	if err := vmimage.Check(v.Image); err != nil {
		return nil, nil, fmt.Errorf("microVM: %w", err)
	}
	v.Sessions, v.CPUs, v.Idle = cmp.Or(v.Sessions, 8), cmp.Or(v.CPUs, 1), cmp.Or(v.Idle, 5*time.Minute)
	v.Memory = cmp.Or(v.Memory, 512<<20+v.Sessions*(config.Limits.Memory+config.Limits.FileBytes))
	if !v.Emulate && !hasKVM() {
		return nil, nil, errors.New("microVM: /dev/kvm cannot be opened; set Emulate to do without, which is no security boundary")
	}
	h := &hypervisor{tier: v, limits: config.Limits}
	if h.settings, err = settingsOf(config); err != nil {
		return nil, nil, err
	}
	h.ctx, h.cancel = context.WithCancel(context.Background())
	// The first machine shows that the tier works, and waits for the first group.
	h.spare = h.boot()
	if err := h.spare.await(ctx); err != nil {
		h.close()
		return nil, nil, err
	}
	return v, h, nil
}

func hasKVM() bool {
	device, err := os.OpenFile("/dev/kvm", os.O_RDWR, 0)
	return err == nil && device.Close() == nil
}

// emulatedClock tells the kernel the rate of its time-stamp counter, which in
// emulation is the host's. On a busy host it fails to measure that, and hangs.
func emulatedClock() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	_, line, _ := strings.Cut(string(info), "\nbogomips\t:") // On x86, twice the rate in MHz.
	var bogomips float64
	if _, err := fmt.Sscan(line, &bogomips); err != nil {
		return ""
	}
	return fmt.Sprintf(" tsc=reliable tsc_early_khz=%.0f", bogomips*500)
}

func (v MicroVM) command() []string {
	accelerator, kernel := "kvm", "console=ttyS0 quiet loglevel=1 panic=-1 reboot=t rootfstype=ramfs no_timer_check"
	if v.Emulate {
		accelerator, kernel = "tcg", kernel+emulatedClock()
	}
	return []string{
		cmp.Or(v.QEMU, "qemu-system-x86_64"), "-machine", "microvm,acpi=on,rtc=on", "-accel", accelerator, "-cpu", "max",
		"-m", strconv.Itoa(v.Memory>>20) + "M", "-smp", strconv.Itoa(v.CPUs),
		"-nodefaults", "-no-user-config", "-nic", "none", "-display", "none", "-no-reboot",
		"-sandbox", "on,obsolete=deny,elevateprivileges=deny,spawn=deny",
		"-kernel", filepath.Join(v.Image, vmimage.Kernel), "-initrd", filepath.Join(v.Image, vmimage.Initrd),
		"-append", kernel + " -- " + vmimage.InitArguments,
		"-serial", "file:/dev/stderr",
		"-chardev", "stdio,id=host,signal=off", "-device", "virtio-serial-device,max_ports=2", "-device", "virtserialport,chardev=host",
	}
}

// A hypervisor is the backend of [MicroVM].
type hypervisor struct {
	tier     MicroVM
	limits   Limits
	settings []byte
	ctx      context.Context
	cancel   context.CancelFunc
	running  sync.WaitGroup

	mu       sync.Mutex // guards the machines' groups, sessions and timers too
	machines []*machine
	spare    *machine // has served no group yet
}

type machine struct {
	ctx     context.Context // done once it is shut down or has failed
	stop    context.CancelCauseFunc
	booted  chan struct{}
	remote  remote
	group   string
	guests  int
	retirer *time.Timer
}

func (m *machine) await(ctx context.Context) error {
	select {
	case <-m.booted:
		return nil
	case <-m.ctx.Done():
		return fmt.Errorf("microVM: %w", context.Cause(m.ctx))
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (h *hypervisor) boot() *machine {
	m := &machine{booted: make(chan struct{}), remote: remote{name: "the microVM", limits: h.limits, grace: remoteGrace}}
	if h.tier.Emulate {
		m.remote.grace *= 5
	}
	m.ctx, m.stop = context.WithCancelCause(h.ctx)
	h.running.Go(func() { m.stop(h.run(m)) })
	return m
}

// run runs a machine for as long as it lasts.
func (h *hypervisor) run(m *machine) error {
	qemu, err := startProcess(h.tier.command(), time.Millisecond) // It has nothing to save.
	if err != nil {
		return err
	}
	defer qemu.Close()
	context.AfterFunc(m.ctx, qemu.hangUp)
	late := time.AfterFunc(startTime, func() {
		m.stop(qemu.explain(fmt.Errorf("it did not boot within %v", startTime)))
	})
	defer late.Stop()
	// The worker sends a byte once it listens.
	if _, err := io.ReadFull(qemu, make([]byte, 1)); err != nil {
		return qemu.explain(err)
	}
	if err := m.remote.connect(m.ctx, qemu, h.settings); err != nil {
		return err
	}
	late.Stop()
	close(m.booted)
	<-m.remote.mux.CloseChan()
	return qemu.explain(io.EOF)
}

func (h *hypervisor) start(ctx context.Context, w Workspace) (guest, error) {
	group, _ := ctx.Value(groupKey{}).(string)
	m := h.place(group)
	err := m.await(ctx)
	if err == nil {
		var g *remoteGuest
		if g, err = m.remote.start(ctx, w); err == nil {
			g.release = func() { h.leave(m) }
			return g, nil
		}
	}
	h.leave(m)
	return nil, err
}

// place takes a place in one of the group's machines, which may still be booting.
func (h *hypervisor) place(group string) *machine {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.machines = slices.DeleteFunc(h.machines, (*machine).gone)
	i := slices.IndexFunc(h.machines, func(m *machine) bool { return m.group == group && m.guests < h.tier.Sessions })
	if i < 0 {
		m := h.spare
		if h.spare = nil; m == nil || m.gone() {
			m = h.boot()
		}
		m.group, i, h.machines = group, len(h.machines), append(h.machines, m)
	}
	m := h.machines[i]
	if m.guests++; m.retirer != nil {
		m.retirer.Stop()
	}
	return m
}

func (m *machine) gone() bool {
	select {
	case <-m.booted:
		return m.ctx.Err() != nil || m.remote.mux.IsClosed()
	default:
		return m.ctx.Err() != nil
	}
}

func (h *hypervisor) leave(m *machine) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if m.guests--; m.guests > 0 {
		return
	}
	m.retirer = time.AfterFunc(h.tier.Idle, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if m.guests == 0 {
			m.stop(ErrClosed)
		}
	})
}

func (h *hypervisor) close() {
	h.cancel()
	h.running.Wait()
}
