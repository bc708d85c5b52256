package main

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"text/template"

	"github.com/agentica-go/agentica/agentfile"
	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/ir"
)

const (
	module     = "github.com/agentica-go/agentica"
	schemaFile = "agent.schema.json"
)

//go:embed starter
var starterFiles embed.FS

// A starter fills the templates.
type starter struct {
	Name, Model, Document, URL string
	// Package is the new module's path. It requires Module at Version, or from the folder Source.
	Package, Module, Version, Source string
}

func initCommand(flags *flag.FlagSet) cli.Action {
	s := starter{Module: module}
	flags.StringVar(&s.Model, "model", "", "name this model, as `PROVIDER:NAME`; the default goes by the keys in the environment")
	flags.StringVar(&s.Document, "openapi", "", "take tools from this OpenAPI `document`, a path or a URL")
	flags.StringVar(&s.URL, "api-url", "", "send calls to this `URL`, not to the document's server")
	flags.StringVar(&s.Source, "source", "", "with -go, take Agentica from the clone in this `folder`; the default is the one this program was built from")
	inGo := flags.Bool("go", false, "also write a Go module with tools of its own")
	onlySchema := flags.Bool("schema", false, "print the JSON Schema of agent files and write nothing")

	return func(ctx context.Context, std cli.Stdio, args []string) error {
		if len(args) > 1 {
			return cli.ErrUsage
		}
		var schema bytes.Buffer
		if err := json.Indent(&schema, []byte(agentfile.FileType.Schema.JSON()+"\n"), "", "  "); err != nil {
			return err
		}
		if *onlySchema {
			_, err := schema.WriteTo(std.Out)
			return err
		}
		dir := filepath.Clean(strings.Join(args, ""))
		if err := s.describeAgent(ctx, std, dir); err != nil {
			return err
		}
		names, next := []string{defaultAgentFile}, "agentica chat"
		if *inGo {
			if err := s.describeModule(); err != nil {
				return err
			}
			names, next = append(names, "go.mod", "main.go", "tasks.go"), "go mod tidy && go generate && go run ."
		}
		files, err := s.render(names)
		if err != nil {
			return err
		}
		files[schemaFile] = schema.Bytes()
		if err := writeNew(std, dir, files); err != nil {
			return err
		}
		if dir != "." {
			next = "cd " + shellWord(dir) + " && " + next
		}
		fmt.Fprintf(std.Err, "The model is %s. Next: %s\n", s.Model, next)
		return nil
	}
}

// describeAgent settles what the agent file says, and checks that the document loads.
func (s *starter) describeAgent(ctx context.Context, std cli.Stdio, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	s.Name, s.Model = filepath.Base(dir), cmp.Or(s.Model, usualModel())
	if err := agentfile.ModelName(s.Model).Validate(); err != nil {
		return fmt.Errorf("-model %s: %w", s.Model, err)
	}
	if s.Document == "" {
		if s.URL != "" {
			return errors.New("-api-url needs -openapi")
		}
		return nil
	}
	trial := agentfile.File{OpenAPI: []agentfile.API{{Document: s.Document, URL: s.URL}}}
	kit, err := trial.Open(ctx, std.Err)
	if err != nil {
		return err
	}
	defer kit.Close()
	fmt.Fprintf(std.Err, "%s gives %s.\n", s.Document, countTools(len(kit.Dispatcher.Tools(ctx))))
	if !strings.Contains(s.Document, "://") && !filepath.IsAbs(s.Document) {
		if s.Document, err = filepath.Abs(s.Document); err != nil {
			return err
		}
		if relative, err := filepath.Rel(dir, s.Document); err == nil {
			s.Document = filepath.ToSlash(relative)
		}
	}
	return nil
}

func usualModel() string {
	switch {
	case os.Getenv("OPENAI_API_KEY") != "":
	case os.Getenv("ANTHROPIC_API_KEY") != "":
		return "anthropic:claude-opus-5-5"
	case os.Getenv("GEMINI_API_KEY") != "":
		return "gemini:gemini-3-pro"
	}
	return "openai:gpt-5"
}

// describeModule finds the Agentica that the new module requires.
func (s *starter) describeModule() (err error) {
	s.Package = "example.com/" + cmp.Or(strings.Join(regexp.MustCompile(`[a-z0-9]+`).FindAllString(strings.ToLower(s.Name), -1), "-"), "agent")
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" && s.Source == "" {
		s.Version = info.Main.Version
		return nil
	}
	_, self, _, _ := runtime.Caller(0)
	s.Version = "v0.0.0"
	if s.Source, err = filepath.Abs(cmp.Or(s.Source, filepath.Join(self, "..", "..", ".."))); err != nil {
		return err
	}
	if text, _ := os.ReadFile(filepath.Join(s.Source, "go.mod")); !bytes.Contains(text, []byte("module "+module)) {
		return fmt.Errorf("%s is not a clone of Agentica; name one with -source", s.Source)
	}
	return nil
}

func (s *starter) render(names []string) (map[string][]byte, error) {
	quote := func(text string) string { return ir.JSON(text) }
	templates, err := template.New("").Funcs(template.FuncMap{"quote": quote}).ParseFS(starterFiles, "starter/*")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for _, name := range names {
		var text bytes.Buffer
		if err := templates.ExecuteTemplate(&text, name+".tmpl", s); err != nil {
			return nil, err
		}
		files[name] = text.Bytes()
	}
	return files, nil
}

// writeNew writes all the files, or none if one is there already.
func writeNew(std cli.Stdio, dir string, files map[string][]byte) error {
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return fmt.Errorf("%s exists, so nothing was written; name another folder", filepath.Join(dir, name))
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), files[name], 0o666); err != nil {
			return err
		}
		fmt.Fprintln(std.Out, filepath.Join(dir, name))
	}
	return nil
}

func shellWord(text string) string {
	if regexp.MustCompile(`^[\w./-]+$`).MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
