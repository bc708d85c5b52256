// Package vmimage names the parts of a microVM's image, which is a folder.
package vmimage

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// The files of an image.
const (
	Kernel = "kernel"
	Initrd = "initrd"
	// FormatFile holds Format, and is written last.
	FormatFile = "format"
)

// Format changes with the files and with how they are booted.
const Format = "agentica microvm 1"

// InitArguments are given to the image's first process.
const InitArguments = "worker -init"

// Check returns an error unless dir holds an image that this release can boot.
func Check(dir string) error {
	const advice = "build one with `agentica microvm -kernel FILE -o DIR`"
	format, err := os.ReadFile(filepath.Join(dir, FormatFile))
	if dir == "" || err != nil {
		return fmt.Errorf("there is no image in %q: %s", dir, advice)
	}
	if got := strings.TrimSpace(string(format)); got != Format {
		return fmt.Errorf("the image in %s has the format %.40q, not %q: %s", dir, got, Format, advice)
	}
	return nil
}
