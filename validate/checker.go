package validate

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/agentica-go/agentica/ir"
)

// A checker is a schema compiled for the general validator, jsonschema/v6.
type checker struct {
	compiled *jsonschema.Schema
	err      error

	guided   *ir.Schema   // what was compiled
	document ir.Object    // its JSON, with each part's index under nodeKey
	nodes    []*ir.Schema // the parts, as the schema had them
	branches bool         // some value is checked against several schemas
}

const nodeKey = "x-agentica-node"

func newChecker(tree *ir.Schema) *checker {
	c := &checker{}
	c.guided = (&ir.Rewriter{Change: func(s *ir.Schema) {
		c.nodes = append(c.nodes, s.Clone())
		s.Extra = ir.Object{{Key: nodeKey, Value: json.Number(strconv.Itoa(len(c.nodes) - 1))}}
		s.Description, s.Default, s.Format = "", nil, formatName(s.Format)
		c.branches = c.branches || s.AnyOf != nil || s.OneOf != nil || s.AllOf != nil
		isolateNames(s)
		dispatch(s, &s.OneOf)
		dispatch(s, &s.AnyOf)
	}}).Rewrite(tree)
	c.document = c.guided.Value()
	c.compiled, c.err = compile(c.document)
	return c
}

// isolateNames moves the rules for keys into an allOf of their own. The general
// validator reuses the memory that holds their failure's place, but not an allOf's.
func isolateNames(s *ir.Schema) {
	const isolated = nodeKey
	if s.PropertyNames != nil && s.Title != isolated {
		s.AllOf = append(s.AllOf, &ir.Schema{Title: isolated, PropertyNames: s.PropertyNames})
		s.PropertyNames = nil
	}
}

// dispatch respells a discriminated union as conditions. The validator then
// tries one variant rather than all, and reports only that one's faults.
func dispatch(s *ir.Schema, union *[]*ir.Schema) {
	key, tags := ir.Discriminator(*union)
	if key == "" {
		return
	}
	tagged := func(tags []string) *ir.Schema {
		tag := &ir.Schema{}
		for _, t := range tags {
			tag.Enum = append(tag.Enum, t)
		}
		return &ir.Schema{Types: ir.ObjectType, Properties: []*ir.Property{{Name: key, Schema: tag, Required: true}}}
	}
	s.AllOf = append(s.AllOf, tagged(slices.Concat(tags...)))
	for i, variant := range *union {
		s.AllOf = append(s.AllOf, &ir.Schema{Rare: ir.Rare{If: tagged(tags[i]), Then: variant}})
	}
	*union = nil
}

var errFormat = errors.New("wrong format")

// formatName returns the name under which the general validator knows our
// check of a format, or "" for one that only annotates.
func formatName(format string) string {
	switch {
	case !Asserts(format):
		return ""
	case format == "regex": // it keeps that name for its pattern engine
		return "regular expression"
	}
	return format
}

const documentURL = "agentica:///schema.json"

func compile(document ir.Object) (*jsonschema.Schema, error) {
	c := jsonschema.NewCompiler()
	c.AssertFormat()
	for name, valid := range formats() {
		c.RegisterFormat(&jsonschema.Format{Name: formatName(name), Validate: func(v any) error {
			if text, ok := v.(string); ok && !valid(text) {
				return errFormat
			}
			return nil
		}})
	}
	c.UseLoader(jsonschema.SchemeURLLoader{}) // the default one reads files
	c.UseRegexpEngine(func(source string) (jsonschema.Regexp, error) {
		return enginePattern{&Pattern{Source: source}}, nil
	})
	v, err := jsonschema.UnmarshalJSON(strings.NewReader(ir.JSON(document)))
	if err == nil {
		err = c.AddResource(documentURL, v)
	}
	if err != nil {
		return nil, err
	}
	return c.Compile(documentURL)
}

// check validates well-formed text. The error says why it could not.
func (c *checker) check(text string) (*jsonschema.ValidationError, error) {
	if c.err != nil {
		return nil, fmt.Errorf("unusable schema: %w", c.err)
	}
	s := Scanner{text: text, room: math.MaxInt32}
	s.begin()
	v := s.Any()
	if c.branches && !affordable(c.guided, v, new(workLimit(len(text)))) {
		return nil, errAmbiguous
	}
	failure, _ := errors.AsType[*jsonschema.ValidationError](c.compiled.Validate(v))
	return failure, nil
}

// affordable reports whether validating v would stay within a budget of steps.
func affordable(s *ir.Schema, v any, budget *int) bool {
	var visit func(s *ir.Schema, v any, hops int)
	visit = func(s *ir.Schema, v any, hops int) {
		const maxHops = 64 // references that consume nothing; the validator stops at a cycle too
		if s == nil || hops > maxHops || *budget < 0 {
			return
		}
		*budget--
		if s.Ref != nil {
			visit(s.Ref.Schema, v, hops+1)
		}
		for _, list := range [...][]*ir.Schema{s.AllOf, s.AnyOf, s.OneOf} {
			for _, sub := range list {
				visit(sub, v, hops+1)
			}
		}
		if s.If != nil && !otherTag(s.If, v) {
			visit(s.Then, v, hops+1)
		}
		visit(s.Else, v, hops+1)
		switch v := v.(type) {
		case map[string]any:
			for key, member := range v {
				visit(memberSchema(s, key), member, 0)
			}
		case []any:
			for i, item := range v {
				visit(itemSchema(s, i), item, 0)
			}
		}
	}
	visit(s, v, 0)
	return *budget >= 0
}

// otherTag reports whether v surely fails a condition of the form that dispatch writes.
func otherTag(condition *ir.Schema, v any) bool {
	if len(condition.Properties) != 1 || !condition.Properties[0].Required || condition.Properties[0].Schema.Enum == nil {
		return false
	}
	object, _ := v.(map[string]any)
	tag, isString := object[condition.Properties[0].Name].(string)
	return !isString || !slices.Contains(condition.Properties[0].Schema.Enum, any(tag))
}

// memberSchema returns what s itself asks of an object's member, or nil.
func memberSchema(s *ir.Schema, key string) *ir.Schema {
	if p := s.Property(key); p != nil {
		return p.Schema
	}
	if s.PatternProperties != nil {
		return nil
	}
	return s.AdditionalProperties
}

// itemSchema returns what s itself asks of an array's item, or nil.
func itemSchema(s *ir.Schema, i int) *ir.Schema {
	if i < len(s.PrefixItems) {
		return s.PrefixItems[i]
	}
	return s.Items
}

// node returns the part of the schema that a failure is about, or an empty one.
func (c *checker) node(failure *jsonschema.ValidationError) *ir.Schema {
	_, fragment, _ := strings.Cut(failure.SchemaURL, "#")
	pointer, _ := url.PathUnescape(fragment)
	keys := ir.SplitPointer(pointer)
	v, ok := ir.Lookup(c.document, append(keys, nodeKey)...)
	if n := len(keys); !ok && n >= 2 && keys[n-2] == "anyOf" { // the half of a nullable schema that is not null
		v, _ = ir.Lookup(c.document, append(keys[:n-2], nodeKey)...)
	}
	if index, ok := v.(json.Number); ok {
		if i, err := strconv.Atoi(string(index)); err == nil && i >= 0 && i < len(c.nodes) {
			return c.nodes[i]
		}
	}
	return &ir.Schema{}
}
