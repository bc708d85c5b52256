package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/agentica-go/agentica/bench/internal/report"
	"github.com/agentica-go/agentica/internal/corpus"
	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/openapi"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/httptool"
	"github.com/agentica-go/agentica/runtime/model/openai"
	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/tool"
)

// A request is a line of github.jsonl or followups.jsonl. Both are model-labelled,
// and name tools by their operationId.
type request struct {
	Earlier, Used []string
	Query         string
	Operation     string
	Arguments     json.RawMessage
}

// What TypeScript's Agentica spends on a turn that calls one of GitHub's tools.
const peerRequests, peerKB = 3, 551.0

// github takes a turn for each request, through the agent and the Chat Completions
// provider. The model and the API are scripted servers on loopback.
func github(ctx context.Context) error {
	path, err := corpus.FetchGitHub()
	if err != nil {
		return err
	}
	p, _, err := openapi.Load(ctx, path, openapi.Options{})
	if err != nil {
		return err
	}
	operations := map[string]*ir.Tool{}
	for _, t := range p.Tools {
		operations[t.HTTP.ID] = t
	}
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"id":1,"state":"open"}`)
	}))
	defer api.Close()
	tools, err := httptool.Tools(p, httptool.Config{BaseURL: api.URL})
	if err != nil {
		return err
	}

	table := report.New(fmt.Sprintf("A turn with GitHub's %d tools", len(tools)))
	if err := turns(ctx, table, tools, operations); err != nil {
		return err
	}
	if err := followUps(ctx, table, tools, operations); err != nil {
		return err
	}
	return table.Close()
}

func turns(ctx context.Context, table *report.Table, tools tool.Set, operations map[string]*ir.Tool) error {
	requests, err := readLines[request]("select/github.jsonl")
	if err != nil {
		return err
	}
	var m scriptedModel
	server := httptest.NewServer(&m)
	defer server.Close()
	client := sdk.NewClient(option.WithBaseURL(server.URL), option.WithAPIKey("none"))
	a, err := agent.New(openai.NewChat(client, "scripted"), agent.WithTools(tools), agent.WithPolicy(tool.Allow.For("*")))
	if err != nil {
		return err
	}

	var hits split
	var hitRequests, missRequests, kilobytes []float64
	for i, r := range requests {
		want := operations[r.Operation]
		m.begin(want, r.Arguments)
		reply, err := a.Chat(ctx, r.Query)
		if err != nil {
			return fmt.Errorf("%q: %w", r.Query, err)
		}
		if !slices.ContainsFunc(reply.Calls, func(c agent.ToolCall) bool { return c.Tool == want.Name && c.Result.Status == loop.OK }) {
			return fmt.Errorf("%q: %s did not run", r.Query, want.Name)
		}
		t := m.end()
		kilobytes = append(kilobytes, float64(t.bytes)/1000)
		if t.searches == 0 {
			hits.add(i, 100)
			hitRequests = append(hitRequests, float64(t.requests))
		} else {
			hits.add(i, 0)
			missRequests = append(missRequests, float64(t.requests))
		}
	}
	peer := fmt.Sprint("TypeScript ", peerRequests)
	table.AtLeast(report.Row{Name: fmt.Sprintf("shortlist hits, %d requests", len(requests)), Ours: hits.String(), Value: hits.all(), Unit: "%"}, 80)
	table.AtMost(report.Row{Name: "model requests for a hit", Ours: "mean", Peer: peer, Value: mean(hitRequests)}, 2)
	table.Note(report.Row{Name: "model requests for a miss", Ours: "mean", Peer: peer, Value: mean(missRequests)})
	table.AtMost(report.Row{
		Name: "sent in a turn, misses included", Ours: fmt.Sprintf("mean; %.1fx less", peerKB/mean(kilobytes)),
		Peer: fmt.Sprintf("TypeScript %g KB", peerKB), Value: mean(kilobytes), Unit: " KB",
	}, 36)
	table.Note(report.Row{Name: "sent in a turn", Ours: "most", Value: slices.Max(kilobytes), Unit: " KB"})
	return nil
}

// followUps measures the shortlist for messages such as "Close it".
func followUps(ctx context.Context, table *report.Table, tools tool.Set, operations map[string]*ir.Tool) error {
	requests, err := readLines[request]("select/followups.jsonl")
	if err != nil {
		return err
	}
	var catalogue []selector.Tool
	for _, t := range tools {
		catalogue = append(catalogue, selector.Tool{Name: t.Name, Description: t.Description, Tags: t.Tags, Schema: t.Input.JSON()})
	}
	index, err := selector.Lexical().Index(ctx, catalogue)
	if err != nil {
		return err
	}
	var with, without split
	for i, r := range requests {
		q := selector.Query{Text: r.Query, Earlier: r.Earlier}
		for _, id := range r.Used {
			q.Used = append(q.Used, operations[id].Name)
		}
		for hits, q := range map[*split]selector.Query{&with: q, &without: {Text: r.Query}} {
			found, err := index.Search(ctx, q)
			if err != nil {
				return err
			}
			hits.add(i, share([]string{operations[r.Operation].Name}, found.Names))
		}
	}
	table.Note(report.Row{
		Name: fmt.Sprintf("shortlist hits, %d follow-ups", len(requests)), Ours: with.String(),
		Peer: fmt.Sprintf("message alone %.0f%%", without.all()), Value: with.all(), Unit: "%",
	})
	return nil
}
