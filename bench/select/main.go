// Command select measures tool selection: recall on four public sets, the speed of
// the lexical index, and what a turn costs with GitHub's API.
//
// The hybrid needs an embedding model. Unless AGENTICA_EMBEDDINGS_URL names a
// server, the command runs itself again under scripts/with-embeddings.sh.
package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/agentica-go/agentica/runtime/selector"
)

func main() {
	log.SetFlags(0)
	if err := run(context.Background()); err != nil {
		log.Fatal("select: ", err)
	}
}

func run(ctx context.Context) error {
	embeddings := os.Getenv("AGENTICA_EMBEDDINGS_URL")
	if embeddings == "" {
		cmd := exec.CommandContext(ctx, "../scripts/with-embeddings.sh", os.Args...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		return cmd.Run()
	}
	// The percentages are those of a tuned BM25F on each whole set.
	sets := []*set{
		{name: "Seal-Tools", folder: "seal-tools", baseline: 93.5},
		{name: "BFCL", folder: "bfcl", baseline: 89.9},
		{name: "ToolE", folder: "toole", baseline: 69.9},
		{name: "RestBench", folder: "restbench", baseline: 71.9},
	}
	for _, s := range sets {
		if err := s.load(); err != nil {
			return fmt.Errorf("%w (AGENTICA_CORPUS names the folder that holds corpus/selection)", err)
		}
	}
	return errors.Join(speed(ctx, sets[0]), lexicalRecall(ctx, sets), github(ctx), hybridRecall(ctx, sets, embeddings))
}

// A set is a catalogue with labelled queries.
type set struct {
	name, folder string
	baseline     float64
	tools        []selector.Tool
	queries      []labelled
}

type labelled struct {
	Query    string
	Expected []string
}

func (s *set) load() error {
	dir := filepath.Join(cmp.Or(os.Getenv("AGENTICA_CORPUS"), "../../shared"), "corpus", "selection", s.folder)
	data, err := os.ReadFile(filepath.Join(dir, "tools.json"))
	if err != nil {
		return err
	}
	var tools []struct {
		Name, Description string
		InputSchema       json.RawMessage
	}
	if err := json.Unmarshal(data, &tools); err != nil {
		return err
	}
	for _, t := range tools {
		s.tools = append(s.tools, selector.Tool{Name: t.Name, Description: t.Description, Schema: string(t.InputSchema)})
	}
	s.queries, err = readLines[labelled](filepath.Join(dir, "queries.jsonl"))
	return err
}

func readLines[T any](path string) ([]T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var values []T
	for line := range bytes.Lines(data) {
		var v T
		if err := json.Unmarshal(line, &v); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, len(values)+1, err)
		}
		values = append(values, v)
	}
	return values, nil
}
