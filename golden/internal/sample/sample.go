// Package sample holds a type of every kind with its generated code, as the subject of fuzzing.
package sample

import (
	"context"
	"database/sql"
	"encoding/json"
	"net/netip"
	"time"

	"github.com/agentica-go/agentica/golden/internal/agree"
)

//go:generate go tool agentica-gen

// Plain is decoded as encoding/json decodes it.
//
//agentica:type
type Plain struct {
	*Extra
	Name   string           `json:"name" jsonschema:"minLength=1,maxLength=3"`
	Code   string           `json:"code,omitempty" jsonschema:"pattern=^[a-z]+$"`
	Size   Size             `json:"size,omitempty"`
	Small  *int8            `json:"small"`
	Large  uint64           `json:"large,omitempty"`
	Quoted int32            `json:"quoted,string,omitempty"`
	Ratio  float32          `json:"ratio,omitempty" validate:"omitempty,gt=0.25"`
	Exact  json.Number      `json:"exact,omitempty"`
	Blob   []byte           `json:"blob,omitempty"`
	Pair   [2]bool          `json:"pair,omitzero"`
	Set    []int            `json:"set,omitempty" jsonschema:"uniqueItems"`
	ByID   map[uint8]*Plain `json:"by_id,omitempty"`
	At     time.Time        `json:"at,omitzero"`
	Addr   netip.Addr       `json:"addr,omitzero"`
}

// Extra is embedded through a pointer.
type Extra struct {
	Any any             `json:"any,omitempty"`
	Raw json.RawMessage `json:"raw,omitempty"`
}

// Size is an enum.
type Size string

// The sizes.
const (
	Narrow Size = "narrow"
	Wide   Size = "wide"
)

// Special has the exceptions to encoding/json in it.
//
//agentica:type
type Special struct {
	Wait  time.Duration  `json:"wait" jsonschema:"default=90s"`
	Note  sql.NullString `json:"note"`
	Nodes []Node         `json:"nodes"`
	Size  sql.Null[Size] `json:"size,omitzero"`
	Agree bool           `json:"agree" validate:"required"`
}

// Node is a union.
type Node interface{ node() }

// Leaf is a variant held by value.
type Leaf struct {
	Value float64 `json:"value"`
}

// Branch is a variant held by pointer.
type Branch struct {
	Below map[Size]Node `json:"below"`
}

func (Leaf) node()    {}
func (*Branch) node() {}

// getPlain returns the value under test, for encoding/json to write.
//
//agentica:tool
func getPlain(ctx context.Context) Plain { return agree.Result[Plain](ctx) }

// getSpecial hands a union, a duration and wrappers to the generated encoder.
//
//agentica:tool
func getSpecial(ctx context.Context) Special { return agree.Result[Special](ctx) }
