package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/agentica-go/agentica/ir"
	"github.com/agentica-go/agentica/runtime/agent/internal/shorten"
	"github.com/agentica-go/agentica/runtime/agent/loop"
	"github.com/agentica-go/agentica/runtime/selector"
	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

// The agent's own tools.
const (
	searchName   = "search_tools"
	callName     = "call_tool"
	describeName = "describe_tool"
	readName     = "read_result"
)

func isBuiltin(name string) bool {
	return name == searchName || name == callName || name == describeName || name == readName
}

const searchPrompt = "Finds more tools. You have been shown only a few of the many that exist, " +
	"so search before you say that something cannot be done."

// newBuiltins returns a dispatcher that only validates. These tools work on the
// conversation itself, so the driver performs them.
func newBuiltins(like *tool.Dispatcher, search string) (*tool.Dispatcher, error) {
	declare := func(name, description, properties, required string) *tool.Tool {
		schema := `{"type":"object","properties":{` + properties + `},"required":["` + required + `"],"additionalProperties":false}`
		info := tool.Info{Name: name, Description: description, Set: loop.BuiltinSet, Effect: tool.ReadOnly}
		return tool.Raw(info, &validate.Schema{Source: schema}, nil, nil)
	}
	registry, err := tool.NewRegistry(tool.Set{
		declare(searchName, cmp.Or(search, searchPrompt),
			`"query":{"type":"string","minLength":1,"description":"The action and its object, in a few words."}`, "query"),
		declare(callName, "Calls a tool that was described in a message or a search result.",
			`"name":{"type":"string"},"arguments":{"type":"object","additionalProperties":true}`, "name"),
		declare(describeName, "Shows more of a tool that is marked as shortened.",
			`"name":{"type":"string"},"path":{"type":"string","description":"One argument, as in body.labels."},`+
				`"whole":{"type":"boolean","description":"Leave nothing out."}`, "name"),
		declare(readName, "Reads more of a result that was cut short. Use it only when a result says so.",
			`"id":{"type":"string"},"offset":{"type":"integer","minimum":0},"find":{"type":"string","description":"Skip to this exact text."}`, "id"),
	})
	return &tool.Dispatcher{Registry: registry, Exact: like.Exact, Limits: like.Limits, Logger: like.Logger}, err
}

// builtinArgs has the arguments of them all.
type builtinArgs struct {
	Query, Name, Path, ID, Find string
	Arguments                   json.RawMessage
	Whole                       bool
	Offset                      json.Number
}

func parseArgs(valid string) (args builtinArgs) {
	_ = json.Unmarshal([]byte(valid), &args) // the schemas allow nothing else
	return args
}

func unwrapCall(valid string) (name, arguments string) {
	args := parseArgs(valid)
	return args.Name, cmp.Or(string(args.Arguments), "{}")
}

func (r *run) runBuiltin(ctx context.Context, c *ToolCall) error {
	args := parseArgs(c.Args)
	result := &loop.Result{Call: c.ID, Status: loop.OK}
	var entries []loop.Entry
	var err error
	switch c.Tool {
	case searchName:
		entries, err = r.searchTools(ctx, args.Query, result)
	case describeName:
		r.describeTool(ctx, args, result)
	case readName:
		err = r.readResult(ctx, args, result)
	}
	if err != nil {
		id := newID()[:10]
		r.logger.ErrorContext(ctx, "tool failed", "tool", c.Tool, "id", id, "error", err)
		result.Status, result.Text = loop.Failed, fmt.Sprintf("%s failed with an internal error (id %s).", c.Tool, id)
	}
	return r.commit(ctx, append(entries, loop.Entry{Fact: result})...)
}

func (r *run) searchTools(ctx context.Context, query string, result *loop.Result) ([]loop.Entry, error) {
	const limit = 6
	cat, err := r.currentCatalog()
	if err != nil {
		return nil, err
	}
	f, err := r.search(ctx, cat, selector.Query{Text: query, Limit: limit})
	if err != nil {
		return nil, err
	}
	result.Text = "No tool matches. Try other words."
	text := r.introduce(cat, f.offer, r.unknownOf(cat, f.tools), shortlistBytes)
	if len(f.tools) > 0 {
		result.Text = strings.TrimSpace("Found, best first: " + strings.Join(f.offer.Found, ", ") + ".\n" + text)
	}
	return []loop.Entry{f.entry()}, nil
}

func (r *run) describeTool(ctx context.Context, args builtinArgs, result *loop.Result) {
	const size = 8 << 10
	t := r.tools.Lookup(ctx, args.Name)
	if t == nil {
		result.Status, result.Text = loop.Invalid, fmt.Sprintf("There is no tool named %.80q.", args.Name)
		return
	}
	tree, _ := t.Input.Tree()
	part, err := shorten.At(tree, args.Path)
	if err != nil {
		result.Status, result.Text = loop.Invalid, err.Error()
		return
	}
	result.Text = ir.JSON(part.Value())
	if len(result.Text) > size && !args.Whole {
		result.Text = shorten.Schema(part, size) + "\n[Still shortened. Give a longer path, or set whole.]"
	}
	if args.Path == "" {
		result.Text = t.Description + "\nArguments: " + result.Text
	}
	r.bound(ctx, result)
}

func (r *run) readResult(ctx context.Context, args builtinArgs, result *loop.Result) error {
	whole, err := r.c.Artifact(AsOwner(ctx, r.c.key.Owner), args.ID)
	if errors.Is(err, ErrNotFound) {
		result.Status, result.Text = loop.Invalid, fmt.Sprintf("No result with the id %.80q was cut short in this conversation.", args.ID)
		return nil
	}
	if err != nil {
		return err
	}
	offset, _ := args.Offset.Float64() // it may be spelled 1e3, and need not be exact if it is huge
	result.Text = page(whole, int(min(offset, float64(len(whole)))), args.Find, r.limits.ResultBytes)
	return nil
}
