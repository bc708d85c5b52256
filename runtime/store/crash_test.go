//go:build live && unix

package store_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/agentica-go/agentica/internal/live"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/store"
	"github.com/agentica-go/agentica/runtime/store/postgres"
)

const (
	batchSize = 3
	writers   = 4
)

func TestMain(m *testing.M) {
	if place := os.Getenv("AGENTICA_WRITE_TO"); place != "" {
		writeUntilKilled(openStore(place), os.Getenv("AGENTICA_WRITE_AS"))
	}
	m.Run()
}

func openStore(place string) agent.Store {
	if strings.HasPrefix(place, "postgres://") {
		return must(postgres.Open(context.Background(), place))
	}
	return must(store.NewFiles(place))
}

// textAt is the text of the entry at a position. Most span many pages, so that a
// kill can tear them.
func textAt(position int) string {
	return strings.Repeat(strconv.Itoa(position)+" ", 1+position%5*4000)
}

// writeUntilKilled appends batches to several conversations, each with an artifact,
// and prints each length that the store acknowledges.
func writeUntilKilled(s agent.Store, owner string) {
	ctx := context.Background()
	for w := range writers {
		go func() {
			key := agent.Key{Owner: owner, ID: strconv.Itoa(w)}
			for at := 0; ; at += batchSize {
				var batch []loop.Entry
				for i := range batchSize {
					batch = append(batch, entry(textAt(at+i))...)
				}
				if s.Append(ctx, key, at, batch) != nil {
					os.Exit(0) // the server has gone
				}
				fmt.Println(w, at+batchSize)
				if s.PutArtifact(ctx, key, strconv.Itoa(at), []byte(textAt(at))) != nil {
					os.Exit(0)
				}
			}
		}()
	}
	select {}
}

// crashRounds has a process write to a store, interrupts it at a random moment, and
// compares what is left with what had been acknowledged.
func crashRounds(t *testing.T, place string, rounds int, crash func(writer *os.Process)) {
	random, total := rand.New(rand.NewPCG(1, 2)), 0
	for round := range rounds {
		owner := strconv.Itoa(round)
		cmd := live.Self("AGENTICA_WRITE_TO="+place, "AGENTICA_WRITE_AS="+owner)
		lines := bufio.NewScanner(must(cmd.StdoutPipe()))
		reap := live.Start(t, cmd)
		var acknowledged [writers]int
		left := 5 + random.IntN(40)
		for lines.Scan() {
			var w, length int
			must(fmt.Sscan(lines.Text(), &w, &length))
			acknowledged[w] = length
			if left--; left == 0 {
				time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
				crash(cmd.Process)
			}
		}
		if reap(); left > 0 {
			t.Fatal("the writer stopped before the crash")
		}
		s := openStore(place)
		for w, length := range acknowledged {
			checkSurvivors(t, s, agent.Key{Owner: owner, ID: strconv.Itoa(w)}, length)
			total += length
		}
		if db, ok := s.(*postgres.Store); ok {
			db.Close()
		}
	}
	t.Logf("%d crashes, %d acknowledged entries, none lost", rounds, total)
}

func checkSurvivors(t *testing.T, s agent.Store, key agent.Key, acknowledged int) {
	entries, err := s.Load(t.Context(), key, 0)
	if err != nil && !errors.Is(err, agent.ErrNotFound) || len(entries) < acknowledged || len(entries)%batchSize != 0 {
		t.Fatalf("%v: %d entries were acknowledged, and there are %d: %v", key, acknowledged, len(entries), err)
	}
	for i, e := range entries {
		if e.Fact.(*loop.Turn).Input[0].Text != textAt(i) {
			t.Fatalf("%v: entry %d has changed", key, i)
		}
	}
	for at := 0; at < len(entries); at += batchSize {
		data, err := s.Artifact(t.Context(), key, strconv.Itoa(at))
		inFlight := at+batchSize == len(entries) && errors.Is(err, agent.ErrNotFound)
		if !inFlight && string(data) != textAt(at) {
			t.Fatalf("%v: artifact %d has %d bytes: %v", key, at, len(data), err)
		}
	}
	// The server may yet commit what the writer had sent.
	if err := s.Append(t.Context(), key, len(entries), entry("next")); errors.Is(err, agent.ErrConflict) {
		checkSurvivors(t, s, key, len(entries)+batchSize)
	} else if err != nil {
		t.Fatalf("%v cannot go on: %v", key, err)
	}
}

func killWriter(writer *os.Process) { _ = writer.Kill() }

func TestKilledWriterOfFiles(t *testing.T) { crashRounds(t, t.TempDir(), 30, killWriter) }

func TestKilledWriterOfPostgres(t *testing.T) { crashRounds(t, live.Postgres(t), 30, killWriter) }

// When one of its backends is killed, PostgreSQL aborts all the others, discards its
// shared memory and recovers from its write-ahead log.
func TestKilledPostgres(t *testing.T) {
	url, server := live.Postgres(t), live.Env(t, "AGENTICA_POSTGRES_PID")
	backend := func() int {
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
			conn, err := pgx.Connect(t.Context(), url)
			if err != nil && time.Now().Before(deadline) {
				continue
			}
			pid := int(must(conn, err).PgConn().PID())
			t.Cleanup(func() { _ = conn.Close(context.Background()) })
			if parent := must(exec.Command("ps", "-o", "ppid=", "-p", strconv.Itoa(pid)).Output()); strings.TrimSpace(string(parent)) != server {
				t.Fatalf("process %d does not belong to the server that the script started", pid)
			}
			return pid
		}
	}
	victim := backend()
	crashRounds(t, url, 5, func(writer *os.Process) {
		if err := syscall.Kill(victim, syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		must(writer.Wait()) // it ends at its first error
		victim = backend()
	})
}
