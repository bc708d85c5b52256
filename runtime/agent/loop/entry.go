// Package loop is the heart of an agent: a conversation as an append-only log of
// plain entries, and the pure step from that log to the next action.
//
// The step does no I/O, reads no clock, draws no random number, starts no
// goroutine and calls no code of the user's, so it can be replayed anywhere. A
// driver performs each [Action] and appends its outcome. Package agent has the
// usual driver; import this package to write a store or another driver, or to
// audit a conversation.
package loop

import (
	"time"

	"github.com/agentica-go/agentica/runtime/model"
)

// Version is the format of the entries that this package writes and reads.
const Version = 1

// An Entry is one line of a conversation's log. It survives a round trip through
// encoding/json, and never changes once it has been appended.
//
// Whatever a model reads is in the entries word for word, so that a new release
// replays an old conversation exactly.
type Entry struct {
	// Time is set by the driver. The step never reads it.
	Time time.Time
	// Cost is what the model request behind the entry used, if there was one.
	Cost *Cost
	// Fact is nil in an entry that only records a cost.
	Fact Fact
}

// A Stage is a reason to ask a model.
type Stage string

// The stages.
const (
	StageInitialize Stage = "initialize"
	StageCancel     Stage = "cancel"
	StageSelect     Stage = "select"
	StageCall       Stage = "call"
	StageDescribe   Stage = "describe"
	StageCompact    Stage = "compact"
	// StageSubAgent counts, for a lead agent, any request of its sub-agents.
	StageSubAgent Stage = "subagent"
)

// A Cost is the tokens of one request.
type Cost struct {
	Stage Stage `json:"stage"`
	model.Usage
	// Estimated says that the provider reported nothing, so the counts come from
	// the length of the text.
	Estimated bool `json:"estimated,omitempty"`
}

// A Header is the first entry of every log.
type Header struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	Owner   string `json:"owner,omitempty"`
	// Only holds restrictions, all of which a tool must meet to be seen.
	Only []Restriction `json:"only,omitempty"`
}

// A Restriction narrows the tools of one conversation. An empty list allows all.
type Restriction struct {
	// A tool must have one of Names, be in one of Sets and have one of Tags.
	Names []string `json:"names,omitempty"`
	Sets  []string `json:"sets,omitempty"`
	Tags  []string `json:"tags,omitempty"`
	// ReadOnly hides every tool that may change something.
	ReadOnly bool `json:"readOnly,omitempty"`
}

// A Turn begins with the user's message.
type Turn struct {
	Input []model.Part `json:"input"`
	// Answer is the JSON Schema that the last reply must satisfy, if any, and Note
	// tells the model so.
	Answer string `json:"answer,omitempty"`
	Note   string `json:"note,omitempty"`
	Plan   Plan   `json:"plan"`
}

// A Plan is what the step must know of the agent's settings. A zero limit is none.
type Plan struct {
	// These say which of the optional stages run.
	Initialize bool `json:"initialize,omitempty"`
	Cancel     bool `json:"cancel,omitempty"`
	Describe   bool `json:"describe,omitempty"`
	// Silent ends the turn as soon as all the calls of a reply have succeeded.
	Silent bool `json:"silent,omitempty"`

	Rounds   int   `json:"rounds,omitempty"`
	Failures int   `json:"failures,omitempty"`
	Tokens   int64 `json:"tokens,omitempty"`
	// Context is the size of a request, in tokens, at which the history is compacted.
	Context int64 `json:"context,omitempty"`
}

// A Gate says that the initialize stage has let the conversation reach its tools.
type Gate struct{}

// A Withdrawal is the outcome of the cancel stage: tools that the user no longer
// wants called. They are refused for the rest of the turn.
type Withdrawal struct {
	Names []string `json:"names,omitempty"`
	Note  string   `json:"note,omitempty"`
}

// A Setup freezes the system text and the declared tools until the next compaction.
type Setup struct {
	System string       `json:"system,omitempty"`
	Tools  []model.Tool `json:"tools,omitempty"`
	Known  []Known      `json:"known,omitempty"`
}

// A Known is a tool that the model has been told of, perhaps in a shortened form.
type Known struct {
	Name string `json:"name"`
	// Digest changes when the tool's description or schema does.
	Digest string `json:"digest"`
}

// An Offer is the outcome of a search for tools, or of a change to them.
type Offer struct {
	// Shortlist is set by the select stage. From then on, that stage runs each turn.
	Shortlist bool `json:"shortlist,omitempty"`
	// Found names what a search gave, best first.
	Found []string `json:"found,omitempty"`
	// Degraded says that a service failed, so that the search was only lexical.
	Degraded bool `json:"degraded,omitempty"`
	// Added and Removed change the tools that the model knows, and Parts tells it.
	Added   []Known      `json:"added,omitempty"`
	Removed []string     `json:"removed,omitempty"`
	Parts   []model.Part `json:"parts,omitempty"`
}

