package loader

import (
	"cmp"
	"go/types"

	"github.com/agentica-go/agentica/internal/override"
	"github.com/agentica-go/agentica/ir"
)

const hideIt = `hide the field with json:"-" or in ` + override.FileName

// schema describes a use of t. The result and its Go are the caller's to change.
func (b *builder) schema(t types.Type) *ir.Schema {
	if s := b.reference(t); s != nil {
		return s
	}
	t, pointers := deref(t)
	wrapper := wrapped(t)
	if wrapper != nil {
		b.guard(t)
		t = wrapper.Type()
	}
	s := standard(t)
	if s == nil {
		if named, ok := types.Unalias(t).(*types.Named); ok {
			s = &ir.Schema{Ref: b.def(named, t), Go: &ir.Go{}}
		} else {
			s = b.encoded(t)
			b.validateMethods(s, t)
		}
	}
	s.Go.Pointers, s.Go.Type = pointers, b.expr(t)
	if wrapper != nil {
		s.Nullable, s.Go.Wrapper = true, wrapper.Name()
	}
	return s
}

// def returns the one Def of a named type, which the source spelled as used.
func (b *builder) def(t *types.Named, used types.Type) *ir.Def {
	if def, ok := b.defs.At(t).(*ir.Def); ok {
		return def
	}
	// Types that refer to this one while it is being described keep only the Def.
	def := &ir.Def{Name: readableName(t), ID: typeID(t), Pos: b.decl(t.Obj()).pos}
	b.defs.Set(t, def)
	byReference := b.objects.byReference
	b.objects.byReference = false // a named type is data throughout, wherever it is used
	b.define(def, t)
	b.objects.byReference = byReference
	if def.Schema.Go.Type == "" {
		def.Schema.Go.Type = b.expr(used) // an alias may be its only public name
	}
	return def
}

func (b *builder) define(def *ir.Def, t *types.Named) {
	b.guard(t)
	d := b.decl(t.Obj())
	s := cmp.Or(known(t), b.wellKnown(t))
	if s == nil {
		s = b.encoded(t)
		s.Description, s.Deprecated = ir.JoinText(d.doc, s.Description), deprecated(d.doc)
	}
	s.Go.Type = b.expr(t)
	for _, p := range s.Properties {
		p.NoLint = append(p.NoLint, d.noLint()...)
	}
	nameElement(def, s)
	b.validateMethods(s, t)
	def.Schema = b.declare(s, d)
}

// nameElement makes a named type of an unnamed struct in the collection s. Its
// fields may refer to the collection, and so copy it, before all have their tags.
func nameElement(def *ir.Def, s *ir.Schema) {
	for s.Ref == nil && (s.Items != nil || s.Go.Kind == ir.GoMap) {
		if s = cmp.Or(s.Items, s.AdditionalProperties); s.Go.Kind != ir.GoStruct {
			continue
		}
		object := *s
		*s = ir.Schema{
			Ref: &ir.Def{Name: def.Name + "Item", Schema: &object, Pos: def.Pos}, Nullable: s.Nullable,
			Go: &ir.Go{Pointers: s.Go.Pointers, Wrapper: s.Go.Wrapper, Type: s.Go.Type},
		}
		object.Nullable, object.Go.Pointers, object.Go.Wrapper = false, 0, ""
	}
}

// declare returns the schema that a directive puts in the place of s, or else s.
func (b *builder) declare(s *ir.Schema, d *decl) *ir.Schema {
	directive := d.directive("schema")
	if directive == nil {
		return s
	}
	v, err := ir.ParseJSON([]byte(directive.args))
	var declared *ir.Schema
	if err == nil {
		declared, err = override.ReadSchema(v)
	}
	if err == nil {
		s, err = override.Declare(s, declared)
	}
	if err != nil {
		b.errorf(directive.pos, `write a JSON Schema on one line, such as {"type":"string"}`, "%s: %v", directive, err)
		return opaque()
	}
	return s
}

