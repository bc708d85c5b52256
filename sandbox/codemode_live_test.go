//go:build live && linux

package sandbox_test

import (
	"strings"
	"testing"
	"time"

	"github.com/agentica-go/agentica/examples/scripts/company"
	"github.com/agentica-go/agentica/runtime/agent"
	"github.com/agentica-go/agentica/runtime/codemode"
	"github.com/agentica-go/agentica/runtime/model/modeltest"
	"github.com/agentica-go/agentica/sandbox"
	"github.com/agentica-go/agentica/sandbox/sandboxtest"
)

// A scripted model reaches Go objects by typed proxy from every tier, and gets the very same object back out.
func TestTierCodeMode(t *testing.T) {
	for _, tier := range []sandbox.Isolation{liveWorkers(t), liveBubblewrap(t), livePodman(t), liveMicroVM(t)} {
		t.Run(strings.Fields(tier.String())[0], func(t *testing.T) {
			box := sandboxtest.New(t, sandbox.Config{Isolation: tier, Limits: sandbox.Limits{Time: 5 * time.Minute}})
			mode := codemode.New(codemode.Config{Sandbox: box})
			defer mode.Close()
			script := modeltest.Call("run_python", `{"code": "user = db.get_user(7)\nassert user.orders()\nfinal_answer(user)"}`)
			a, err := agent.New(modeltest.New(script), agent.WithCode(mode))
			if err != nil {
				t.Fatal(err)
			}
			db := company.NewDB()
			got, err := company.NewAnalyst(a).BestCustomer(sandbox.WithGroup(t.Context(), "ann"), db)
			if want, _ := db.GetUser(7); got != want || err != nil {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}
