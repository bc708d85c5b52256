package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentica-go/agentica/agentfile"
	"github.com/agentica-go/agentica/internal/cli"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/eval"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
)

// An evaluation is the eval command, with its flags.
type evaluation struct {
	eval.Options
	flags                                *flag.FlagSet
	load                                 fileLoader
	vsFile, vsModel, vsModelURL, vsGuide string
	json, junit, html, only              string
	quiet, schema                        bool
}

func evalCommand(flags *flag.FlagSet) cli.Action {
	e := &evaluation{flags: flags, load: agentFlags(flags)}
	flags.IntVar(&e.Repeat, "repeat", 1, "run each scenario this many `times`")
	flags.IntVar(&e.Parallel, "parallel", 4, "keep this many `runs` going at once")
	flags.Float64Var(&e.Threshold, "threshold", 1, "exit with 1 if the success `rate` is lower")
	flags.StringVar(&e.only, "run", "", "run only the scenarios whose names match this `regexp`")
	cli.List(flags, &e.Live, "live", "really run the tools with this name, although they write")
	flags.BoolVar(&e.SelectionOnly, "select-only", false, "check only that the expected tools are offered")
	flags.StringVar(&e.Record, "record", "", "save replies and results to this `directory`")
	flags.StringVar(&e.Replay, "replay", "", "take replies and results from this `directory`, and call nothing")
	flags.StringVar(&e.vsFile, "vs", "", "compare with the agent in this `file`")
	flags.StringVar(&e.vsModel, "vs-model", "", "compare with the same agent on this model, as `PROVIDER:NAME`")
	flags.StringVar(&e.vsModelURL, "vs-model-url", "", "reach that model at this `URL`")
	flags.StringVar(&e.vsGuide, "vs-guide", "", "compare with the same agent under this guide `text`")
	flags.StringVar(&e.json, "json", "", "write the report as JSON to this `file`; - is stdout")
	flags.StringVar(&e.junit, "junit", "", "write the report as JUnit XML to this `file`")
	flags.StringVar(&e.html, "html", "", "write the report as one HTML page to this `file`")
	flags.BoolVar(&e.quiet, "q", false, "show no progress")
	flags.BoolVar(&e.schema, "schema", false, "print the JSON Schema of scenario files, for editors")
	return e.run
}

func (e *evaluation) run(ctx context.Context, std cli.Stdio, args []string) error {
	if e.schema {
		schema, err := eval.SuiteType.Schema.Tree()
		if err == nil {
			_, err = fmt.Fprintf(std.Out, "%s\n", bytes.TrimSpace(ir.Indent(schema.Value())))
		}
		return err
	}
	if len(args) == 0 {
		return cli.ErrUsage
	}
	if e.Threshold < 0 {
		return errors.New("-threshold is a rate from 0 to 1")
	}
	e.Threshold = cmp.Or(e.Threshold, -1) // the library's zero is its default
	suite, err := eval.Read(args[len(args)-1])
	if err == nil {
		suite, err = suite.Matching(e.only)
	}
	if err != nil {
		return err
	}
	contenders, err := e.contenders(args[:len(args)-1])
	if err != nil {
		return err
	}
	if err := e.makeRoom(args); err != nil {
		return err
	}
	var subjects []eval.Subject
	for _, c := range contenders {
		kit, err := c.file.Open(ctx, std.Err)
		if err != nil {
			return err
		}
		defer kit.Close()
		subjects = append(subjects, e.subject(c, kit))
	}
	if !e.quiet {
		e.Progress = func(t *eval.Trial, done, total int) {
			verdict := map[bool]string{true: "ok", false: "FAIL"}[t.Passed]
			fmt.Fprintf(std.Err, "[%d/%d] %-4s %q, %s, %.1fs\n", done, total, verdict, t.Scenario, t.Subject, t.Seconds)
		}
	}

	report, err := eval.Run(ctx, suite, e.Options, subjects...)
	if report == nil || err != nil && report.Results[0].Runs == 0 {
		return err
	}
	if err := errors.Join(err, e.write(report, std.Out)); err != nil {
		return err
	}
	if err = report.Check(); errors.Is(err, eval.ErrBelowThreshold) {
		fmt.Fprintln(std.Err, err)
		return cli.ErrFinding
	}
	return err
}

// A contender is an agent file under the name that it has in reports.
type contender struct {
	name string
	file *agentfile.File
}

func (e *evaluation) contenders(args []string) ([]contender, error) {
	file, err := e.load(args)
	if err != nil {
		return nil, err
	}
	first := contender{string(file.Model), file}
	if e.vsFile+e.vsModel+e.vsModelURL+e.vsGuide == "" {
		return []contender{first}, nil
	}
	// The second agent is loaded as the first was, with the -vs flags in their namesakes' place.
	if e.vsModel != "" && agentfile.ModelName(e.vsModel).Provider() != file.Model.Provider() {
		err = e.flags.Set("model-url", "") // one provider's key must not reach another's address
	}
	for name, value := range map[string]string{"model": e.vsModel, "model-url": e.vsModelURL, "guide": e.vsGuide} {
		if value != "" {
			err = errors.Join(err, e.flags.Set(name, value))
		}
	}
	if err != nil {
		return nil, err
	}
	if e.vsFile != "" {
		args = []string{e.vsFile}
	}
	other, err := e.load(args)
	if err != nil {
		return nil, err
	}
	second := contender{string(other.Model), other}
	if first.name == second.name {
		first.name, second.name = "baseline", "candidate"
	}
	return []contender{first, second}, nil
}

// subject makes one agent for all runs, as its tools keep no state in this process.
func (e *evaluation) subject(c contender, kit *agentfile.Kit) eval.Subject {
	var a *agent.Agent // eval.Run asks once before any run starts
	return eval.Subject{Name: c.name, New: func(ctx context.Context, options ...agent.Option) (_ *agent.Agent, err error) {
		if a != nil {
			return a, nil
		}
		var m model.Model
		switch {
		case e.SelectionOnly && c.file.Selector.Kind != agentfile.ByModel:
			m = modeltest.New() // never asked
		case e.Replay != "":
			m, err = eval.Recorded(e.Replay, c.name)
		default:
			m, err = kit.Model(ctx)
		}
		if err == nil {
			a, err = kit.Agent(ctx, eval.Intercept(m), options...)
		}
		return a, err
	}}
}

// makeRoom finds out that a report cannot be saved before a model is paid for it.
func (e *evaluation) makeRoom(inputs []string) error {
	taken := append(slices.Clone(inputs), e.vsFile)
	for _, path := range []string{e.json, e.junit, e.html} {
		if path == "" {
			continue
		}
		if slices.ContainsFunc(taken, func(other string) bool { return filepath.Clean(other) == filepath.Clean(path) }) {
			return fmt.Errorf("%s is named twice; each report needs a file of its own", path)
		}
		taken = append(taken, path)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return fmt.Errorf("%s is a directory; name a file for the report", path)
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
	}
	return nil
}

func (e *evaluation) write(r *eval.Report, stdout io.Writer) (err error) {
	forms := map[string]func(io.Writer) error{"-": r.WriteText}
	forms[e.json], forms[e.junit], forms[e.html] = r.WriteJSON, r.WriteJUnit, r.WriteHTML
	for path, write := range forms {
		switch path {
		case "":
		case "-":
			err = errors.Join(err, write(stdout))
		default:
			var b bytes.Buffer
			failure := write(&b)
			if failure == nil {
				failure = os.WriteFile(path, b.Bytes(), 0o644)
			}
			err = errors.Join(err, failure)
		}
	}
	return err
}
