package microvm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/agentica-go/agentica/sandbox"
)

// Init is the first process of a microVM: a worker on the machine's one port. It
// returns when the application has gone, and the machine ends when it exits.
func Init(ctx context.Context) error {
	if _, err := os.Stat("/" + interpreterDir); os.Getpid() != 1 || err != nil {
		return errors.New("this is only for the first process of a microVM")
	}
	if err := errors.Join(os.MkdirAll("/dev", 0o755), unix.Mount("dev", "/dev", "devtmpfs", unix.MS_NOSUID|unix.MS_NOEXEC, "")); err != nil {
		return fmt.Errorf("mount /dev: %w", err)
	}
	if err := loadModules(); err != nil {
		return err
	}
	port, err := openPort()
	if err != nil {
		return err
	}
	// This waits until the host is connected. Before that, a read would find the port's end.
	if _, err := port.Write([]byte{0}); err != nil {
		return err
	}
	// The application decides how many sessions a machine has.
	worker := sandbox.Worker{Sessions: 1 << 20, Interpreter: os.DirFS("/" + interpreterDir), CacheDir: "/" + cacheDir}
	return worker.ServeConn(ctx, port)
}

// loadModules goes round until all are loaded: which needs which differs between kernels.
func loadModules() (err error) {
	modules, _ := filepath.Glob("/" + modulesDir + "/*")
	for range len(modules) {
		err = nil
		modules = slices.DeleteFunc(modules, func(module string) bool {
			failure := load(module)
			if failure != nil {
				err = errors.Join(err, fmt.Errorf("load %s: %w", module, failure))
			}
			return failure == nil
		})
	}
	return err
}

func load(module string) error {
	file, err := os.Open(module)
	if err != nil {
		return err
	}
	defer file.Close()
	flags := 0
	if filepath.Ext(module) != ".ko" {
		flags = unix.MODULE_INIT_COMPRESSED_FILE
	}
	return unix.FinitModule(int(file.Fd()), "", flags)
}

// openPort waits for the port, which the host announces after the driver has
// loaded. Its file appears a moment before it can be opened.
func openPort() (port *os.File, err error) {
	for range 2000 {
		if port, err = os.OpenFile("/dev/vport0p1", os.O_RDWR, 0); err == nil {
			return port, nil
		}
		time.Sleep(5 * time.Millisecond)
	}
	return nil, fmt.Errorf("%w: the kernel needs ACPI, virtio_mmio and virtio_console", err)
}
