package loader

import (
	"cmp"
	"go/ast"
	"go/types"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/agentica-go/agentica/internal/override"
	"github.com/agentica-go/agentica/ir"
)

// Protobuf types are described as protojson has them, from what protoc-gen-go
// wrote: tags, wrapper types and tables of names. A message stays a struct, so
// overrides and host-only fields work on it as on any other.

const (
	protoreflectPath = "google.golang.org/protobuf/reflect/protoreflect"
	knownTypesPath   = "google.golang.org/protobuf/types/known/"
)

// message reports whether t is a protobuf message, or only embeds one.
func message(t types.Type) (is, embeds bool) {
	path, ok := method(t, "ProtoReflect", "()("+protoreflectPath+".Message)")
	_, isStruct := t.Underlying().(*types.Struct)
	return ok && isStruct && len(path) == 0, ok && len(path) > 0
}

func (b *builder) codec(name string) ir.TypeExpr {
	return b.named("github.com/agentica-go/agentica/runtime/protobuf", "protobuf", name)
}

// wellKnown describes a type that protojson gives a form of its own, or returns nil.
func (b *builder) wellKnown(t types.Type) *ir.Schema {
	name, ok := strings.CutPrefix(typeID(t), knownTypesPath)
	if !ok {
		return nil
	}
	s, codec := &ir.Schema{Types: ir.String}, "Message"
	switch name {
	case "timestamppb.Timestamp":
		s.Format = "date-time"
	case "durationpb.Duration":
		s.Pattern, s.Description = `^-?(0|[1-9][0-9]*)(\.[0-9]{1,9})?s$`, `Seconds, such as "90s" or "0.5s".`
	case "fieldmaskpb.FieldMask":
		s.Description = `Paths between commas, such as "title,author.displayName".`
	case "anypb.Any":
		s.Types, s.Properties = ir.ObjectType, []*ir.Property{{Name: "@type", Schema: &ir.Schema{Types: ir.String}}}
		s.Description = `A message's fields, with its type in "@type" as "type.googleapis.com/package.Message".`
	case "structpb.Struct":
		s.Types = ir.ObjectType
	case "structpb.ListValue":
		s.Types = ir.Array
	case "structpb.Value":
		s.Types = ir.ObjectType | ir.Array | ir.String | ir.Number | ir.Boolean | ir.Null
	case "structpb.NullValue":
		s.Types, codec = ir.Null, "Enum"
	default:
		value, _, _ := types.LookupFieldOrMethod(t, true, nil, "Value")
		if value == nil || !strings.HasPrefix(name, "wrapperspb.") {
			return nil
		}
		s = ir.InputView().Of(b.protoValue(value.Type()))
	}
	s.Go = &ir.Go{Kind: ir.GoJSON, Codec: b.codec(codec)}
	return s
}

// protobuf describes a message or an enum, or returns nil for any other type.
func (b *builder) protobuf(t types.Type) *ir.Schema {
	is, embeds := message(t)
	switch {
	case embeds:
		return b.flaw(opaque(), bothSides, "give the embedded field a name", "%s embeds a protobuf message", b.spell(t))
	case is:
		return b.protoMessage(types.Unalias(t).(*types.Named))
	case isBasic(t, types.IsInteger) && hasMethod(t, "Number", "()("+protoreflectPath+".EnumNumber)"):
		return b.protoEnum(types.Unalias(t).(*types.Named))
	}
	return nil
}

func (b *builder) protoEnum(t *types.Named) *ir.Schema {
	s := &ir.Schema{Types: ir.String, Go: &ir.Go{Kind: ir.GoJSON, Codec: b.codec("Enum")}}
	var table *ast.CompositeLit
	if v := t.Obj().Pkg().Scope().Lookup(t.Obj().Name() + "_value"); v != nil {
		table, _ = b.decl(v).expr.(*ast.CompositeLit)
	}
	if table == nil {
		return b.flaw(s, bothSides, "generate it again with protoc-gen-go", "%s has no table of its values' names", b.spell(t))
	}
	constants := b.constantsOf(t.Obj()) // in the table's order
	var lines []string
	for i, entry := range table.Elts {
		name, _ := strconv.Unquote(types.ExprString(entry.(*ast.KeyValueExpr).Key))
		s.Enum = append(s.Enum, name)
		if i < len(constants) && b.decl(constants[i]).doc != "" {
			lines = append(lines, "- "+ir.JSON(name)+": "+strings.Join(strings.Fields(b.decl(constants[i]).doc), " "))
		}
	}
	s.Description = strings.Join(lines, "\n")
	return s
}

