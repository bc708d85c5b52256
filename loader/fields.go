package loader

import (
	"cmp"
	"go/types"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/agentica-go/agentica/internal/names"
	"github.com/agentica-go/agentica/internal/override"
	"github.com/agentica-go/agentica/ir"
)

// A field is a struct's field or a function's parameter, with its json tag read.
type field struct {
	v      *types.Var
	tag    reflect.StructTag
	goName string
	// name is the JSON key, and tagged says that the tag gave it.
	name                                 string
	tagged                               bool
	skipped, omitEmpty, omitZero, quoted bool
	param                                bool
	// hiddenVia says that an embedded struct on the way is ignored.
	hiddenVia bool
	// index and via are the way to it through embedded structs.
	index []int
	via   []*types.Var
	root  *types.Struct
}

func newField(v *types.Var, tag string, via []*types.Var) *field {
	f := &field{v: v, tag: reflect.StructTag(tag), goName: v.Name(), name: v.Name(), via: via}
	json := f.tag.Get("json")
	parts := strings.Split(json, ",")
	if f.skipped = json == "-"; !f.skipped && validKey(parts[0]) {
		f.name, f.tagged = parts[0], true
	}
	has := func(option string) bool { return slices.Contains(parts[1:], option) }
	elem, pointers := deref(v.Type())
	f.omitEmpty, f.omitZero = has("omitempty"), has("omitzero")
	f.quoted = has("string") && pointers <= 1 && isBasic(elem, types.IsBoolean|types.IsInteger|types.IsFloat|types.IsString)
	return f
}

// validKey reports whether encoding/json takes a tag's name.
func validKey(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
	})
}

// host returns the name of the application's value that fills f, if one does.
func (f *field) host() string {
	option, name, _ := strings.Cut(f.tag.Get("agentica"), "=")
	if option != "host" {
		return ""
	}
	return cmp.Or(name, names.Snake(f.goName))
}

// structFields returns the fields that encoding/json sees in st, in its order,
// and those that the application fills.
func (b *builder) structFields(st *types.Struct) []*field {
	type level struct {
		st    *types.Struct
		index []int
		via   []*types.Var
		// twice says that another way as short leads here, so that its fields clash with themselves.
		twice  bool
		hidden bool
	}
	var found, hosts []*field
	var visited []types.Type
	for current := []*level{{st: st}}; current != nil; {
		var next []*level
		queued := len(visited)
		for _, l := range current {
			for i := range l.st.NumFields() {
				f := newField(l.st.Field(i), l.st.Tag(i), l.via)
				f.root, f.index, f.hiddenVia = st, append(slices.Clip(l.index), i), l.hidden
				elem, _ := deref(f.v.Type())
				inner, isStruct := elem.Underlying().(*types.Struct)
				embeds := f.v.Embedded() && (isStruct || isInvalid(elem))
				switch {
				case f.skipped || !f.v.Exported() && !embeds:
					if option := f.tag.Get("agentica"); f.host() != "" {
						hosts = append(hosts, f)
					} else if option != "" && option != "ignore" {
						b.errorf(b.decl(f.v).pos, "correct the tag", "%s: %v", f.goName, checkTags(f))
					}
				case !f.v.Embedded() || !isStruct || f.tagged || f.host() != "":
					if found = append(found, f); l.twice {
						found = append(found, f)
					}
				default:
					if err := checkTags(f); err != nil && !b.ignored(f) {
						b.errorf(b.decl(f.v).pos, "correct the tag", "%s: %v", f.goName, err)
					}
					if at := slices.IndexFunc(visited, func(t types.Type) bool { return types.Identical(t, elem) }); at >= queued {
						next[at-queued].twice = true
					} else if at < 0 && !types.Identical(inner, st) {
						b.guard(elem)
						visited = append(visited, elem)
						next = append(next, &level{st: inner, index: f.index, via: append(slices.Clip(l.via), f.v), hidden: b.ignored(f)})
					}
				}
			}
		}
		current = next
	}
	fields := dominant(found)
	// A shadowed host-only field is filled all the same.
	for _, f := range found {
		if f.host() != "" && !slices.Contains(fields, f) && !slices.Contains(hosts, f) {
			hosts = append(hosts, f)
		}
	}
	for _, f := range hosts {
		f.name = "-" + f.path() // no key, but a name that is the property's alone
	}
	fields = append(fields, hosts...)
	slices.SortFunc(fields, func(a, b *field) int { return slices.Compare(a.index, b.index) })
	return fields
}

