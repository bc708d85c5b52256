package tool

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path"
	"slices"
)

// A Verdict is a policy's answer about a call. Later ones are stricter.
type Verdict int

// The verdicts.
const (
	Default Verdict = iota // no opinion
	Allow                  // run it without approval
	Ask                    // run it only if approved
	Deny                   // never run it
)

// A Policy judges a call by its tool, its arguments and its context. Where no
// policy has an opinion, a call needs approval if its tool is destructive, or
// was taken in bulk and is not read-only.
type Policy func(ctx context.Context, call *Call) Verdict

// For returns the policy that gives v to tools whose names match one of the
// patterns, as in [path.Match]: tool.Allow.For("issues_*"). It panics on a
// malformed pattern, which would otherwise guard nothing.
func (v Verdict) For(patterns ...string) Policy {
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			panic(fmt.Sprintf("tool: pattern %q: %v", pattern, err))
		}
	}
	return func(_ context.Context, call *Call) Verdict {
		if slices.ContainsFunc(patterns, func(pattern string) bool {
			ok, _ := path.Match(pattern, call.tool.Name)
			return ok || pattern == "*" // even for a name with a slash
		}) {
			return v
		}
		return Default
	}
}

// Judge returns the verdict of the policies on a call, or else [Ask] if its tool
// needs approval by default.
func (d *Dispatcher) Judge(ctx context.Context, call *Call) Verdict {
	verdict := Default
	for _, policy := range d.Policies {
		verdict = max(verdict, policy(ctx, call))
	}
	if t := call.tool; verdict == Default && (t.Effect == Destructive || t.Bulk && t.Effect != ReadOnly) {
		return Ask
	}
	return verdict
}

// An Approval allows one call: that id, that tool and those bytes. It can be
// stored, and holds for the same call prepared in another process.
type Approval string

// Approve returns the approval for c. Call it once somebody has agreed.
func (c *Call) Approve() Approval {
	return Approval(fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q%q%s", c.id, c.name, c.arguments))))
}

// An Approver decides about a call, usually by asking a person.
type Approver func(ctx context.Context, call *Call) (Decision, error)

// A Decision is an approver's answer. The zero value denies.
type Decision struct {
	Allow bool `json:"allow"`
	// Arguments, if not empty, replace the call's and are validated again.
	Arguments string `json:"arguments,omitempty"`
	// By says who decided.
	By string `json:"by,omitempty"`
	// Reason is passed to the model with a denial.
	Reason string `json:"reason,omitempty"`
}

// Decide applies a decision. It returns the call to approve and run, which is
// a new one if the arguments were edited, or the failure to tell the model.
func (d *Dispatcher) Decide(ctx context.Context, call *Call, decision Decision) (*Call, *Failure) {
	if !decision.Allow {
		text := call.tool.Name + " was not run: approval was refused."
		if decision.Reason != "" {
			text += " The reason given: " + decision.Reason
		}
		return nil, &Failure{Kind: Denied, Text: text, Arguments: call.arguments}
	}
	if decision.Arguments == "" {
		return call, nil
	}
	edited, failure := d.Prepare(ctx, Request{ID: call.id, Name: call.name, Arguments: decision.Arguments})
	if failure != nil {
		failure.Text = "The approver changed the arguments. " + failure.Text
	}
	return edited, failure
}
