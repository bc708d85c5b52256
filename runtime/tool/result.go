package tool

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/agentica-go/agentica/ir"
)

// A Result is the one answer that every call gets.
type Result struct {
	// JSON is the tool's value. It is empty if the tool returns none.
	JSON json.RawMessage
	// Media are images and other files that came with the value.
	Media []Media
	// Cut says that the value passed [Limits.ResultBytes]. JSON is then a string
	// that holds its beginning.
	Cut bool
	// Failure is nil if the call succeeded.
	Failure *Failure
}

// Text returns the result as a model should read it: JSON, except that a
// string is bare, or the failure's text.
func (r Result) Text() string {
	var text string
	switch {
	case r.Failure != nil:
		return r.Failure.Text
	case len(r.JSON) == 0:
		return "Done."
	case r.JSON[0] == '"' && json.Unmarshal(r.JSON, &text) == nil && text != "":
		return text
	}
	return string(r.JSON)
}

// An Output is what a tool returns to send media with its value.
type Output struct {
	Value any
	Media []Media
}

// Media is a file in a result.
type Media struct {
	// Type is a media type such as "image/png".
	Type string
	Data []byte
}

func encodeResult(ctx context.Context, v any, limit int) (r Result, err error) {
	if out, ok := v.(Output); ok {
		v, r.Media = out.Value, out.Media
	}
	size := 0
	for _, m := range r.Media {
		if size += len(m.Data); size > limit {
			return Result{}, fmt.Errorf("the result's media pass the limit of %d bytes", limit)
		}
	}
	if v == nil {
		return r, nil
	}
	if encode, ok := v.(encoded); ok {
		r.JSON, err = encode.run(&Encoder{objects: ObjectsOf(ctx), lasting: runningOf(ctx).lasting})
	} else {
		r.JSON, err = ObjectsOf(ctx).Marshal(v)
	}
	if err != nil {
		return Result{}, err
	}
	if len(r.JSON) > limit {
		r.JSON, r.Cut = ir.AppendJSON(nil, cut(r.Text(), limit)), true
	}
	return r, nil
}

// marshal is json.Marshal without the escaping of <, > and &, which costs tokens.
func marshal(v any) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), err
}

func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return fmt.Sprintf("%s… [cut: %d of %d bytes shown]", strings.ToValidUTF8(text[:limit], ""), limit, len(text))
}
