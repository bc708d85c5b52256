package rewrite

const (
	// frameSize is the C stack that a recursive function takes on top of its own
	// frame. Many have no frame at all, and would recurse unseen by the guest's
	// checks of its stack and by the host's.
	frameSize = 64
	// bulkShift makes 32 bytes copied or filled cost one unit of fuel.
	bulkShift = 5
)

// A meter copies function bodies under new indices, adding the code that
// spends fuel.
type meter struct {
	functions, globals map[int]int // old index to new
	// These are new indices.
	tick, fuel, scratch, stackPointer int
}

func (m *meter) function(f function, s signature, recursive bool) code {
	c := code{}.op(f.locals...)
	if recursive {
		// The block takes over the function's label, so branches out land before
		// the epilogue.
		c = m.spend(m.moveStack(c, opI32Sub)).op(opBlock, blockType(s))
	}
	for body := (&reader{data: f.body}); body.more(); {
		switch in := body.lowered(); {
		case in.op == opCall || in.op == opRefFunc:
			c = c.indexed(in.op, m.functions[in.index])
		case in.op == opGlobalGet || in.op == opGlobalSet:
			c = c.indexed(in.op, m.globals[in.index])
		case in.op == opLoop:
			c = m.spend(c.op(in.raw...))
		case in.extended(extMemoryCopy) || in.extended(extMemoryFill):
			c = m.spendOnLength(c).op(in.raw...)
		case in.op == opReturn && recursive:
			c = m.moveStack(c, opI32Add).op(opReturn)
		default:
			c = c.op(in.raw...)
		}
	}
	if recursive {
		c = m.moveStack(c, opI32Add).op(opEnd)
	}
	return c
}

func blockType(s signature) byte {
	if len(s.results) > 1 {
		refuse("unsupported recursive function with several results")
	}
	if s.results == "" {
		return typeEmpty
	}
	return s.results[0]
}

// spend appends: if fuel < 1 { fuel = tick() }; fuel--
func (m *meter) spend(c code) code {
	c = c.indexed(opGlobalGet, m.fuel).i32(1).op(opI32LtS, opIf, typeEmpty)
	c = c.indexed(opCall, m.tick).indexed(opGlobalSet, m.fuel).op(opEnd)
	return c.indexed(opGlobalGet, m.fuel).i32(1).op(opI32Sub).indexed(opGlobalSet, m.fuel)
}

// spendOnLength appends: fuel -= n >> bulkShift, where n is, and stays, on top
// of the operand stack.
func (m *meter) spendOnLength(c code) code {
	c = c.indexed(opGlobalSet, m.scratch).indexed(opGlobalGet, m.fuel)
	c = c.indexed(opGlobalGet, m.scratch).i32(bulkShift).op(opI32ShrU, opI32Sub)
	return c.indexed(opGlobalSet, m.fuel).indexed(opGlobalGet, m.scratch)
}

// moveStack appends: stackPointer = stackPointer op frameSize
func (m *meter) moveStack(c code, op byte) code {
	return c.indexed(opGlobalGet, m.stackPointer).i32(frameSize).op(op).indexed(opGlobalSet, m.stackPointer)
}
