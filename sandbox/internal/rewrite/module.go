package rewrite

const header = "\x00asm\x01\x00\x00\x00"

const (
	sectionType     = 1
	sectionImport   = 2
	sectionFunction = 3
	sectionTable    = 4
	sectionMemory   = 5
	sectionGlobal   = 6
	sectionExport   = 7
	sectionStart    = 8
	sectionElement  = 9
	sectionCode     = 10
	sectionData     = 11
)

const (
	kindFunction = 0
	kindGlobal   = 3
)

// Offsets past these are taken for damage, so that they allocate nothing.
const (
	maxDataOffset  = 64 << 20
	maxTableOffset = 1 << 16
)

// A signature holds one byte for each value type.
type signature struct{ params, results string }

type function struct {
	typ    int
	name   string // of an import
	locals []byte
	body   []byte // nil for an import
}

type global struct {
	typ     byte
	mutable bool
	init    []byte
}

type export struct {
	name  string
	kind  byte
	index int
}

// A module is as much of a WebAssembly module as rewriting needs.
type module struct {
	sections    map[byte][]byte
	types       []signature
	functions   []function
	globals     []global
	exports     map[string]export
	tableOffset int
	table       []int // functions, from tableOffset on
	data        []byte
}

func decode(src []byte) *module {
	m := &module{sections: map[byte][]byte{}, exports: map[string]export{}}
	r := &reader{data: src}
	if string(r.bytes(len(header))) != header {
		refuse("not a WebAssembly module")
	}
	for r.more() {
		id := r.byte()
		m.sections[id] = r.vector()
	}
	if m.sections[sectionStart] != nil {
		refuse("unsupported start function")
	}

	m.each(sectionType, func(r *reader) {
		r.byte()
		m.types = append(m.types, signature{string(r.vector()), string(r.vector())})
	})
	m.each(sectionImport, m.decodeImport)
	bodies := &reader{data: m.sections[sectionCode]}
	bodies.uint()
	m.each(sectionFunction, func(r *reader) { m.decodeFunction(r.uint(), &reader{data: bodies.vector()}) })
	m.each(sectionGlobal, m.decodeGlobal)
	m.each(sectionExport, func(r *reader) {
		e := export{string(r.vector()), r.byte(), r.uint()}
		m.exports[e.name] = e
	})
	m.each(sectionElement, m.decodeTable)
	m.each(sectionData, m.decodeData)
	return m
}

// each calls decode once for every entry of a section.
func (m *module) each(section byte, decode func(*reader)) {
	if r := (&reader{data: m.sections[section]}); r.more() {
		for range r.uint() {
			decode(r)
		}
	}
}

func (m *module) decodeImport(r *reader) {
	r.vector()
	name := string(r.vector())
	switch r.byte() {
	case kindFunction:
		m.functions = append(m.functions, function{typ: r.uint(), name: name})
	case kindGlobal: // The address of a JavaScript function, so null here.
		m.globals = append(m.globals, global{typ: r.byte(), init: code{}.i32(0).op(opEnd)})
		r.byte()
	default:
		refuse("unsupported kind of import %q", name)
	}
}

func (m *module) decodeFunction(typ int, r *reader) {
	for range r.uint() {
		r.uint()
		r.byte()
	}
	m.functions = append(m.functions, function{typ: typ, locals: r.since(0), body: r.data[r.pos:]})
}

func (m *module) decodeGlobal(r *reader) {
	g := global{typ: r.byte(), mutable: r.byte() == 1}
	start := r.pos
	if op := r.instruction().op; op == opGlobalGet || op == opRefFunc || r.byte() != opEnd {
		refuse("unsupported initialiser of global %d", len(m.globals))
	}
	g.init = r.since(start)
	m.globals = append(m.globals, g)
}

func (m *module) decodeTable(r *reader) {
	if m.table != nil {
		refuse("unsupported second element segment")
	}
	m.tableOffset = r.segmentOffset(maxTableOffset)
	for range r.uint() {
		m.table = append(m.table, r.uint())
	}
}

func (m *module) decodeData(r *reader) {
	offset, data := r.segmentOffset(maxDataOffset), r.vector()
	m.data = append(m.data, make([]byte, max(0, offset+len(data)-len(m.data)))...)
	copy(m.data[offset:], data)
}

// segmentOffset reads the head of an active segment at a constant offset.
func (r *reader) segmentOffset(limit int64) int {
	if r.uint() != 0 || r.byte() != opI32Const {
		refuse("unsupported kind of segment")
	}
	offset := r.int()
	if offset < 0 || offset > limit || r.byte() != opEnd {
		refuse("unsupported segment offset")
	}
	return int(offset)
}

func (m *module) export(name string) export {
	e, ok := m.exports[name]
	if !ok {
		refuse("no export %q", name)
	}
	return e
}

// typeOf returns the index of a signature, adding it if it is new.
func (m *module) typeOf(s signature) int {
	for i, t := range m.types {
		if t == s {
			return i
		}
	}
	m.types = append(m.types, s)
	return len(m.types) - 1
}
