// Sandbox measures sessions, host calls, memory and start-up. It needs python3,
// and Linux for the figures on memory.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/agentica-go/agentica/bench/internal/report"
	"github.com/agentica-go/agentica/sandbox"
)

const (
	task = `import json
x = [1.5, 2.5, 3.0, 4.25, 9.75]
print(json.dumps({"sum": sum(x), "mean": sum(x) / len(x), "range": max(x) - min(x)}))`
	answer = `{"sum": 21.0, "mean": 4.2, "range": 8.25}` + "\n"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) > 1 { // A new process, started by firstScript.
		result, err := open(sandbox.Config{}).Run(context.Background(), task)
		check(err)
		fmt.Print(result.Stdout)
		return
	}
	table := report.New("Sandbox")
	python := nativePython()
	sessions(table, python)
	warmPool(table)
	hostCalls(table)
	computation(table, python)
	memory(table)
	firstScript(table)
	check(table.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func checkAnswer(output string, err error) {
	if check(err); output != answer {
		log.Fatalf("the task printed %q", output)
	}
}

func open(config sandbox.Config) *sandbox.Sandbox {
	box, err := sandbox.New(context.Background(), config)
	check(err)
	return box
}

// nativePython finds the interpreter itself: python3 may be a slow shim.
func nativePython() string {
	out, err := exec.Command("python3", "-c", "import sys; print(sys.executable)").Output()
	check(err)
	return strings.TrimSpace(string(out))
}

func command(name string, args ...string) (string, error) {
	out, err := exec.Command(name, args...).Output()
	return string(out), err
}

func timed(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

// median returns the median of n measurements.
func median(n int, measure func() time.Duration) time.Duration {
	times := make([]time.Duration, n)
	for i := range times {
		times[i] = measure()
	}
	slices.Sort(times)
	return times[n/2]
}

func show(d time.Duration) string {
	if d < 100*time.Microsecond {
		return fmt.Sprintf("%.1f us", d.Seconds()*1e6)
	}
	return fmt.Sprintf("%.2f ms", d.Seconds()*1e3)
}

func milliseconds(name string, d time.Duration) report.Row {
	return report.Row{Name: name, Ours: show(d), Value: d.Seconds() * 1e3, Unit: " ms"}
}

func ratio(name string, ours, peer time.Duration) report.Row {
	return report.Row{Name: name, Ours: show(ours), Peer: show(peer), Value: ours.Seconds() / peer.Seconds(), Unit: "x"}
}

// oneSession opens a session, runs the task and closes it.
func oneSession(box *sandbox.Sandbox) func() time.Duration {
	return func() time.Duration {
		return timed(func() {
			result, err := box.Run(context.Background(), task)
			checkAnswer(result.Stdout, err)
		})
	}
}

func sessions(table *report.Table, python string) {
	native := median(41, func() time.Duration { return timed(func() { checkAnswer(command(python, "-I", "-c", task)) }) })
	box, portable := open(sandbox.Config{}), open(sandbox.Config{Portable: true})
	defer box.Close()
	defer portable.Close()
	table.AtMost(ratio("new session, task, close; python3 -I -c", median(501, oneSession(box)), native), 0.1)
	table.Note(ratio("the same, portable path", median(101, oneSession(portable)), native))
}

func warmPool(table *report.Table) {
	box := open(sandbox.Config{Warm: 8})
	defer box.Close()
	table.AtMost(milliseconds("the same, from a warm pool", median(301, func() time.Duration {
		time.Sleep(3 * time.Millisecond) // The pool refills.
		return oneSession(box)()
	})), 0.5)

	const n = 2000
	elapsed := timed(func() { median(n, oneSession(box)) })
	table.Note(report.Row{Name: "sustained from the pool, refill included", Ours: show(elapsed / n), Value: n / elapsed.Seconds(), Unit: "/s"})
}

func hostCalls(table *report.Table) {
	const calls = 5000
	box := open(sandbox.Config{})
	defer box.Close()
	type forecast struct {
		City  string `json:"city"`
		Days  int    `json:"days"`
		Units string `json:"units"`
	}
	weather := func(_ context.Context, call *sandbox.Call) (any, error) {
		var f forecast
		err := call.Bind(sandbox.Required("city", &f.City), sandbox.Required("days", &f.Days), sandbox.Optional("units", &f.Units))
		return f, err
	}
	session, err := box.Open(context.Background(), sandbox.Options{
		Funcs:      map[string]sandbox.Func{"weather": weather},
		AsyncFuncs: map[string]sandbox.Func{"weather_async": weather},
	})
	check(err)
	perCall := func(name, code string) report.Row {
		d := median(15, func() time.Duration {
			return timed(func() {
				_, err := session.Run(context.Background(), fmt.Sprintf(code, calls)+"\nassert r == {'city': 'London', 'days': 3, 'units': 'metric'}")
				check(err)
			}) / calls
		})
		return report.Row{Name: name, Ours: show(d), Value: d.Seconds() * 1e6, Unit: " us"}
	}
	table.AtMost(perCall("host call, three arguments decoded and returned",
		"def f():\n for _ in range(%d): r = weather(city='London', days=3, units='metric')\n return r\nr = f()"), 10)
	table.Note(perCall("the same, gathered",
		"import asyncio\n*_, r = await asyncio.gather(*[weather_async('London', 3, 'metric') for _ in range(%d)])"))
}

func computation(table *report.Table, python string) {
	const code = `import json, time
def fib(n): return n if n < 2 else fib(n - 1) + fib(n - 2)
def work():
    fib(25)
    rows = json.loads(json.dumps([{"id": i, "name": f"u{i % 97}", "v": i / 2} for i in range(20000)]))
    rows.sort(key=lambda row: (row["name"], row["v"]))
    total = 0
    for i in range(500_000): total = (total + i * 3) % 1000003
start = time.perf_counter()
work()
print(f"{time.perf_counter() - start}s", end="")`
	parse := func(out string, err error) time.Duration {
		check(err)
		d, err := time.ParseDuration(out)
		check(err)
		return d
	}
	box := open(sandbox.Config{})
	defer box.Close()
	ours := median(5, func() time.Duration {
		result, err := box.Run(context.Background(), code)
		return parse(result.Stdout, err)
	})
	table.Note(ratio("computation; python3", ours, median(5, func() time.Duration { return parse(command(python, "-I", "-c", code)) })))
}

func firstScript(table *report.Table) {
	self, err := os.Executable()
	check(err)
	table.AtMost(milliseconds("new process, first script, warm cache", median(9, func() time.Duration {
		return timed(func() { checkAnswer(command(self, "child")) })
	})), 400)
}
