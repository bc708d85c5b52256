package modeltest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/internal/vendortest"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
)

func Example() {
	m := modeltest.New(modeltest.Call("stock", `{"sku":"A1"}`), modeltest.Say("Three are left."))
	req := &model.Request{Messages: []model.Message{model.User(model.Text("Is A1 in stock?"))}}
	for m.Remaining() > 0 {
		resp, err := m.Generate(context.Background(), req, func(d model.Delta) { fmt.Printf("%q ", d.Text) })
		if err != nil {
			panic(err)
		}
		for call := range resp.Message.Calls() {
			fmt.Println(call.Name, call.Args)
			req.Messages = append(req.Messages, resp.Message, model.User(model.Result{CallID: call.ID, Text: "3"}.Part()))
		}
	}
	// Output:
	// stock {"sku":"A1"}
	// "Three " "are " "left."
}

func TestScript(t *testing.T) {
	boom := errors.New("boom")
	m := modeltest.New(modeltest.Call("a", `{"x`).WithStop(model.StopLength).WithUsage(model.Usage{Input: 2, Output: 1}), modeltest.Fail(boom))
	req := &model.Request{Messages: []model.Message{model.User(model.Text("first"))}}
	resp, err := m.Generate(t.Context(), req, nil)
	if err != nil || !resp.Message.Parts[0].Call.Cut || resp.Usage.Total() != 3 {
		t.Errorf("got %+v, %v", resp, err)
	}
	req.Messages[0] = model.User(model.Text("second"))
	for _, want := range []error{boom, modeltest.ErrScriptEnded} {
		if _, err := m.Generate(t.Context(), req, nil); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	if got := m.Requests(); len(got) != 3 || got[0].Messages[0].Text() != "first" {
		t.Errorf("kept %+v", got)
	}
}

// converse makes a call, answers it, and then asks for more than the model will take.
func converse(ctx context.Context, m model.Model, result string) (replies []*model.Response, err error) {
	req := &model.Request{System: "You run a shop.", Tools: []model.Tool{{Name: "stock"}}, Messages: []model.Message{model.User(model.Text("How many <\xff>?"))}}
	for {
		resp, err := m.Generate(ctx, req, nil)
		if err != nil {
			return replies, err
		}
		replies, req.Messages = append(replies, resp), append(req.Messages, resp.Message)
		for call := range resp.Message.Calls() {
			req.Messages = append(req.Messages, model.User(model.Result{CallID: call.ID, Text: result}.Part()))
		}
	}
}

func TestRecordAndReplay(t *testing.T) {
	for _, api := range vendortest.APIs() {
		server := vendortest.New(t, api, vendortest.Script(
			vendortest.Reply{Think: true, Calls: []vendortest.Call{{Name: "stock", Args: `{"id":9007199254740993}`}}},
			vendortest.Reply{Text: "Three."},
			vendortest.Reply{Status: 413, Body: "too long for " + vendortest.Key},
		))
		path := filepath.Join(t.TempDir(), "testdata", "shop.json")
		want, _ := converse(t.Context(), modeltest.Record(server.Model(), path), "3")

		file, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if text := string(file); strings.Contains(text, vendortest.Key) || strings.Contains(text, "127.0.0.1") || strings.Count(text, "How many") != 1 {
			t.Errorf("%s: the recording has a key or an address, or repeats itself:\n%s", api, file)
		}
		if err := os.WriteFile(path, []byte("\ufeff"+strings.ReplaceAll(string(file), "\n", "\r\n")), 0o600); err != nil {
			t.Fatal(err)
		}

		replay := func(result string) ([]*model.Response, error) {
			m, err := modeltest.Replay(path)
			if err != nil || m.Info() != server.Model().Info() {
				t.Fatal(m, err)
			}
			return converse(t.Context(), m, result)
		}
		if got, err := replay("3"); len(got) != 2 || !reflect.DeepEqual(got, want) || !errors.Is(err, model.ErrContextOverflow) {
			t.Errorf("%s: replayed %+v, %v", api, got, err)
		}
		if _, err := replay("4"); !errors.Is(err, modeltest.ErrNotRecorded) || !strings.Contains(err.Error(), "message 3 differs") {
			t.Errorf("%s: another result gave %v", api, err)
		}
	}
}

func TestReplayRefusesBadFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shop.json")
	if _, err := modeltest.Replay(path); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	for file, want := range map[string]string{
		`{"version":1`:                   "unexpected end",
		`{"version":2}`:                  "version 2",
		`{"version":1,"exchanges":[{}]}`: "exchange 1",
		`{"version":1,"exchanges":[{"extends":1,"response":{}}]}`: "exchange 1",
	} {
		if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := modeltest.Replay(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", file, err)
		}
	}
}
