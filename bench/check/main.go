// Check measures generating and checking a module of 50 packages and 500
// tools, beside loading the same packages with go/packages. Each figure is the
// median over fresh processes, with a warm build cache.
package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/tools/go/packages"

	"github.com/agentica-go/agentica/bench/internal/report"
)

const runs = 9

// peers are the loads to compare with. The first is what any generator needs,
// since doc comments are in the syntax; the second reads only export data.
var peers = map[string]packages.LoadMode{
	"syntax": packages.NeedName | packages.NeedTypes | packages.NeedSyntax,
	"types":  packages.NeedName | packages.NeedTypes,
}

func main() {
	var err error
	if len(os.Args) == 2 { // a peer, in a process of its own
		err = load(peers[os.Args[1]])
	} else {
		err = run()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "check:", err)
		os.Exit(1)
	}
}

func load(mode packages.LoadMode) error {
	pkgs, err := packages.Load(&packages.Config{Mode: mode}, "./...")
	if err == nil && (packages.PrintErrors(pkgs) > 0 || len(pkgs) < packageCount) {
		err = fmt.Errorf("loaded %d packages, or found errors in them", len(pkgs))
	}
	return err
}

// A job is a command line with the times of its runs.
type job struct {
	args      []string
	wall, cpu []time.Duration
}

func (j *job) run(dir string) error {
	cmd := exec.Command(j.args[0], j.args[1:]...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off")
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%.2000s", cmd, err, out)
	}
	j.wall, j.cpu = append(j.wall, time.Since(start)), append(j.cpu, cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
	return nil
}

func run() error {
	dir, err := os.MkdirTemp("", "agentica-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	self, err := os.Executable()
	if err = cmp.Or(err, writeModule(dir)); err != nil {
		return err
	}
	command := func(args ...string) *job { return &job{args: args} }
	gen := filepath.Join(dir, "agentica-gen")
	for _, prepare := range []*job{
		command("go", "build", "-o", gen, agentica+"/cmd/agentica-gen"), command(gen, "./..."), command("go", "build", "./..."),
	} {
		if err := prepare.run(dir); err != nil {
			return err
		}
	}
	syntax, types := command(self, "syntax"), command(self, "types")
	generate, check := command(gen, "./..."), command(gen, "check", "./...")
	generateOne, checkOne := command(gen, "./service0"), command(gen, "check", "./service0")
	// The jobs take turns, so that a busy moment costs each the same.
	for range runs {
		for _, j := range []*job{syntax, types, generate, check, generateOne, checkOne} {
			if err := j.run(dir); err != nil {
				return err
			}
		}
	}

	t := report.New(fmt.Sprintf("Check: %d packages and %d tools, against packages.Load", packageCount, packageCount*toolsEach))
	for _, c := range []struct {
		name     string
		all, one *job
	}{{"generate", generate, generateOne}, {"check", check, checkOne}} {
		t.AtMost(ratio(c.name+", against types and syntax", c.all.wall, syntax.wall), 1.5)
		t.Note(ratio(c.name+", the same in CPU time", c.all.cpu, syntax.cpu))
		t.Note(ratio(c.name+", against export data alone", c.all.wall, types.wall))
		t.AtMost(report.Row{Name: c.name + " one package", Value: median(c.one.wall), Unit: " s"}, 0.5)
		t.Note(report.Row{Name: c.name + " one package, CPU time", Value: median(c.one.cpu), Unit: " s"})
	}
	return t.Close()
}

func median(times []time.Duration) float64 {
	return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
}

func ratio(name string, ours, peer []time.Duration) report.Row {
	a, b := median(ours), median(peer)
	return report.Row{Name: name, Ours: fmt.Sprintf("%.2f s", a), Peer: fmt.Sprintf("%.2f s", b), Value: a / b, Unit: "x"}
}
