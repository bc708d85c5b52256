package dialect

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/agentica-go/agentica/ir"
)

const (
	// inlineSize is the most that a type may weigh and still be written out at each use.
	inlineSize = 32
	// inlineBudget is how many schemas repetition may add for a target without $ref.
	inlineBudget = 1000
)

// A writer turns nodes into JSON.
type writer struct {
	*lowerer
	uses, sizes map[*node]int

	defNames *Names
	defs     map[*node]string
	queue    []*node

	// Without $ref, a shared type is left out where it recurs or lies deeper than reach.
	open            map[*node]bool
	reach, budget   int
	omitted         bool
	props, literals int // for the limits of strict mode
	characters      int
}

func (l *lowerer) write(root *node) ir.Object {
	uses := map[*node]int{}
	var count func(*node)
	count = func(n *node) {
		if uses[n]++; uses[n] == 1 {
			for _, c := range n.children() {
				count(c)
			}
		}
	}
	count(root)

	for reach := math.MaxInt; ; reach = min(reach-1, 12) {
		w := &writer{
			lowerer: l, uses: uses, sizes: map[*node]int{},
			defNames: newNames(&nameRule{length: 64}, nil), defs: map[*node]string{},
			open: map[*node]bool{}, reach: reach, budget: len(l.all) + inlineBudget,
		}
		o := w.document(root)
		if l.inline && w.budget < 0 && reach > 0 {
			continue
		}
		if w.omitted {
			l.note(Shortened, "", "the target has no $ref, so recursive or deeply repeated types are not spelled out")
		}
		w.checkStrict(root)
		return o
	}
}

func (w *writer) document(root *node) ir.Object {
	o := w.inPlace(root, root, false)
	var defs ir.Object
	for i := 0; i < len(w.queue); i++ { // writing one may queue more
		defs.Add(w.defs[w.queue[i]], w.inPlace(w.queue[i], w.queue[i], false))
	}
	if defs != nil {
		o.Add("$defs", defs)
	}
	return o
}

// size weighs what n expands to. A node that reaches a cycle is past the limit.
func (w *writer) size(n *node) int {
	if size, ok := w.sizes[n]; ok {
		return size
	}
	w.sizes[n] = inlineSize + 1
	size := 1 + len(n.values)/8 + len(n.description)/400
	for _, c := range n.children() {
		size = min(size+w.size(c), inlineSize+1)
	}
	w.sizes[n] = size
	return size
}

// use writes a node where it is used. With orNull it also accepts null.
func (w *writer) use(n *node, orNull bool) ir.Object {
	body := n.body()
	if w.uses[body] < 2 || !w.inline && w.size(body) <= inlineSize {
		return w.inPlace(n, body, orNull)
	}
	if w.inline {
		return w.repeat(n, body, orNull)
	}

	if w.defs[body] == "" {
		name := cmp.Or(body.name, "Type")
		if w.defNames.lowered[name] != "" {
			name += " " + strconv.Itoa(len(w.queue))
		}
		for w.defNames.lowered[name] != "" {
			name += "_"
		}
		w.defs[body] = w.defNames.Add(name)
		w.characters += len(w.defs[body])
		w.queue = append(w.queue, body)
	}
	o := ir.Object{{Key: "$ref", Value: "#/$defs/" + w.defs[body]}}
	if (orNull || n.nullable) && !body.nullable {
		o = anyOf(o, nullSchema())
	}
	if n == body || n.description == "" && n.keywords == nil {
		return o
	}
	if w.strict && o[0].Key == "$ref" { // nothing may stand beside it
		o = anyOf(o)
	}
	return described(append(o, n.keywords...), n.description)
}

// repeat writes a shared node for a target without $ref.
func (w *writer) repeat(n, body *node, orNull bool) ir.Object {
	leaf := len(body.children()) == 0
	if leaf || !w.open[body] && len(w.open) < w.reach && w.budget >= 0 {
		w.open[body] = true
		defer delete(w.open, body)
		return w.inPlace(n, body, orNull)
	}
	w.omitted = true
	stub := &node{typ: body.typ, nullable: n.nullable || body.nullable, description: n.description}
	if body.typ == ir.Array {
		stub.items = &node{}
	}
	if w.open[body] {
		stub.description = ir.JoinText(n.description, "Has the same form as the "+cmp.Or(body.name, "value")+" that holds it.")
	}
	return w.inPlace(stub, stub, orNull)
}

