package temporal_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/codemode"
	"github.com/agentica-go/agentica/runtime/model"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/runtime/temporal"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

// callOnce is a scripted model that makes one call, and replies with all that it is then told.
func callOnce(name string, args map[string]string) modeltest.Step {
	return func(ctx context.Context, req *model.Request) (*model.Response, error) {
		var told string
		for _, m := range req.Messages {
			for _, p := range m.Parts {
				if p.Result != nil {
					told += p.Result.Text
				} else if told != "" {
					told += p.Text
				}
			}
		}
		if told == "" {
			return modeltest.Call(name, string(must(json.Marshal(args))))(ctx, req)
		}
		return modeltest.Say(told)(ctx, req)
	}
}

func (r *rig) wantTold(wants ...string) {
	r.t.Helper()
	told := must(r.conversation.Wait(r.t.Context())).Text
	for _, want := range wants {
		if !strings.Contains(told, want) {
			r.t.Errorf("no %q in what the model was told: %s", want, told)
		}
	}
}

func TestScripts(t *testing.T) {
	sandboxtest.Interpreter(t)
	mode := codemode.New(codemode.Config{})
	defer mode.Close()
	script := callOnce("run_python", map[string]string{"code": "charge(order='a')\nrefund(order='b')\nlabel(order='c')"})

	t.Run("one that is lost is not run again", func(t *testing.T) {
		r := newRig(t, script, temporal.Config{}, agent.WithCode(mode))
		r.lose = 1
		r.send("Go")
		r.run(nil)
		r.wantRan(map[string]int{"charge": 1})
		r.wantTold(unknownText, `charge {"order":"a"}: unknown`, "are gone")
	})
	t.Run("one that pauses keeps its call", func(t *testing.T) {
		r := newRig(t, script, temporal.Config{}, agent.WithCode(mode))
		r.send("Go")
		r.run(r.allow)
		r.wantRan(map[string]int{"charge": 1, "refund": 1})
		r.wantTold("refund b")
	})
}

func TestALostSubAgentIsNotAskedAgain(t *testing.T) {
	var r *rig
	helper := must(agent.New(modeltest.Step(func(ctx context.Context, req *model.Request) (*model.Response, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.ran["helper"]++
		return modeltest.Say("helper done")(ctx, req)
	})))
	r = newRig(t, callOnce("helper_call", map[string]string{"task": "Help"}), temporal.Config{}, agent.WithScope(agent.Scope{"helper": helper}))
	r.lose = 1
	r.send("Go")
	r.run(nil)
	r.wantRan(map[string]int{"helper": 1})
	r.wantTold(unknownText)
}

func TestATurnsOwnScopeIsRefused(t *testing.T) {
	err := newRig(t, clerk, temporal.Config{}).conversation.Send(t.Context(), "look", agent.InScope(agent.Scope{"n": 1}))
	if err == nil || !strings.Contains(err.Error(), "another process") {
		t.Errorf("got %v", err)
	}
}