// A Reply is what a model said at the initialize, call or describe stage.
type Reply struct {
	// ID is set if the reply has calls. It is unique, and their ids derive from it.
	ID         string        `json:"id,omitempty"`
	Stage      Stage         `json:"stage"`
	Message    model.Message `json:"message"`
	Stop       model.Stop    `json:"stop"`
	StopDetail string        `json:"stopDetail,omitempty"`
	// Note is what the calling model reads next, such as why its reply was of no use.
	Note string `json:"note,omitempty"`
}

// A Check says what a call turned out to be. One that cannot run is followed by
// its [Result].
type Check struct {
	Call string `json:"call"`
	// Parent is the running script that made the call, if one did. Call is then
	// its id, a dot and a number.
	Parent string `json:"parent,omitempty"`
	Tool   string `json:"tool"`
	Set    string `json:"set,omitempty"`
	// Args are the mended arguments, which an approval binds.
	Args     string `json:"args,omitempty"`
	ReadOnly bool   `json:"readOnly,omitempty"`
	// Approval says that the call may not start without a [Decision].
	Approval bool `json:"approval,omitempty"`
}

// A Decision allows or denies one call.
type Decision struct {
	Call  string `json:"call"`
	Allow bool   `json:"allow"`
	// Args, if set, replaces the call's arguments.
	Args string `json:"args,omitempty"`
	// By says who decided. The model is told the Reason for a denial, but not this.
	By     string `json:"by,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// A Start is logged before a call runs.
type Start struct {
	Call string `json:"call"`
}

// A Result is the one outcome of a call.
type Result struct {
	Call   string `json:"call"`
	Status Status `json:"status"`
	// Text is what the model reads.
	Text string `json:"text,omitempty"`
	// Media are the files that came with the text. The model sees the images.
	Media []model.Part `json:"media,omitempty"`
	// Artifact names the whole result, if Text is only a digest of it.
	Artifact string `json:"artifact,omitempty"`
	// Script marks the result of a script that ran, and Files are those that it wrote.
	Script bool   `json:"script,omitempty"`
	Files  []File `json:"files,omitempty"`
	// Paused says that the script was ended at a call that still waits for approval.
	Paused bool `json:"paused,omitempty"`
	// Answer is the turn's answer, as valid JSON, if the script handed one back.
	Answer string `json:"answer,omitempty"`
	// Fatal ends the turn.
	Fatal   bool          `json:"fatal,omitempty"`
	Elapsed time.Duration `json:"elapsed,omitempty"`
}

// A Status says how a call ended.
type Status string

// The ways in which a call ends.
const (
	OK      Status = "ok"
	Invalid Status = "invalid" // the model got feedback on the tool's name or arguments
	Failed  Status = "failed"  // the tool returned an error, panicked or was stopped
	Denied  Status = "denied"  // a policy or an approver refused it
	Skipped Status = "skipped" // the turn ended before it started
	Unknown Status = "unknown" // it started, and its driver was lost
)

// A Verdict judges a reply against the turn's answer schema.
type Verdict struct {
	// Answer is the valid, mended JSON. Without it, Feedback goes to the model.
	Answer   string `json:"answer,omitempty"`
	Feedback string `json:"feedback,omitempty"`
}

// A Compaction replaces the history with a summary and the current turn's message.
type Compaction struct {
	Summary string `json:"summary"`
}

// An End closes a turn. Every call of the turn has its result by then.
type End struct {
	Reason Reason `json:"reason"`
	// Note is set if the provider refused the request. It takes the place of what
	// was new in it, the turn's message or else a result's images, which would
	// otherwise fail every later request too.
	Note string `json:"note,omitempty"`
}

// A Reason says why a turn ended.
type Reason string

// The reasons for which a turn ends.
const (
	Done        Reason = "done"
	Superseded  Reason = "superseded"  // the user said something else instead
	Interrupted Reason = "interrupted" // the caller cancelled, or stopped listening
	Broken      Reason = "broken"      // a model, selector, approver or hook failed
	Fatal       Reason = "fatal"       // a tool returned a fatal error
	Refused     Reason = "refused"     // the model declined, or a filter stepped in
	Truncated   Reason = "truncated"   // the reply was cut off

	OverRounds   Reason = "rounds"
	OverFailures Reason = "failures"
	OverTokens   Reason = "tokens"
	OverTime     Reason = "time"
)

// A Retry reopens a turn that ended early, with its limits counted afresh.
type Retry struct{}
