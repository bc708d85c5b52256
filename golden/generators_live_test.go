//go:build live

package golden_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/scratch"
	"github.com/agentica-go/agentica/loader"
)

func generator(t *testing.T, command string) func(*scratch.Module) {
	if os.Getenv("AGENTICA_GENERATORS") == "" {
		t.Skip("run make live ONLY=generators")
	}
	return func(m *scratch.Module) {
		words := strings.Fields(command)
		cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
		cmd.Dir = m.Dir
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, out)
		}
	}
}

const protoc = "protoc pb/shop.proto --go_out=paths=source_relative:. --go-grpc_out=paths=source_relative:."

func TestGeneratorProtoc(t *testing.T) { runGenerated(t, "protoc", generator(t, protoc)) }

func TestGeneratorHybridAPI(t *testing.T) {
	runGenerated(t, "protoc", generator(t, protoc+" --go_opt=default_api_level=API_HYBRID"))
}

func TestGeneratorOpaqueAPI(t *testing.T) {
	run := generator(t, "protoc a.proto --go_out=paths=source_relative:. --go_opt=default_api_level=API_OPAQUE")
	m := scratch.New(t)
	m.Write("a.proto", `syntax = "proto3"; option go_package = "example.com/scratch"; message A { string b = 1; }`)
	m.Write("tools.go", "package scratch\n\n//agentica:tool\nfunc Take(a *A) {}\n")
	run(m)
	if _, diagnostics := compile(t, loader.Config{Dir: m.Dir}, "."); !strings.Contains(diagnostics.Error(), "API_HYBRID") {
		t.Errorf("got %q, want the way out", diagnostics.Error())
	}
}

func TestGeneratorSqlc(t *testing.T) { runGenerated(t, "sqlc", generator(t, "sqlc generate")) }
