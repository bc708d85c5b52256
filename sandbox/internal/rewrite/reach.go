package rewrite

// A reach is the part of a module that can run.
type reach struct {
	m         *module
	functions map[int]bool
	globals   map[int]bool
	// recursive holds at least one function of every cycle of calls: those that
	// call through the table, and those that the walk meets inside themselves.
	recursive map[int]bool
	walking   map[int]bool
}

func newReach(m *module) *reach {
	return &reach{m, map[int]bool{}, map[int]bool{}, map[int]bool{}, map[int]bool{}}
}

func (r *reach) addGlobal(index int) {
	at(r.m.globals, index)
	r.globals[index] = true
}

// addFunction adds a function and all that it uses, depth first.
func (r *reach) addFunction(index int) {
	if r.walking[index] {
		r.recursive[index] = true
	}
	if r.functions[index] {
		return
	}
	r.functions[index], r.walking[index] = true, true
	for body := (&reader{data: at(r.m.functions, index).body}); body.more(); {
		switch in := body.lowered(); in.op {
		case opCall, opRefFunc:
			r.addFunction(in.index)
		case opCallIndirect:
			r.recursive[index] = true
		case opGlobalGet, opGlobalSet:
			r.addGlobal(in.index)
		}
	}
	delete(r.walking, index)
}
