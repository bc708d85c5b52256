package selector

import (
	"strings"

	"github.com/tidwall/gjson"
)

// A field is a part of a tool's text that has a weight of its own.
type field uint8

const (
	fieldName    field = iota
	fieldSummary       // the description's first sentence
	fieldDetail        // the rest of it
	fieldTags
	fieldParams     // parameters' names
	fieldParamNotes // their descriptions
	fieldValues     // their enum values
	numFields
)

// The deepest and longest parts of a tool say little about what it is for, and
// these limits keep one huge tool from costing more than a few ordinary ones.
const (
	maxText    = 2048 // bytes of one description
	maxDepth   = 3    // nested objects
	maxSchemas = 256  // subschemas of one tool
	maxValues  = 64   // values of one enum
)

// summary splits a description after its first sentence or line.
func summary(description string) (first, rest string) {
	description = strings.TrimSpace(description)
	first, _, _ = strings.Cut(description, "\n")
	first, _, _ = strings.Cut(first, ". ")
	return strings.TrimSpace(first), description[len(first):]
}

// A reader takes tools apart. It can be used again, which saves its memory.
type reader struct {
	root     string
	emit     func(field, string)
	queue    []subschema
	defs     map[string]gjson.Result // the definitions not yet read, by reference
	required []string
}

// read passes each piece of t's text to emit, and returns the names of its
// required parameters.
func (r *reader) read(t *Tool, emit func(field, string)) (required []string) {
	first, rest := summary(head(t.Description, maxText))
	emit(fieldName, t.Name)
	emit(fieldSummary, first)
	emit(fieldDetail, rest)
	for _, tag := range t.Tags {
		emit(fieldTags, tag)
	}
	*r = reader{root: t.Schema, emit: emit, queue: r.queue[:0], required: r.required[:0]}
	r.push(gjson.Parse(t.Schema), 0)
	// Breadth first, so that the limit cuts what is deepest.
	for i := 0; i < len(r.queue); i++ {
		r.readSchema(r.queue[i])
	}
	return r.required
}

type subschema struct {
	gjson.Result
	depth int
}

func (r *reader) push(s gjson.Result, depth int) {
	if s.IsObject() && depth <= maxDepth && len(r.queue) < maxSchemas {
		r.queue = append(r.queue, subschema{s, depth})
	}
}

func (r *reader) readSchema(s subschema) {
	s.ForEach(func(keyword, value gjson.Result) bool {
		switch keyword.Str {
		case "description":
			r.emit(fieldParamNotes, head(value.Str, maxText))
		case "const":
			r.emit(fieldValues, head(value.Str, maxText))
		case "enum":
			n := 0
			value.ForEach(func(_, v gjson.Result) bool {
				r.emit(fieldValues, head(v.Str, maxText))
				n++
				return n < maxValues
			})
		case "properties":
			value.ForEach(func(name, property gjson.Result) bool {
				r.emit(fieldParams, name.Str)
				r.push(property, s.depth+1)
				return len(r.queue) < maxSchemas
			})
		case "required":
			if s.depth == 0 {
				value.ForEach(func(_, name gjson.Result) bool {
					r.required = append(r.required, name.Str)
					return len(r.required) < maxValues
				})
			}
		case "items", "additionalProperties":
			r.push(value, s.depth)
		case "allOf", "anyOf", "oneOf", "prefixItems":
			value.ForEach(func(_, branch gjson.Result) bool {
				r.push(branch, s.depth)
				return true
			})
		case "$ref":
			r.push(r.resolve(value.Str), s.depth)
		}
		return true
	})
}

// resolve returns a definition the first time that it is referred to.
func (r *reader) resolve(ref string) gjson.Result {
	if r.defs == nil {
		r.defs = map[string]gjson.Result{}
		gjson.Parse(r.root).ForEach(func(keyword, defs gjson.Result) bool {
			if keyword.Str == "$defs" || keyword.Str == "definitions" {
				defs.ForEach(func(name, def gjson.Result) bool {
					r.defs["#/"+keyword.Str+"/"+name.Str] = def
					return true
				})
			}
			return true
		})
	}
	def := r.defs[ref]
	delete(r.defs, ref)
	return def
}
