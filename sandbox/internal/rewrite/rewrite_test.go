package rewrite

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

// The imports of the test module, which come first among its functions.
const (
	fromHost = iota
	fromConstant
	fromNowhere
	fromTrampoline
	mainFunction
	addFunction // (a, b), in slot 1 of the table
	deadFunction
)

const stackTop = 1 << 20

// testModule returns a module that exports main, of one i32 to one, with this body.
func testModule(body code) []byte {
	section := func(id byte, entries ...code) code {
		return code{id}.vector(code{}.uint(len(entries)).op(slices.Concat(entries...)...))
	}
	var types []code // Type n takes n i32s.
	for n := range 5 {
		types = append(types, code{0x60}.vector([]byte(integers(n).params)).op(1, typeI32))
	}
	imported := func(name string, typ int) code {
		return code{}.vector([]byte("js")).vector([]byte(name)).indexed(kindFunction, typ)
	}
	function := func(body code) code { return code{}.vector(code{0}.op(body...).op(opEnd)) }
	return slices.Concat(code(header),
		section(sectionType, types...),
		section(sectionImport, imported("host", 0), imported("constant", 0), imported("nowhere", 0), imported("trampoline", 4)),
		section(sectionFunction, code{1}, code{2}, code{0}),
		section(sectionTable, code{0x70, 0, 2}),
		section(sectionMemory, code{0, 1}),
		section(sectionGlobal, code{typeI32, 1}.i32(0).op(opEnd), code{typeI32, 1}.i32(stackTop).op(opEnd)),
		section(sectionExport,
			code{}.vector([]byte("main")).indexed(kindFunction, mainFunction),
			code{}.vector([]byte("dead")).indexed(kindFunction, deadFunction),
			code{}.vector([]byte("sp")).indexed(kindGlobal, 1)),
		section(sectionElement, code{0}.i32(1).op(opEnd, 1, addFunction)),
		section(sectionCode, function(body), function(code{opLocalGet, 0, opLocalGet, 1, opI32Add}), function(code{}.i32(0x1eadc0de))),
		section(sectionData, code{0}.i32(2).op(opEnd).vector([]byte("hi"))))
}

func testPlan() Plan {
	return Plan{
		Host:         func(name string) bool { return name == "host" },
		Constant:     func(name string) (int32, bool) { return -52, name == "constant" },
		Trampoline:   "trampoline",
		StackPointer: "sp",
		Exports:      []string{"main"},
	}
}

type outcome struct {
	result, ticks int
	depth         uint32 // of the stack, at its deepest tick
	err           error
}

// execute rewrites a module and calls main, with 10 units of fuel for each tick.
func execute(t *testing.T, body code, arg int32) (o outcome) {
	t.Helper()
	wasm, _, err := Rewrite(testModule(body), testPlan())
	if err != nil {
		t.Fatal(err)
	}
	runtime := wazero.NewRuntime(t.Context())
	defer runtime.Close(t.Context())
	_, err = runtime.NewHostModuleBuilder(HostModule).
		NewFunctionBuilder().WithFunc(func() int32 { return 7 }).Export("host").
		NewFunctionBuilder().WithFunc(func(_ context.Context, m api.Module) int32 {
		o.ticks++
		o.depth = max(o.depth, stackTop-uint32(m.ExportedGlobal("sp").Get()))
		return 10
	}).Export(Tick).Instantiate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	module, err := runtime.Instantiate(t.Context(), wasm)
	if err != nil {
		t.Fatal(err)
	}
	results, err := module.ExportedFunction("main").Call(t.Context(), api.EncodeI32(arg))
	if o.err = err; err != nil {
		return o
	}
	o.result = int(api.DecodeI32(results[0]))
	// The unused global is gone, so the stack pointer is the first state.
	if sp := module.ExportedGlobal(State(0)).Get(); sp != stackTop {
		t.Errorf("the stack pointer ends at %d", sp)
	}
	return o
}

