package termchat_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/store"
	"github.com/agentica-go/agentica/runtime/termchat"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

func ExampleChat() {
	a, err := agent.New(modeltest.New(modeltest.Say("Hello."), modeltest.Say("Goodbye.")))
	if err != nil {
		log.Fatal(err)
	}
	chat := termchat.Chat{In: strings.NewReader("Hi\nBye\n"), Out: os.Stdout, Err: os.Stderr}
	if err := chat.Run(context.Background(), a); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Hello.
	// Goodbye.
}

const storeVariable = "TERMCHAT_TEST_STORE"

// TestMain is the program under tmux, if a store is named.
func TestMain(m *testing.M) {
	dir := os.Getenv(storeVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	files, err := store.NewFiles(dir)
	if err != nil {
		log.Fatal(err)
	}
	erase := tool.Raw(tool.Info{Name: "erase", Description: "Erases a note.", Effect: tool.Destructive}, &validate.Schema{Source: `{"type":"object"}`}, nil,
		func(_ context.Context, args json.RawMessage) (any, error) { return "erased " + string(args), nil })
	a, err := agent.New(scripted(dir), agent.WithTools(tool.Set{erase}), agent.WithStore(files))
	if err != nil {
		log.Fatal(err)
	}
	chat := termchat.Chat{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Tools: func(context.Context) tool.Set { return tool.Set{erase} }}
	fmt.Println("Run returned", chat.Run(context.Background(), a))
}

// scripted obeys the last message. It makes a "late" call once dir has a file named go.
func scripted(dir string) modeltest.Step {
	return func(ctx context.Context, req *model.Request) (*model.Response, error) {
		last := req.Messages[len(req.Messages)-1]
		step := modeltest.Say(fmt.Sprintf("heard %q as message %d", last.Text(), len(req.Messages)))
		switch verb, rest, _ := strings.Cut(last.Text(), " "); verb {
		case "":
			step = modeltest.Say("the tool said " + last.Parts[0].Result.Text)
		case "hang":
			<-ctx.Done()
			return nil, ctx.Err()
		case "hostile":
			step = modeltest.Say("\x1b[2Jstill here\u202e")
		case "late":
			for _, err := os.Stat(filepath.Join(dir, "go")); err != nil; _, err = os.Stat(filepath.Join(dir, "go")) {
				time.Sleep(10 * time.Millisecond)
			}
			fallthrough
		case "erase":
			step = modeltest.Call("erase", fmt.Sprintf(`{"note":%q}`, rest))
		}
		return step(ctx, req)
	}
}

// A pane is a terminal on a tmux server of its own.
type pane struct {
	t      *testing.T
	socket string
}

func startPane(t *testing.T, dir string) pane {
	if _, err := exec.LookPath("tmux"); err != nil {
		t.Skip("needs tmux")
	}
	sockets, err := os.MkdirTemp("", "tmux") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	p := pane{t, filepath.Join(sockets, "s")}
	p.tmux("new-session", "-d", "-x", "100", "-y", "200", "env", storeVariable+"="+dir, "sh", "-c", `"$0"; stty -a; cat`, os.Args[0])
	t.Cleanup(func() {
		p.tmux("kill-server")
		os.RemoveAll(sockets)
	})
	p.await("/help lists")
	return p
}

func (p pane) tmux(args ...string) string {
	p.t.Helper()
	out, err := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull, "-S", p.socket}, args...)...).CombinedOutput()
	if err != nil {
		p.t.Fatalf("tmux %s: %v: %s", args, err, out)
	}
	return string(out)
}

// await waits until the screen has the texts in order, and returns it.
func (p pane) await(texts ...string) (screen string) {
	p.t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(30 * time.Millisecond) {
		screen = p.tmux("capture-pane", "-p", "-J")
		rest, found := screen, true
		for i := 0; found && i < len(texts); i++ {
			_, rest, found = strings.Cut(rest, texts[i])
		}
		if found {
			return screen
		}
	}
	p.t.Fatalf("no %q in:\n%s", texts, strings.TrimSpace(screen))
	return ""
}

// enter types a line and waits for the texts.
func (p pane) enter(line string, texts ...string) string {
	p.t.Helper()
	p.tmux("send-keys", line, "Enter")
	return p.await(texts...)
}

func TestApprovals(t *testing.T) {
	dir := t.TempDir()
	p := startPane(t, dir)
	p.enter("erase one", `note: "one"`, "Run it?")
	p.enter("y", `the tool said erased {"note":"one"}`)
	p.enter("erase two", `note: "two"`, "Run it?")
	p.enter("keep that", "erase denied", "the tool said", "keep that", "tokens")

	p.enter("late three", "late three", "…")
	p.enter("y")
	time.Sleep(300 * time.Millisecond) // for the keys to arrive
	if err := os.WriteFile(filepath.Join(dir, "go"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	p.await(`note: "three"`, "Run it?")
	p.enter("", `note: "three"`, "erase denied", `heard "y"`) // what was typed ahead is the next message

	p.enter("erase four", `note: "four"`, "Run it?")
	p.enter("a", `erased {"note":"four"}`)
	p.enter("erase five", `erased {"note":"five"}`)
	p.enter("/new", "a new conversation")
	p.enter("erase six", `note: "six"`, "Run it?")
}

func TestInterruptAndResume(t *testing.T) {
	dir := t.TempDir()
	p := startPane(t, dir)
	p.enter("hello", `heard "hello" as message 1`)
	p.enter("hang", "> hang", "…")
	p.tmux("send-keys", "C-c")
	p.await("Stopped. The conversation is kept.")
	if screen := p.enter("again", `heard "again" as message`); strings.Contains(screen, `"again" as message 1`) {
		t.Errorf("the history is gone:\n%s", screen)
	}
	p.enter("erase one", "Run it?")
	p.tmux("send-keys", "C-c")
	p.await("Run it?", "Stopped.")
	p.tmux("send-keys", "C-d")
	p.await("Run returned <nil>", " icanon")

	p = startPane(t, dir)
	p.enter("/list", "  hello")
	p.enter("/resume", "> hello", "> again", "→ erase", "Run it?")
	p.enter("yes", `the tool said erased {"note":"one"}`)
}

func TestTyping(t *testing.T) {
	p := startPane(t, t.TempDir())
	p.tmux("set-buffer", "café\ntwo\n")
	p.tmux("paste-buffer", "-p")
	p.enter("three", `heard "café\ntwo\nthree"`)
	p.tmux("send-keys", "Up", "BSpace")
	p.enter("!", `heard "café\ntwo\nthre!"`)
	p.enter("hostile", "/help lists", `\u001b[2Jstill here\u202e`)
	p.enter("/pets/1 is what?", `heard "/pets/1 is what?"`)
	p.enter("/tools NOTE", "erase: Erases a note.")
	p.enter("/tols", "no command /tols")
	p.tmux("send-keys", "draft", "C-c")
	p.await("Ctrl-C again")
	p.tmux("send-keys", "C-c")
	p.await("Run returned <nil>")
}
