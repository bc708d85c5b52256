// Package rewrite turns an Emscripten module into one that runs without
// JavaScript, can be interrupted, and can be snapshotted.
//
//   - Imports that the host does not supply get bodies inside the module.
//   - Legacy exception handling is removed; a throw traps.
//   - Code that the kept exports and the table cannot reach is dropped.
//   - Loops, recursion and bulk memory operations spend fuel, and the host's
//     [Tick] is called when it runs out.
//   - Tables cannot change and mutable globals are exported, so memory and those
//     globals are the whole state of an instance.
//   - Data segments move out into an image of memory.
package rewrite

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// Names that a rewritten module uses.
const (
	// HostModule is the module that every import comes from.
	HostModule = "env"
	// Tick is the import that is called when fuel runs out. It returns new fuel.
	Tick = "tick"
	// Fuel is the exported global that counts down to the next Tick.
	Fuel = "fuel"
)

// State names the export of the i-th mutable global, counting from zero.
func State(i int) string { return "state." + strconv.Itoa(i) }

// A Plan says what becomes of a module's imports and exports.
type Plan struct {
	// Host reports whether the host supplies an import.
	Host func(name string) bool
	// Constant gives the result of an import that does nothing. A reference is
	// always null. Any import that is left over traps.
	Constant func(name string) (value int32, ok bool)
	// Trampoline names the import of (slot, a, b, c) that calls a function in the
	// table with as many of a, b and c as it takes.
	Trampoline string
	// StackPointer names the exported global that holds C's stack pointer. It is kept.
	StackPointer string
	// Exports are the other exports to keep.
	Exports []string
}

// Rewrite returns the new module, and the data to copy to the start of its
// memory before it first runs. The same input always gives the same bytes.
func Rewrite(src []byte, plan Plan) (wasm, data []byte, err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case refusal:
			err = fmt.Errorf("rewrite module: %w", p.error)
		default:
			panic(p)
		}
	}()
	m := decode(src)
	m.stubImports(plan)

	tick, fuel, scratch := len(m.functions), len(m.globals), len(m.globals)+1
	counter := global{typ: typeI32, mutable: true, init: code{}.i32(0).op(opEnd)}
	m.functions = append(m.functions, function{typ: m.typeOf(integers(0)), name: Tick})
	m.globals = append(m.globals, counter, counter)

	stackPointer := m.export(plan.StackPointer)
	exports := []export{stackPointer, {Fuel, kindGlobal, fuel}}
	for _, name := range plan.Exports {
		exports = append(exports, m.export(name))
	}

	live := newReach(m)
	live.addFunction(tick)
	live.addGlobal(scratch)
	for _, f := range m.table {
		live.addFunction(f)
	}
	for _, e := range exports {
		switch e.kind {
		case kindFunction:
			live.addFunction(e.index)
		case kindGlobal:
			live.addGlobal(e.index)
		}
	}

	w := newWriter(m, live)
	w.tick = w.functions[tick]
	w.fuel, w.scratch, w.stackPointer = w.globals[fuel], w.globals[scratch], w.globals[stackPointer.index]
	return w.module(exports), m.data, nil
}

// A writer encodes the live part of a module.
type writer struct {
	meter
	m        *module
	live     *reach
	order    []int // live functions, imports first
	sections map[byte][]code
}

func newWriter(m *module, live *reach) *writer {
	w := &writer{m: m, live: live, sections: map[byte][]code{}}
	var defined []int
	for _, i := range slices.Sorted(maps.Keys(live.functions)) {
		if m.functions[i].body == nil {
			w.order = append(w.order, i)
		} else {
			defined = append(defined, i)
		}
	}
	w.order = append(w.order, defined...)
	w.functions = positions(w.order)
	w.globals = positions(slices.Sorted(maps.Keys(live.globals)))
	return w
}

func positions(list []int) map[int]int {
	index := make(map[int]int, len(list))
	for i, v := range list {
		index[v] = i
	}
	return index
}

func (w *writer) add(section byte, entry code) {
	w.sections[section] = append(w.sections[section], entry)
}

func (w *writer) module(exports []export) code {
	for _, t := range w.m.types {
		w.add(sectionType, code{0x60}.vector([]byte(t.params)).vector([]byte(t.results)))
	}
	w.addFunctions()
	for _, e := range append(exports, w.addGlobals()...) {
		switch e.kind {
		case kindFunction:
			e.index = w.functions[e.index]
		case kindGlobal:
			e.index = w.globals[e.index]
		}
		w.add(sectionExport, code{}.vector([]byte(e.name)).indexed(e.kind, e.index))
	}
	if len(w.m.table) > 0 {
		segment := code{0}.i32(int32(w.m.tableOffset)).op(opEnd).uint(len(w.m.table))
		for _, f := range w.m.table {
			segment = segment.uint(w.functions[f])
		}
		w.add(sectionElement, segment)
	}

	out := code(header)
	for id := byte(sectionType); id <= sectionCode; id++ {
		if entries := w.sections[id]; entries != nil {
			out = out.op(id).vector(code{}.uint(len(entries)).op(slices.Concat(entries...)...))
		} else if kept := w.m.sections[id]; kept != nil && (id == sectionTable || id == sectionMemory) {
			out = out.op(id).vector(kept)
		}
	}
	return out
}

func (w *writer) addFunctions() {
	for _, i := range w.order {
		f := w.m.functions[i]
		if f.body == nil {
			w.add(sectionImport, code{}.vector([]byte(HostModule)).vector([]byte(f.name)).indexed(kindFunction, f.typ))
			continue
		}
		w.add(sectionFunction, code{}.uint(f.typ))
		w.add(sectionCode, code{}.vector(w.function(f, at(w.m.types, f.typ), w.live.recursive[i])))
	}
}

// addGlobals returns exports for those that hold state. An external reference
// holds none, since nothing gives the module one that is not null.
func (w *writer) addGlobals() (state []export) {
	for i, g := range w.m.globals {
		if !w.live.globals[i] {
			continue
		}
		var mutable byte
		if g.mutable {
			mutable = 1
			if g.typ != typeExternref {
				state = append(state, export{State(len(state)), kindGlobal, i})
			}
		}
		w.add(sectionGlobal, code{g.typ, mutable}.op(g.init...))
	}
	return state
}