// inPlace writes body, with the annotations of n, its use.
func (w *writer) inPlace(n, body *node, orNull bool) ir.Object {
	w.budget--
	var o ir.Object
	if body.typ != 0 {
		o.Add("type", body.typ.String())
	}
	annotations := slices.Clone(n.keywords)
	for _, m := range body.keywords {
		if _, ok := annotations.Get(m.Key); !ok {
			annotations = append(annotations, m)
		}
	}
	o = append(o, annotations...)

	switch {
	case body.variants != nil:
		o = append(w.union(body), o...)
	case body.typ == ir.ObjectType:
		w.object(&o, body)
	case body.typ == ir.Array:
		o.Add("items", w.use(body.items, false))
	}
	if values, ok := o.Get("enum"); ok {
		w.countEnum(values.([]any))
	}
	if (orNull || n.nullable || body.nullable) && !body.anything() && body.typ != ir.Null {
		o = w.withNull(o)
	}
	return described(o, ir.JoinText(n.description, body.description))
}

func (w *writer) union(n *node) ir.Object {
	var variants []any
	seen := map[string]bool{}
	for _, v := range n.variants {
		variants = appendVariant(variants, w.use(v, false))
	}
	// Folding and distributing can give one variant twice. Only small ones are worth comparing.
	return anyOf(slices.DeleteFunc(variants, func(v any) bool {
		if _, large := v.(ir.Object).Get("properties"); large {
			return false
		}
		text := ir.JSON(v)
		defer func() { seen[text] = true }()
		return seen[text]
	})...)
}

// appendVariant adds a variant to a union, or its own variants if it is a bare union.
func appendVariant(variants []any, v ir.Object) []any {
	if len(v) == 1 && v[0].Key == "anyOf" {
		return append(variants, v[0].Value.([]any)...)
	}
	return append(variants, v)
}

func (w *writer) object(o *ir.Object, n *node) {
	properties, required := ir.Object{}, []any{}
	for _, p := range n.properties {
		value := w.use(p.value, p.padded)
		if p.padded && p.value.takesNull() {
			value = withExplicitNull(value)
			w.countEnum([]any{explicitNull})
		}
		if p.key != p.name { // feedback uses the tool's own name
			value = described(value, "Also called "+ir.JSON(p.name)+".")
		}
		properties.Add(p.key, value)
		if p.required || p.padded {
			required = append(required, p.key)
		}
		w.props++
		w.characters += len(p.key)
	}
	o.Add("properties", properties)
	if len(required) > 0 || w.strict {
		o.Add("required", required)
	}
	switch {
	case w.fixedFields:
	case n.closed || w.strict:
		o.Add("additionalProperties", false)
	case n.others != nil && (!n.others.anything() || n.others.description != ""):
		o.Add("additionalProperties", w.use(n.others, false))
	case n.others != nil || w.closesUnsaid && len(n.properties) == 0:
		o.Add("additionalProperties", true)
	}
}

func (w *writer) withNull(o ir.Object) ir.Object {
	if variants, ok := o[0].Value.([]any); ok && o[0].Key == "anyOf" {
		isNull := func(v any) bool {
			typ, _ := ir.Lookup(v, "type")
			return among(typ, "null")
		}
		if !slices.ContainsFunc(variants, isNull) {
			variants = append(variants, nullSchema())
		}
		o[0].Value = variants
		return o
	}
	if w.noTypeLists {
		return anyOf(o, nullSchema())
	}
	for i, m := range o {
		switch m.Key {
		case "type":
			o[i].Value = []any{m.Value, "null"}
		case "enum":
			o[i].Value = append(slices.Clip(m.Value.([]any)), nil)
			w.literals++
		}
	}
	return o
}

func anyOf(variants ...any) ir.Object { return ir.Object{{Key: "anyOf", Value: variants}} }

func nullSchema() ir.Object { return ir.Object{{Key: "type", Value: "null"}} }

// described adds to a schema's description, which goes after its type.
func described(o ir.Object, more string) ir.Object {
	o, description := undescribed(o)
	if description = ir.JoinText(description, more); description == "" {
		return append(ir.Object{}, o...)
	}
	at := 0
	if len(o) > 0 && o[0].Key == "type" {
		at = 1
	}
	return slices.Insert(o, at, ir.Member{Key: "description", Value: description})
}

func undescribed(o ir.Object) (ir.Object, string) {
	i := slices.IndexFunc(o, func(m ir.Member) bool { return m.Key == "description" })
	if i < 0 {
		return o, ""
	}
	description := o[i].Value.(string)
	return slices.Delete(o, i, i+1), description
}