// opaque is the schema of any value that is left to encoding/json.
func opaque() *ir.Schema { return &ir.Schema{Go: &ir.Go{Kind: ir.GoJSON}} }

// encoded describes t as encoding/json treats it: by its methods if it has any, else by its structure.
func (b *builder) encoded(t types.Type) *ir.Schema {
	if types.IsInterface(t) || isInvalid(t) {
		return b.structure(t)
	}
	if s := b.protobuf(t); s != nil {
		return s
	}
	readsJSON, writesJSON := hasMethod(t, "UnmarshalJSON", unmarshals), hasMethod(t, "MarshalJSON", marshals)
	readsText, writesText := hasMethod(t, "UnmarshalText", unmarshals), hasMethod(t, "MarshalText", marshals)
	switch {
	case writesJSON && readsJSON:
		return b.undeclared(t, bothSides, "MarshalJSON")
	case writesJSON && readsText, readsJSON && writesText:
		return b.undeclared(t, bothSides, "JSON and text methods")
	case writesJSON:
		return b.undeclared(t, output, "MarshalJSON")
	case readsJSON:
		return b.undeclared(t, input, "UnmarshalJSON")
	case !readsText && !writesText:
		return b.structure(t)
	}
	s := ir.Builtin(ir.GoText, 0, "")
	switch {
	case readsText && writesText:
	case isBasic(t, types.IsString):
		s.Go.Kind = ir.GoJSON // a string on either side, with the method or without
		if readsText && !writesText {
			b.enumerate(s, t)
		}
	case readsText:
		b.flaw(s, output, "add the method", "%s has UnmarshalText but no MarshalText, so it is not written as it is read", b.spell(t))
	default:
		b.flaw(s, input, "add the method", "%s has MarshalText but no UnmarshalText, so it is not read as it is written", b.spell(t))
	}
	return s
}

// undeclared describes a type with its own JSON methods, which is a flaw on the sides that they serve.
func (b *builder) undeclared(t types.Type, sides side, methods string) *ir.Schema {
	if s := promotedKnown(t); s != nil {
		if path, _ := method(t, "UnmarshalJSON", unmarshals); len(path) != 1 {
			b.flaw(s, input, b.declareIt(t), "%s has its own UnmarshalJSON, so what it embeds does not describe it", b.spell(t))
		}
		return s
	}
	s := b.structure(t)
	if s.Flaw != nil && !s.Flaw.Warning {
		sides = bothSides
	}
	what := "its underlying type does not describe it"
	if s.Go.Kind == ir.GoStruct {
		what = "its fields do not describe it"
	}
	b.flaw(s, sides, b.declareIt(t), "%s has its own %s, so %s", b.spell(t), methods, what)
	return s
}

// declareIt tells how to give t a schema.
func (b *builder) declareIt(t types.Type) string {
	const example = `{"type":"string"}`
	named, ok := types.Unalias(t).(*types.Named)
	switch {
	case !ok:
		return "say what it looks like: add " + directivePrefix + "schema " + example + " to the field"
	case named.Obj().Pkg() != b.pkg:
		return "say what it looks like: in " + override.FileName + ", under types, add an entry such as " + typeID(t) + ": {schema: {type: string}}"
	}
	return "say what it looks like: add " + directivePrefix + "schema " + example + " to " + named.Obj().Name() + " (" + b.near(b.decl(named.Obj()).pos) + ")"
}

