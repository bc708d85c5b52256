//go:build live

// Package live gives the tests behind `make live` a database of their own, and
// processes that they can kill.
package live

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// Env returns a variable that a script in scripts/live sets, or skips the test.
func Env(t testing.TB, name string) string {
	value := os.Getenv(name)
	if value == "" {
		t.Skipf("%s is not set; use `make live`", name)
	}
	return value
}

// Postgres returns the URL of an empty schema, which lasts as long as the test.
func Postgres(t testing.TB) string {
	url, schema := Env(t, "AGENTICA_POSTGRES_URL"), "test_"+strings.ToLower(rand.Text())
	run := func(sql string) {
		ctx := context.Background()
		conn, err := pgx.Connect(ctx, url)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close(ctx)
		if _, err := conn.Exec(ctx, sql); err != nil {
			t.Fatal(err)
		}
	}
	run("CREATE SCHEMA " + schema)
	t.Cleanup(func() { run("DROP SCHEMA " + schema + " CASCADE") })
	return url + "?search_path=" + schema
}

// Self returns a command that runs the test binary again with more variables, by
// which its TestMain knows to do something else.
func Self(env ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	return cmd
}

// Start starts cmd. The function that it returns kills the process without warning
// and waits for it, as the end of the test does.
func Start(t testing.TB, cmd *exec.Cmd) (kill func()) {
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	kill = func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	t.Cleanup(kill)
	return kill
}
