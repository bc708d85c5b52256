package tool_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/agentica-go/agentica/runtime/tool"
	"github.com/agentica-go/agentica/validate"
)

const skuSchema = `{"type":"object","properties":{"sku":{"type":"string"},"n":{"type":"integer"}},"required":["sku"],"additionalProperties":false}`

// fixture is a dispatcher of one tool, which records the arguments that it runs on.
type fixture struct {
	tool.Dispatcher
	ran []string
}

func newFixture(t *testing.T, info tool.Info, run func(context.Context) (any, error)) *fixture {
	t.Helper()
	f := &fixture{}
	info.Name = "stock"
	var err error
	f.Registry, err = tool.NewRegistry(tool.Set{tool.Raw(info, &validate.Schema{Source: skuSchema}, nil, func(ctx context.Context, args json.RawMessage) (any, error) {
		if run != nil {
			return run(ctx)
		}
		f.ran = append(f.ran, string(args))
		return "ok", nil
	})})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

var request = tool.Request{ID: "1", Name: "stock", Arguments: `{"sku":"A1"}`}

func kind(r tool.Result) tool.Kind {
	if r.Failure == nil {
		return ""
	}
	return r.Failure.Kind
}

func TestNothingRunsOnBadRequests(t *testing.T) {
	f := newFixture(t, tool.Info{}, nil)
	f.Check = func(_ context.Context, call *tool.Call) error {
		if strings.Contains(call.Arguments(), "B2") {
			return validate.Only("sku", "A1", "B3")
		}
		return nil
	}
	for _, c := range []struct {
		request tool.Request
		kind    tool.Kind
		text    string
	}{
		{tool.Request{Name: "stok"}, tool.Unknown, `Did you mean "stock"? Available tools: stock.`},
		{tool.Request{Name: "stock"}, tool.Invalid, "- sku: missing; expected a string\n"},
		{tool.Request{Name: "stock", Arguments: `{"sku":"A`}, tool.Invalid, "cut off"},
		{tool.Request{Name: "stock", Arguments: `{"sku":"A1"}`, CutOff: true}, tool.Invalid, "cut off"},
		{tool.Request{Name: "stock", Arguments: `{"sku":"B2"}`}, tool.Invalid, `sku: not available now; expected one of "A1", "B3", got "B2"; did you mean "B3"?`},
	} {
		if r := f.Dispatch(t.Context(), c.request); kind(r) != c.kind || !strings.Contains(r.Text(), c.text) {
			t.Errorf("%+v: got %s: %s", c.request, kind(r), r.Text())
		}
	}
	if f.ran != nil {
		t.Errorf("ran on %q", f.ran)
	}
}

func TestWhoNeedsApproval(t *testing.T) {
	for _, c := range []struct {
		info     tool.Info
		policies []tool.Policy
		want     tool.Kind
	}{
		{tool.Info{}, nil, ""},
		{tool.Info{Effect: tool.Destructive}, nil, tool.Unapproved},
		{tool.Info{Bulk: true}, nil, tool.Unapproved},
		{tool.Info{Bulk: true, Effect: tool.ReadOnly}, nil, ""},
		{tool.Info{Bulk: true}, []tool.Policy{tool.Allow.For("st*")}, ""},
		{tool.Info{Bulk: true}, []tool.Policy{tool.Allow.For("other")}, tool.Unapproved},
		{tool.Info{}, []tool.Policy{tool.Ask.For("stock"), tool.Allow.For("*")}, tool.Unapproved},
		{tool.Info{}, []tool.Policy{tool.Deny.For("stock"), tool.Allow.For("*")}, tool.Denied},
	} {
		f := newFixture(t, c.info, nil)
		f.Policies = c.policies
		if got := kind(f.Dispatch(t.Context(), request)); got != c.want || (f.ran != nil) != (got == "") {
			t.Errorf("%+v with %d policies: got %q, ran %q", c.info, len(c.policies), got, f.ran)
		}
	}
}

func TestApprovalBindsIDAndBytes(t *testing.T) {
	f := newFixture(t, tool.Info{Effect: tool.Destructive}, nil)
	prepare := func(id, arguments string) *tool.Call {
		call, failure := f.Prepare(t.Context(), tool.Request{ID: id, Name: "stock", Arguments: arguments})
		if failure != nil {
			t.Fatal(failure)
		}
		return call
	}
	approval := prepare("1", `{'sku': 'A1'}`).Approve()
	for _, other := range []*tool.Call{prepare("2", `{"sku":"A1"}`), prepare("1", `{"sku":"A2"}`)} {
		if got := kind(f.Run(t.Context(), other, approval)); got != tool.Unapproved {
			t.Errorf("%s %s: got %q", other.ID(), other.Arguments(), got)
		}
	}
	f.Run(t.Context(), prepare("1", `{"sku":"A1"}`), approval)
	if fmt.Sprint(f.ran) != `[{"sku":"A1"}]` {
		t.Errorf("ran on %q", f.ran)
	}
}

func TestDecisions(t *testing.T) {
	for _, c := range []struct {
		decision tool.Decision
		kind     tool.Kind
		ran      string
	}{
		{tool.Decision{}, tool.Denied, "[]"},
		{tool.Decision{Allow: true}, "", `[{"sku":"A1"}]`},
		{tool.Decision{Allow: true, Arguments: `{"sku":"B2"}`}, "", `[{"sku":"B2"}]`},
		{tool.Decision{Allow: true, Arguments: `{"sku":2}`}, tool.Invalid, "[]"},
	} {
		f := newFixture(t, tool.Info{Effect: tool.Destructive}, nil)
		f.Approver = func(context.Context, *tool.Call) (tool.Decision, error) { return c.decision, nil }
		if got := kind(f.Dispatch(t.Context(), request)); got != c.kind || fmt.Sprint(f.ran) != c.ran {
			t.Errorf("%+v: got %q, ran %q", c.decision, got, f.ran)
		}
	}
}

func TestRunChecksTodaysTools(t *testing.T) {
	f := newFixture(t, tool.Info{}, nil)
	call, _ := f.Prepare(t.Context(), request)
	hidden := f.Dispatcher
	hidden.Filter = func(context.Context, *tool.Tool) bool { return false }
	filtered := hidden.Run(t.Context(), call, "")
	f.Registry.Remove("stock")
	if removed := f.Run(t.Context(), call, ""); kind(removed) != tool.Unknown || removed.Text() != filtered.Text() || f.ran != nil {
		t.Errorf("removed: %s\nfiltered: %s", removed.Text(), filtered.Text())
	}
}

type sqlError struct{}

func (sqlError) Error() string    { return "secret table" }
func (sqlError) SQLState() string { return "42P01" }

func TestWhatTheModelLearnsOfErrors(t *testing.T) {
	pathError := &fs.PathError{Op: "open", Path: "/secret", Err: fs.ErrNotExist}
	fail := func(err error) func(context.Context) (any, error) {
		return func(context.Context) (any, error) { return nil, err }
	}
	const hidden = "stock failed with an internal error (id "
	for name, c := range map[string]struct {
		run  func(context.Context) (any, error)
		kind tool.Kind
		text string
	}{
		"plain":    {fail(errors.New("no such sku")), tool.Failed, "stock failed: no such sku"},
		"file":     {fail(fmt.Errorf("reading: %w", pathError)), tool.Broken, hidden},
		"network":  {fail(errors.Join(errors.New("first"), &net.DNSError{Name: "secret"})), tool.Broken, hidden},
		"database": {fail(sqlError{}), tool.Broken, hidden},
		"internal": {fail(tool.Internal(errors.New("secret"))), tool.Broken, hidden},
		"panic":    {func(context.Context) (any, error) { panic("secret") }, tool.Broken, hidden},
		"exit":     {func(context.Context) (any, error) { runtime.Goexit(); return nil, nil }, tool.Broken, hidden},
		"fatal":    {fail(tool.Fatal(errors.New("secret"))), tool.Aborted, "the run was stopped"},
		"public":   {fail(tool.Public(&fs.PathError{Op: "open", Path: "notes", Err: fs.ErrNotExist})), tool.Failed, "open notes"},
		"faults": {
			fail(errors.Join(validate.Reject("sku", "already loaded"), validate.Only("n", 1, 2))), tool.Invalid,
			"- sku: already loaded; got \"A1\"\n- n: not available now; expected one of 1, 2\n",
		},
		"host value": {func(ctx context.Context) (any, error) {
			user, _ := tool.HostValue(ctx, "user")
			return nil, fmt.Errorf("%v has no orders", user)
		}, tool.Failed, "[hidden] has no orders"},
		"no host value": {func(ctx context.Context) (any, error) { return tool.HostValue(ctx, "tenant") }, tool.Broken, hidden},
		"not JSON":      {func(context.Context) (any, error) { return make(chan int), nil }, tool.Broken, "The call took effect"},
	} {
		var log bytes.Buffer
		f := newFixture(t, tool.Info{}, c.run)
		f.Logger = slog.New(slog.NewTextHandler(&log, nil))
		r := f.Dispatch(tool.WithHost(t.Context(), "user", "secret-user"), request)
		if kind(r) != c.kind || !strings.Contains(r.Text(), c.text) || strings.Contains(r.Text(), "secret") {
			t.Errorf("%s: got %s: %s", name, kind(r), r.Text())
		}
		if _, id, ok := strings.Cut(r.Text(), "(id "); ok && !strings.Contains(log.String(), strings.TrimSuffix(id, ").")) {
			t.Errorf("%s: the log lacks the id: %s", name, &log)
		}
	}
}

func TestTimeLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		defer close(release)
		f := newFixture(t, tool.Info{}, func(context.Context) (any, error) { <-release; return nil, nil })
		start := time.Now()
		if r := f.Dispatch(t.Context(), request); kind(r) != tool.TimedOut || time.Since(start) != 2*time.Minute {
			t.Errorf("after %v: %s", time.Since(start), r.Text())
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if r := f.Dispatch(ctx, request); kind(r) != tool.Canceled || !strings.Contains(r.Text(), "unknown") {
			t.Errorf("got %s", r.Text())
		}
	})
}

