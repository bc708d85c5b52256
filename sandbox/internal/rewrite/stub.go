package rewrite

import "strings"

// stubImports gives a body to each import that the host does not supply.
func (m *module) stubImports(plan Plan) {
	for i := range m.functions {
		f := &m.functions[i]
		if f.body != nil || plan.Host(f.name) {
			continue
		}
		f.locals = code{0}
		if f.name == plan.Trampoline {
			f.body = m.trampoline()
		} else if value, ok := plan.Constant(f.name); ok {
			f.body = constant(at(m.types, f.typ), value)
		} else {
			f.body = code{opUnreachable, opEnd}
		}
	}
}

func constant(s signature, value int32) code {
	switch s.results {
	case "":
		return code{opEnd}
	case string(rune(typeI32)):
		return code{}.i32(value).op(opEnd)
	case string(rune(typeExternref)):
		return code{opRefNull, typeExternref, opEnd}
	}
	refuse("no constant of type %#x", s.results)
	return nil
}

// trampoline writes a function of (slot, a, b, c) that calls a slot of the
// table with as many of a, b and c as the function there takes. C lets a caller
// pass too many, and CPython does; WebAssembly would trap.
func (m *module) trampoline() code {
	const maxArity = 3
	var c code
	for range maxArity + 1 {
		c = c.op(opBlock, typeEmpty)
	}
	// Leave as many blocks as the slot's function has parameters.
	c = c.indexed(opLocalGet, 0).indexed(opBrTable, m.tableOffset+len(m.table))
	c = c.op(make([]byte, m.tableOffset)...)
	for _, f := range m.table {
		c = c.uint(min(maxArity, len(at(m.types, at(m.functions, f).typ).params)))
	}
	c = c.uint(maxArity)

	for arity := range maxArity + 1 {
		c = c.op(opEnd)
		for arg := range arity {
			c = c.indexed(opLocalGet, 1+arg)
		}
		c = c.indexed(opLocalGet, 0).indexed(opCallIndirect, m.typeOf(integers(arity))).op(0, opReturn)
	}
	return c.op(opEnd)
}

// integers is the signature from n i32s to one.
func integers(n int) signature {
	i32 := string(rune(typeI32))
	return signature{strings.Repeat(i32, n), i32}
}
