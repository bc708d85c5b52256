package ir

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ParseJSON reads one JSON value, keeping the order of keys, repeated keys and
// the spelling of numbers. Its strings share memory with one copy of data.
func ParseJSON(data []byte) (any, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if !json.Valid(data) {
		return nil, syntaxError(data)
	}
	p := parser{text: string(data)}
	return p.value(), nil
}

func syntaxError(data []byte) error {
	err := json.Unmarshal(data, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return fmt.Errorf("line %d: %w", line, err)
	}
	return err
}

// parser walks text that is known to be valid.
type parser struct {
	text    string
	pos     int
	members Object // a stack, so that each object is allocated once
}

// peek skips what lies between values and returns the next byte.
func (p *parser) peek() byte {
	for {
		c := p.text[p.pos]
		if c > ' ' && c != ',' && c != ':' {
			return c
		}
		p.pos++
	}
}

func (p *parser) value() any {
	switch p.peek() {
	case '{':
		base := len(p.members)
		for p.pos++; p.peek() != '}'; {
			key := p.string()
			value := p.value()
			p.members.Add(key, value)
		}
		p.pos++
		object := append(Object{}, p.members[base:]...)
		p.members = p.members[:base]
		return slices.Clip(object)
	case '[':
		items := []any{}
		for p.pos++; p.peek() != ']'; {
			items = append(items, p.value())
		}
		p.pos++
		return items
	case '"':
		return p.string()
	case 't':
		p.pos += len("true")
		return true
	case 'f':
		p.pos += len("false")
		return false
	case 'n':
		p.pos += len("null")
		return nil
	}
	start := p.pos
	for p.pos < len(p.text) && strings.IndexByte("0123456789.-+eE", p.text[p.pos]) >= 0 {
		p.pos++
	}
	return json.Number(p.text[start:p.pos])
}

func (p *parser) string() string {
	start := p.pos
	p.pos += 1 + strings.IndexByte(p.text[start+1:], '"')
	if s := p.text[start+1 : p.pos]; strings.IndexByte(s, '\\') < 0 {
		p.pos++
		return s
	}
	for p.pos = start + 1; p.text[p.pos] != '"'; p.pos++ {
		if p.text[p.pos] == '\\' {
			p.pos++
		}
	}
	p.pos++
	var s string
	_ = json.Unmarshal([]byte(p.text[start:p.pos]), &s) // a valid string cannot fail
	return s
}
