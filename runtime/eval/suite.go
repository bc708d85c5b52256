// Package eval measures how often an agent does what it should.
//
// A [Suite] holds scenarios: what a user says, and the calls and the answer that
// should follow. [Run] plays them against one agent or several, and returns a
// [Report] that can be written as text, JSON, JUnit or HTML. [Test] does the same
// inside go test.
//
// Only read-only tools run, unless [Options.Live] names others.
package eval

//go:generate go tool agentica-gen

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/agentica-go/agentica/internal/yamlfile"
	"github.com/agentica-go/agentica/ir"
)

// A Suite is a file of scenarios.
//
//agentica:type
type Suite struct {
	// Version is the version of this format.
	Version   int        `json:"version" jsonschema:"const=1"`
	Scenarios []Scenario `json:"scenarios" jsonschema:"minItems=1"`
}

// A Scenario is one conversation. Give it the keys of one turn, or a list of turns.
type Scenario struct {
	// Name is unique in its file.
	Name string `json:"name" jsonschema:"minLength=1"`
	Turn
	Turns []Turn `json:"turns,omitempty"`
	// Results stand in for tools, by name: the tool does not run, and the model gets this value.
	Results map[string]any `json:"results,omitempty"`

	// locate finds a part of the scenario in its file, if it came from one.
	locate func(keys ...string) ir.Pos
}

// A Turn is a message of the user's, and what should come of it.
type Turn struct {
	// User is what the user says.
	User string `json:"user,omitempty"`
	// Expect describes the calls that must be made. Others may be made too.
	Expect *Expect `json:"expect,omitempty"`
	// Forbid lists calls that must not even be tried.
	Forbid []Forbidden `json:"forbid,omitempty"`
	Answer *Answer     `json:"answer,omitempty"`
}

// An Expect is one call or a group. Give it one of call, in_order, all_of and any_of.
type Expect struct {
	// Call names a tool. A * stands for any text.
	Call string `json:"call,omitempty"`
	// Args are values that the call's arguments must have. Other keys may be there too.
	// In a value's place can stand one of $contains, $matches, $one_of and $absent.
	Args map[string]any `json:"args,omitempty"`
	// InOrder must all happen, each after the one before.
	InOrder []Expect `json:"in_order,omitempty"`
	// AllOf must all happen, in any order.
	AllOf []Expect `json:"all_of,omitempty"`
	// AnyOf is met by any one of its members.
	AnyOf []Expect `json:"any_of,omitempty"`
}

// Forbidden is a tool's name, in which a * stands for any text, or a call with args.
//
//agentica:schema {"type":["string","object"],"properties":{"call":{"type":"string"},"args":{"type":"object"}},"required":["call"],"additionalProperties":false}
type Forbidden struct {
	Call string         `json:"call"`
	Args map[string]any `json:"args,omitempty"`
}

// UnmarshalJSON also accepts a bare name.
func (f *Forbidden) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &f.Call) == nil {
		return nil
	}
	var call struct {
		Call string
		Args map[string]json.RawMessage // keeps the digits of numbers
	}
	err := json.Unmarshal(data, &call)
	*f = Forbidden{Call: call.Call, Args: map[string]any{}}
	for key, value := range call.Args {
		f.Args[key] = value
	}
	return err
}

// An Answer describes the turn's last reply. All that is given must hold.
type Answer struct {
	// Contains lists texts that must all be there, in any case and spacing.
	Contains []string `json:"contains,omitempty"`
	// Excludes lists texts that must not be there, in any case and spacing.
	Excludes []string `json:"excludes,omitempty"`
	// Matches is a regular expression in Go's syntax, which is found anywhere in the reply.
	Matches string `json:"matches,omitempty"`
}

// Read reads the scenario file at path.
func Read(path string) (*Suite, error) {
	text, err := yamlfile.ReadText(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, []byte(text))
}

// Parse reads the text of a scenario file. The error is an [ir.Diagnostics], with
// the line of each fault.
func Parse(path string, data []byte) (*Suite, error) {
	suite, err := yamlfile.Decode(path, data, SuiteType)
	if err != nil {
		return nil, err
	}
	locate := yamlfile.Locate(path, data)
	for i := range suite.Scenarios {
		suite.Scenarios[i].locate = func(keys ...string) ir.Pos { return locate(place{"scenarios"}.item(i).key(keys...)...) }
	}
	if _, err := compile(&suite, nil); err != nil {
		return nil, err
	}
	return &suite, nil
}

// Matching returns the scenarios in whose names a regular expression is found.
func (s *Suite) Matching(pattern string) (*Suite, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(slices.Clone(s.Scenarios), func(s Scenario) bool { return !re.MatchString(s.Name) })
	if len(found) == 0 {
		return nil, fmt.Errorf("no scenario's name matches %#q", pattern)
	}
	return &Suite{Version: s.Version, Scenarios: found}, nil
}
