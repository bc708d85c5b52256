//go:build unix

package sandbox

import (
	"os/exec"
	"syscall"
)

// detach keeps the terminal's signals from a program: Ctrl-C is the application's to handle.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
