package main

import (
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/agentica-go/agentica/bench/internal/report"
	"github.com/agentica-go/agentica/sandbox"
)

// pss returns the proportional set size of the whole process, in MiB.
func pss() float64 {
	rollup, err := os.ReadFile("/proc/self/smaps_rollup")
	check(err)
	_, line, _ := strings.Cut(string(rollup), "\nPss:")
	var kib float64
	_, err = fmt.Sscan(line, &kib)
	check(err)
	return kib / 1024
}

func settledPSS() float64 {
	debug.FreeOSMemory()
	return pss()
}

func memory(table *report.Table) {
	ctx := context.Background()
	box := open(sandbox.Config{})
	defer box.Close()

	median(1000, oneSession(box))
	before := settledPSS()
	median(10_000, oneSession(box))
	after := settledPSS()
	// Flat: under 1 KiB a session, where one that leaked would keep about 1,000.
	table.AtMost(report.Row{Name: "growth over 10,000 sessions", Ours: fmt.Sprintf("%.0f to %.0f MiB", before, after), Value: after - before, Unit: " MiB"}, 10)

	// These stay open, so none can use the instance of one that was closed.
	each := median(1000, func() time.Duration {
		return timed(func() {
			session, err := box.Open(ctx, sandbox.Options{})
			check(err)
			result, err := session.Run(ctx, task)
			checkAnswer(result.Stdout, err)
		})
	})
	live := pss()
	table.AtMost(report.Row{Name: "PSS with 1,000 live sessions", Ours: fmt.Sprintf("%.0f MiB", live), Value: live / 1024, Unit: " GiB"}, 1.5)
	table.Note(milliseconds("new session and task, while they all stay open", each))
}
