//go:build unix

package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

const runs = 3

// usage is what a process, with its children, cost and printed.
type usage struct {
	cpu  time.Duration
	peak int64 // bytes
	out  string
}

// A meter runs commands until one fails, and keeps that error.
type meter struct{ err error }

func (m *meter) fail(err error) { m.err = cmp.Or(m.err, err) }

func (m *meter) run(name string, args ...string) usage {
	if m.err != nil {
		return usage{}
	}
	cmd := exec.Command(name, args...)
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		m.fail(fmt.Errorf("%s: %w\n%.2000s", cmd, err, &stderr))
		return usage{}
	}
	peak := int64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) //nolint:unconvert // its type varies by platform
	if runtime.GOOS != "darwin" {
		peak <<= 10
	}
	return usage{cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peak, string(out)}
}

func (m *meter) median(measure func() usage) usage {
	all := make([]usage, runs)
	for i := range all {
		all[i] = measure()
	}
	slices.SortFunc(all, func(a, b usage) int { return cmp.Compare(a.cpu, b.cpu) })
	return all[runs/2]
}