// structure describes t by its underlying type.
func (b *builder) structure(t types.Type) *ir.Schema {
	switch u := t.Underlying().(type) {
	case *types.Basic:
		if s := basic(u); s != nil {
			b.enumerate(s, t)
			return s
		}
	case *types.Slice:
		if isByte(u.Elem()) {
			return ir.Builtin(ir.GoBytes, 0, "")
		}
		return &ir.Schema{Types: ir.Array, Items: b.schema(u.Elem()), Go: &ir.Go{Kind: ir.GoSlice}}
	case *types.Array:
		n := int(u.Len())
		return &ir.Schema{Types: ir.Array, Items: b.schema(u.Elem()), MinItems: &n, MaxItems: &n, Go: &ir.Go{Kind: ir.GoArray}}
	case *types.Map:
		elem := b.schema(u.Elem())
		elem.Nullable = elem.Nullable || elem.Go.Pointers > 0
		return &ir.Schema{Types: ir.ObjectType, PropertyNames: b.mapKey(u.Key()), AdditionalProperties: elem, Go: &ir.Go{Kind: ir.GoMap}}
	case *types.Struct:
		return b.structObject(t, u)
	case *types.Interface:
		return b.dynamic(t, u)
	case *types.Pointer:
		return b.flaw(opaque(), bothSides, "use a plain pointer, or make it an alias", "%s is a named pointer type", b.spell(t))
	}
	if isInvalid(t) {
		return b.flaw(opaque(), bothSides, "", typeError)
	}
	return b.flaw(opaque(), bothSides, "use another type, or "+hideIt, "%s has no JSON form", b.spell(t))
}

func basic(t *types.Basic) *ir.Schema {
	bits := map[types.BasicKind]int{
		types.Int8: 8, types.Int16: 16, types.Int32: 32, types.Uint8: 8, types.Uint16: 16, types.Uint32: 32, types.Float32: 32,
	}[t.Kind()]
	if bits == 0 {
		bits = 64
	}
	switch info := t.Info(); {
	case info&types.IsBoolean != 0:
		return ir.Builtin(ir.GoBool, 0, "")
	case info&types.IsString != 0:
		return ir.Builtin(ir.GoString, 0, "")
	case info&types.IsUnsigned != 0:
		return ir.Builtin(ir.GoUint, bits, "")
	case info&types.IsInteger != 0:
		return ir.Builtin(ir.GoInt, bits, "")
	case info&types.IsFloat != 0:
		return ir.Builtin(ir.GoFloat, bits, "")
	}
	return nil
}

// isByte reports whether encoding/json writes a slice of t as base64.
func isByte(t types.Type) bool {
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Kind() == types.Uint8 && !hasMethod(t, "MarshalJSON", marshals) && !hasMethod(t, "MarshalText", marshals)
}

// mapKey describes a key. One that refers to a named type is written out by [builder.applyTags].
func (b *builder) mapKey(t types.Type) *ir.Schema {
	reads, writes := hasMethod(t, "UnmarshalText", unmarshals), hasMethod(t, "MarshalText", marshals)
	isString := isBasic(t, types.IsString)
	var s *ir.Schema
	switch {
	case types.IsInterface(t), isInvalid(t):
	case isString && reads && writes:
		// encoding/json reads such a key with its method, and writes it as it is.
		s = ir.Builtin(ir.GoText, 0, "")
	case reads || writes && !isString:
		s = ir.Builtin(ir.GoText, 0, "")
		if k := known(t); k != nil && k.Go.Kind == ir.GoText {
			s = k
		} else if typeID(t) == "time.Time" {
			s.Format = "date-time"
		}
		if !reads {
			b.flaw(s, input, "add the method", "the key %s has MarshalText but no UnmarshalText", b.spell(t))
		} else if !writes {
			b.flaw(s, output, "add the method", "the key %s has UnmarshalText but no MarshalText", b.spell(t))
		}
	case isBasic(t, types.IsString|types.IsInteger):
		s = basic(t.Underlying().(*types.Basic))
		if named := b.schema(t); named.Ref != nil && named.Ref.Schema != nil && named.Ref.Schema.Flaw == nil && named.Ref.Schema.Go.Kind == s.Go.Kind {
			s = named
		}
		s.Go.Quoted = !isString
	}
	if _, pointers := deref(t); s == nil || pointers > 0 {
		return b.flaw(opaque(), bothSides, "use a string, an integer or a type with text methods", "%s cannot be the key of a JSON object", b.spell(t))
	}
	s.Go.Type = b.expr(t)
	return s
}