func TestBehaviour(t *testing.T) {
	const traps = -999
	for name, c := range map[string]struct {
		body code
		want int
	}{
		"host import":       {code{opCall, fromHost}, 7},
		"constant import":   {code{opCall, fromConstant}, -52},
		"other import":      {code{opCall, fromNowhere}, traps},
		"trampoline":        {code{}.i32(1).i32(20).i32(3).i32(99).op(opCall, fromTrampoline), 23},
		"empty slot":        {code{}.i32(0).i32(20).i32(3).i32(99).op(opCall, fromTrampoline), traps},
		"try":               {code{opTry, typeI32}.i32(1).op(opCatch, 0, opBlock, typeEmpty, opEnd).i32(2).op(opCatchAll).i32(3).op(opEnd), 1},
		"branch out of try": {code{opTry, typeI32, opTry, typeI32}.i32(4).op(opBr, 1, opDelegate, 0, opEnd), 4},
		"throw":             {code{opTry, typeI32, opThrow, 0, opCatchAll}.i32(2).op(opEnd), traps},
		"grow a table":      {code{opRefNull, 0x70}.i32(1).op(opExtended, extTableGrow, 0), -1},
		"write to a table":  {code{}.i32(1).op(opRefNull, 0x70, opTableSet, 0).i32(0), traps},
	} {
		o := execute(t, c.body, 0)
		if o.err != nil {
			o.result = traps
		}
		if o.result != c.want {
			t.Errorf("%s gave %d (%v), want %d", name, o.result, o.err, c.want)
		}
	}
}

func TestLoopsSpendFuel(t *testing.T) {
	const localTee = 0x22
	countDown := code{opLoop, typeEmpty, opLocalGet, 0}.i32(1).op(opI32Sub, localTee, 0, opBrIf, 0, opEnd).i32(5)
	if o := execute(t, countDown, 1000); o.ticks != 100 || o.result != 5 {
		t.Errorf("got %+v", o)
	}
}

func TestFillingSpendsFuel(t *testing.T) {
	tick := code{opLoop, typeEmpty, opEnd}
	fill := slices.Concat(tick, code{}.i32(0).i32(9).op(opLocalGet, 0, opExtended, extMemoryFill, 0), tick, code{}.i32(0).op(0x2d, 0, 0))
	if small, large := execute(t, fill, 1), execute(t, fill, 60_000); small.ticks != 1 || large.ticks != 2 || large.result != 9 {
		t.Errorf("got %+v and %+v", small, large)
	}
}

func TestRecursionSpendsFuelAndStack(t *testing.T) {
	const isZero = 0x45
	// Zero leaves early, in one of the two ways; anything else recurses.
	for _, leave := range []code{{opReturn}, {opBr, 1}} {
		body := code{opLocalGet, 0, isZero, opIf, typeEmpty}.i32(8).op(leave...).op(opEnd, opLocalGet, 0).i32(1).op(opI32Sub, opCall, mainFunction)
		if o := execute(t, body, 100); o.result != 8 || o.ticks != 11 || o.depth != 101*frameSize {
			t.Errorf("got %+v", o)
		}
	}
}

func TestOutput(t *testing.T) {
	wasm, data, err := Rewrite(testModule(code{}.i32(0)), testPlan())
	if err != nil || string(data) != "\x00\x00hi" {
		t.Fatalf("got data %q, %v", data, err)
	}
	for _, gone := range []code{code{}.i32(0x1eadc0de), code("dead"), code("host"), code("hi")} {
		if bytes.Contains(wasm, gone) {
			t.Errorf("the module still holds %q", gone)
		}
	}
}

func TestRefusals(t *testing.T) {
	for want, src := range map[string][]byte{
		"not a WebAssembly module": []byte("#!/bin/sh"),
		"unexpected end":           testModule(nil)[:40],
		"unsupported opcode 0x12":  testModule(code{0x12, mainFunction}), // A tail call loops without a loop.
		"out of range":             testModule(code{opCall, 99}),
	} {
		if _, _, err := Rewrite(src, testPlan()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzRewrite(f *testing.F) {
	f.Add(testModule(code{opTry, typeI32, opLoop, typeEmpty, opEnd, opCall, fromTrampoline, opCatchAll, opEnd}))
	f.Fuzz(func(t *testing.T, src []byte) {
		first, _, _ := Rewrite(src, testPlan())
		if again, _, _ := Rewrite(src, testPlan()); !bytes.Equal(first, again) {
			t.Error("two runs differ")
		}
	})
}