// dominant keeps for each key the shallowest field, or among several such the
// one with a tag. A tie leaves none. The fields come by depth.
func dominant(fields []*field) (kept []*field) {
	byName := map[string][]*field{}
	for _, f := range fields {
		if rivals := byName[f.name]; rivals == nil || len(rivals[0].index) == len(f.index) {
			byName[f.name] = append(rivals, f)
		}
	}
	for _, rivals := range byName {
		if len(rivals) > 1 {
			rivals = slices.DeleteFunc(rivals, func(f *field) bool { return !f.tagged })
		}
		if len(rivals) == 1 {
			kept = append(kept, rivals[0])
		}
	}
	return kept
}

// path selects f from the outermost struct, as in "Audit.Owner".
func (f *field) path() string {
	var path []string
	for _, v := range f.via {
		path = append(path, v.Name())
	}
	return strings.Join(append(path, f.goName), ".")
}

func closedObject() *ir.Schema {
	return &ir.Schema{Types: ir.ObjectType, AdditionalProperties: &ir.Schema{Never: true}, Go: &ir.Go{Kind: ir.GoStruct}}
}

func (b *builder) structObject(t types.Type, st *types.Struct) *ir.Schema {
	s := b.object(b.structFields(st))
	private := st.NumFields() > 0
	for f := range st.Fields() {
		private = private && !f.Exported() && !f.Embedded() && f.Name() != "_"
	}
	if private && s.Properties == nil {
		b.flaw(s, bothSides, "export its fields, or give it text or JSON methods", "%s has no exported fields, so it is always {}", b.spell(t)).Flaw.Warning = true
	}
	return s
}

func (b *builder) object(fields []*field) *ir.Schema {
	s := closedObject()
	for _, f := range fields {
		if !b.ignored(f) {
			s.Properties = append(s.Properties, b.property(f))
		} else {
			s.Go.Hidden = true
		}
	}
	return s
}

func (b *builder) ignored(f *field) bool {
	if f.host() != "" {
		return false
	}
	return f.param && f.skipped || f.tag.Get("agentica") == "ignore" || f.tag.Get("jsonschema") == "-" || b.decl(f.v).has("ignore") ||
		f.hiddenVia
}

func (b *builder) property(f *field) *ir.Property {
	d := b.decl(f.v)
	p := &ir.Property{
		Name: f.name, Host: f.host(), NoLint: d.noLint(), Pos: d.pos,
		Field: &ir.Field{Name: f.goName, OmitEmpty: f.omitEmpty, OmitZero: f.omitZero},
	}
	var reachable bool
	p.Field.Via, reachable = b.embedded(f.root, f.via, f.v)
	reachable = reachable && (f.param || b.visible(f.v))
	if p.Host != "" {
		elem, pointers := deref(f.v.Type())
		p.Schema = opaque()
		p.Schema.Go.Pointers, p.Schema.Go.Type = pointers, b.expr(elem)
		if !reachable {
			b.errorf(d.pos, "export it", "the host-only field %s cannot be set from package %s", f.goName, b.pkg.Name())
		}
		return p
	}
	if !reachable {
		p.Schema = b.flaw(opaque(), bothSides, "hide it in "+override.FileName, "it lies in an unexported embedded struct that package %s cannot reach", b.pkg.Name())
		return p
	}
	s := b.schema(f.v.Type())
	// API clients' option structs have only url tags, which say the same.
	optional := f.omitEmpty || f.omitZero || f.tag.Get("json") == "" && slices.Contains(strings.Split(f.tag.Get("url"), ",")[1:], "omitempty")
	s.Nullable = s.Nullable || s.Go.Pointers > 0 && !optional
	s.Description, s.Deprecated = ir.JoinText(d.doc, s.Description), deprecated(d.doc)
	s.Go.Quoted = f.quoted && (s.Ref != nil || s.Go.Kind <= ir.GoNumber)
	p.Schema, p.Required = s, !optional && s.Go.Pointers == 0
	b.untagged[p.Field] = f
	return p
}