func TestResultIsBounded(t *testing.T) {
	f := newFixture(t, tool.Info{}, func(context.Context) (any, error) { return strings.Repeat("é", 100), nil })
	f.Limits.ResultBytes = 5
	if r := f.Dispatch(t.Context(), request); !r.Cut || !json.Valid(r.JSON) || r.Text() != "éé… [cut: 5 of 200 bytes shown]" {
		t.Errorf("got %s", r.JSON)
	}
}

func TestMiddlewareAndCallID(t *testing.T) {
	f := newFixture(t, tool.Info{}, func(ctx context.Context) (any, error) { return "<" + tool.CallID(ctx) + ">", nil })
	for _, name := range []string{"outer", "inner"} {
		f.Middleware = append(f.Middleware, func(next tool.Handler) tool.Handler {
			return func(ctx context.Context, call *tool.Call) (any, error) {
				v, err := next(ctx, call)
				return map[string]any{name: v}, err
			}
		})
	}
	if got := f.Dispatch(t.Context(), request).Text(); got != `{"outer":{"inner":"<1>"}}` {
		t.Errorf("got %s", got)
	}
}

func TestNamesMustDiffer(t *testing.T) {
	r := newFixture(t, tool.Info{}, nil).Registry
	set := r.Tools()
	if err := r.Add(append(set.Prefixed("a_"), set...)...); err == nil || len(r.Tools()) != 1 {
		t.Errorf("got %v and %d tools", err, len(r.Tools()))
	}
	if err := r.Add(set.Prefixed("a_")...); err != nil || r.Lookup("a_stock") == nil || set[0].Name != "stock" {
		t.Errorf("got %v", err)
	}
}
