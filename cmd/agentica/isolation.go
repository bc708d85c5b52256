package main

import (
	"flag"
	"fmt"
	"os"
	"strings"

	"github.com/agentica-go/agentica/sandbox"
)

// isolationFlag defines -isolation, and returns where its value goes.
func isolationFlag(flags *flag.FlagSet) *sandbox.Isolation {
	isolation := new(sandbox.Isolation)
	flags.Func("isolation", "the `tier` that scripts run in: "+tierForms, func(text string) (err error) {
		*isolation, err = parseIsolation(text)
		return err
	})
	return isolation
}

const tierForms = "wasm, worker=ADDRESS,..., bubblewrap[=PYTHON], docker=IMAGE, podman=IMAGE, microvm=DIR, microvm-emulated=DIR or auto[=process,native]"

func parseIsolation(text string) (sandbox.Isolation, error) {
	name, value, _ := strings.Cut(text, "=")
	list := strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == ' ' })
	switch name {
	case "wasm":
		return sandbox.InProcess{}, nil
	case "worker":
		return sandbox.Workers{Addresses: list, Key: os.Getenv(workerKeyVariable)}, nil
	case "bubblewrap":
		return sandbox.Bubblewrap{Python: value}, nil
	case "docker", "podman":
		return sandbox.Container{Engine: name, Image: value}, nil
	case "microvm", "microvm-emulated":
		return sandbox.MicroVM{Image: value, Emulate: name != "microvm"}, nil
	case "auto":
		var auto sandbox.Auto
		for _, word := range list {
			need, ok := map[string]sandbox.Need{"process": sandbox.OwnProcess, "native": sandbox.NativePython}[word]
			if !ok {
				return nil, fmt.Errorf("auto can need process and native, not %q", word)
			}
			auto.Need |= need
		}
		return auto, nil
	}
	return nil, fmt.Errorf("use %s", tierForms)
}
