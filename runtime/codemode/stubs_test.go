package codemode_test

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/agentica-go/agentica/examples/scripts/company"
	"github.com/agentica-go/agentica/internal/corpus"
	"github.com/agentica-go/agentica/openapi"
	"github.com/agentica-go/agentica/runtime/codemode"
	"github.com/agentica-go/agentica/runtime/httptool"
	"github.com/agentica-go/agentica/runtime/tool"
)

func ExampleStubs() {
	fmt.Print(codemode.Stubs(nil, company.OrderObject(nil).Class))
	// Output:
	// import builtins
	// from collections.abc import Iterator
	// from typing import Any, Literal, NotRequired, TypedDict
	// class Order:  # An Order is for one item.
	//     def __init__(self, item: str, price: float) -> None:
	//         """NewOrder returns an order that has yet to be placed."""
	//     item: str
	//     price: float  # Price is in dollars.
	//     def canceled(self) -> bool:
	//         """Canceled reports whether the order was cancelled."""
	//     def cancel(self) -> float:
	//         """Cancel cancels the order, and returns the refund."""
}

func TestCorpusStubsPassMypy(t *testing.T) {
	documents := corpus.Documents(t)
	mypy, _ := exec.LookPath("mypy")
	pinned, _ := exec.LookPath(must(filepath.Abs("../../bin/python/bin/mypy")))
	if mypy = cmp.Or(pinned, mypy); mypy == "" {
		t.Skip("mypy is not installed; make lint installs it")
	}
	stubs := map[string]string{"objects": codemode.Stubs(tool.Set{echo("class", tool.Writes), echo("2-go", tool.Writes)}, company.DBObject(nil).Class)}
	for i, d := range documents {
		p, _, err := openapi.Load(t.Context(), d.Path, openapi.Options{})
		if err != nil {
			t.Fatal(err)
		}
		stubs[fmt.Sprint("document", i)] = codemode.Stubs(must(httptool.Tools(p, httptool.Config{BaseURL: "http://127.0.0.1:1"})))
	}
	dir := t.TempDir()
	for name, text := range stubs {
		if err := os.WriteFile(filepath.Join(dir, name+".pyi"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	check := exec.CommandContext(t.Context(), mypy, "--strict", "--pretty", "--python-version=3.14", "--cache-dir="+os.DevNull, ".")
	check.Dir = dir
	out, err := check.CombinedOutput()
	if t.Logf("%.6000s", out); err != nil {
		t.Error(err)
	}
}
