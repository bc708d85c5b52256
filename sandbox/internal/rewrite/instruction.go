package rewrite

const (
	opUnreachable  = 0x00
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opTry          = 0x06
	opCatch        = 0x07
	opThrow        = 0x08
	opRethrow      = 0x09
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDelegate     = 0x18
	opCatchAll     = 0x19
	opDrop         = 0x1a
	opSelect       = 0x1b
	opSelectTyped  = 0x1c
	opLocalGet     = 0x20
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opTableSet     = 0x26
	opFirstAccess  = 0x28
	opLastAccess   = 0x3e
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opFirstNumeric = 0x45
	opI32LtS       = 0x48
	opI32Add       = 0x6a
	opI32Sub       = 0x6b
	opI32ShrU      = 0x76
	opLastNumeric  = 0xc4
	opRefNull      = 0xd0
	opRefIsNull    = 0xd1
	opRefFunc      = 0xd2
	opExtended     = 0xfc
)

// What may follow opExtended.
const (
	extLastTruncate = 7
	extMemoryCopy   = 10
	extMemoryFill   = 11
	extTableCopy    = 14
	extTableGrow    = 15
	extTableSize    = 16
	extTableFill    = 17
)

const (
	typeEmpty     = 0x40
	typeExternref = 0x6f
	typeI32       = 0x7f
)

// An instruction is one opcode with its immediates.
type instruction struct {
	op    byte
	index int    // the function, global or extended opcode that it names
	raw   []byte // its whole encoding
}

func (in instruction) extended(ext int) bool { return in.op == opExtended && in.index == ext }

func (in instruction) writesTable() bool {
	return in.op == opTableSet || in.extended(extTableCopy) || in.extended(extTableFill)
}

// instruction reads one instruction. It refuses any that it does not know,
// since that might be a way to loop or call unmetered.
func (r *reader) instruction() instruction {
	start := r.pos
	in := instruction{op: r.byte()}
	switch op := in.op; op {
	case opUnreachable, opNop, opElse, opEnd, opReturn, opCatchAll, opDrop, opSelect, opRefIsNull:
	case opBlock, opLoop, opIf, opTry, opI32Const, opI64Const:
		r.int()
	case opCatch, opThrow, opRethrow, opBr, opBrIf, opCall, opDelegate, opMemorySize, opMemoryGrow, opRefNull, opRefFunc:
		in.index = r.uint()
	case opBrTable:
		for n := r.uint(); n >= 0; n-- {
			r.uint()
		}
	case opCallIndirect:
		r.uint()
		r.uint()
	case opSelectTyped:
		r.vector()
	case opF32Const:
		r.bytes(4)
	case opF64Const:
		r.bytes(8)
	case opExtended:
		in.index = r.extendedOpcode()
	default:
		switch {
		case op >= opLocalGet && op <= opTableSet:
			in.index = r.uint()
		case op >= opFirstAccess && op <= opLastAccess:
			r.uint()
			r.uint()
		case op < opFirstNumeric || op > opLastNumeric:
			refuse("unsupported opcode %#x", op)
		}
	}
	in.raw = r.since(start)
	return in
}

func (r *reader) extendedOpcode() int {
	ext := r.uint()
	switch ext {
	case extMemoryCopy, extTableCopy:
		r.uint()
		r.uint()
	case extMemoryFill, extTableGrow, extTableSize, extTableFill:
		r.uint()
	default:
		if ext > extLastTruncate {
			refuse("unsupported opcode %#x %d", opExtended, ext)
		}
	}
	return ext
}

// lowered reads one instruction as it stands in a module without exceptions or
// changing tables: a try is a block, its handlers are gone, a table fails to
// grow, and to throw or to write to a table is to trap.
func (r *reader) lowered() instruction {
	in := r.instruction()
	switch {
	case in.op == opTry:
		return instruction{op: opBlock, raw: code{opBlock}.op(in.raw[1:]...)}
	case in.op == opCatch || in.op == opCatchAll:
		r.skipBlock()
		fallthrough
	case in.op == opDelegate:
		return instruction{op: opEnd, raw: code{opEnd}}
	case in.extended(extTableGrow):
		return instruction{op: opI32Const, raw: code{opDrop, opDrop}.i32(-1)}
	case in.op == opThrow || in.op == opRethrow || in.writesTable():
		return instruction{op: opUnreachable, raw: code{opUnreachable}}
	}
	return in
}

// skipBlock reads past the end of the block that is open.
func (r *reader) skipBlock() {
	for depth := 1; depth > 0; {
		switch r.instruction().op {
		case opBlock, opLoop, opIf, opTry:
			depth++
		case opEnd, opDelegate:
			depth--
		}
	}
}