func (b *builder) protoMessage(t *types.Named) *ir.Schema {
	s := closedObject()
	s.Go.Hidden, s.Go.Codec = true, b.codec("Message")
	add := func(v *types.Var, tag reflect.StructTag, oneof *ir.Oneof) {
		if !b.decl(v).has("ignore") {
			s.Properties = append(s.Properties, b.protoField(v, strings.Split(tag.Get("protobuf"), ","), oneof))
		}
	}
	st := t.Underlying().(*types.Struct)
	for i := range st.NumFields() {
		v, tag := st.Field(i), reflect.StructTag(st.Tag(i))
		switch {
		case tag.Get("protobuf") == "" && tag.Get("protobuf_oneof") == "":
		case !v.Exported():
			return b.flaw(s, bothSides, "generate it with --go_opt=default_api_level=API_HYBRID, or declare its schema in "+override.FileName,
				"%s uses protobuf's opaque API, which hides its fields", b.spell(t))
		case tag.Get("protobuf") != "":
			add(v, tag, nil)
		default:
			for _, wrapper := range b.oneofWrappers(t, v) {
				inner := wrapper.Type().Underlying().(*types.Struct)
				add(inner.Field(0), reflect.StructTag(inner.Tag(0)), &ir.Oneof{Name: v.Name(), Wrapper: b.expr(wrapper.Type())})
			}
		}
	}
	return s
}

// oneofWrappers returns the structs that a message's oneof can hold.
func (b *builder) oneofWrappers(t *types.Named, oneof *types.Var) []*types.TypeName {
	return members(b.sources, t.Obj().Pkg(), func(obj *types.TypeName) bool {
		return strings.HasPrefix(obj.Name(), t.Obj().Name()+"_") && types.AssignableTo(types.NewPointer(obj.Type()), oneof.Type())
	})
}

// protoField reads a tag such as "bytes,1,opt,name=order_id,json=orderId,proto3".
func (b *builder) protoField(v *types.Var, tag []string, oneof *ir.Oneof) *ir.Property {
	option := func(key string) string {
		for _, part := range tag {
			if value, ok := strings.CutPrefix(part, key+"="); ok {
				return value
			}
		}
		return ""
	}
	d, s := b.decl(v), b.protoValue(v.Type())
	s.Description, s.Deprecated = ir.JoinText(d.doc, s.Description), deprecated(d.doc)
	// Empty bytes are written if the field knows whether it was set.
	presence := !slices.Contains(tag, "rep") && (slices.Contains(tag, "oneof") || !slices.Contains(tag, "proto3"))
	return &ir.Property{
		Name: cmp.Or(option("json"), option("name")), Schema: s, Required: slices.Contains(tag, "req"), NoLint: d.noLint(), Pos: d.pos,
		Field: &ir.Field{Name: v.Name(), OmitZero: presence, OmitEmpty: !presence, Oneof: oneof},
	}
}

// protoValue describes the type of a message's field.
func (b *builder) protoValue(t types.Type) *ir.Schema {
	s := b.schema(t)
	switch u := t.(type) {
	case *types.Slice:
		if s.Items != nil {
			s.Items = b.protoValue(u.Elem())
		}
	case *types.Map:
		s.AdditionalProperties = b.protoValue(u.Elem())
	}
	switch held := s.Go; {
	case held.Kind == ir.GoFloat:
		held.Codec = b.codec("Float")
	case held.Bits == 64:
		held.Quoted, held.Hidden = true, true
	}
	return s
}

// separateOneofs lets an object have at most one member of each oneof. It runs
// once overrides have settled which there are, and under what names.
func separateOneofs(s *ir.Schema) {
	groups := map[string][]string{}
	for _, p := range s.Properties {
		if p.Field != nil && p.Field.Oneof != nil && p.Host == "" {
			groups[p.Field.Oneof.Name] = append(groups[p.Field.Oneof.Name], p.Name)
		}
	}
	for _, p := range s.Properties {
		if p.Field == nil || p.Field.Oneof == nil {
			continue
		}
		group := groups[p.Field.Oneof.Name]
		i := slices.Index(group, p.Name)
		if i < 0 || i == len(group)-1 {
			continue
		}
		if i == 0 {
			s.Description = ir.JoinText(s.Description, "At most one of "+strings.Join(group, ", ")+" is set.")
		}
		later := &ir.Schema{}
		for _, name := range group[i+1:] {
			later.Properties = append(later.Properties, &ir.Property{Name: name, Schema: &ir.Schema{Never: true}})
		}
		s.DependentSchemas = append(slices.Clip(s.DependentSchemas), &ir.Property{Name: p.Name, Schema: later})
	}
}
