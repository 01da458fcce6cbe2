package compile

import (
	"fmt"
	"math"
	"strings"

	"github.com/wicklua/wick/vm/internal/syntax"
)

// unit is one compilation.
type unit struct {
	Options
	chunk   *Chunk
	emitted int
	depth   int // of the expression being compiled
}

// function generates the code of one function.
type function struct {
	*unit
	proto *Proto
	line  int // of what is being compiled

	registers map[*syntax.Variable]int
	inScope   []int // indices into proto.Locals
	// Registers below active belong to locals, and those from there up to top to temporaries.
	active, top int

	constants map[constant]int32
	labels    map[*syntax.Label]*label
	exit      *label // of the innermost loop
}

// constant is a literal as a key. Its number is in bits, so that -0 is not 0.
type constant struct {
	kind syntax.LiteralKind
	bits uint64
	text string
}

// label is a place in the code, which jumps may name before it is known.
type label struct {
	placed  bool
	pc      int
	pending []int
}

func (u *unit) function(tree *syntax.Function, outer *function) *Proto {
	f := &function{
		unit: u, line: max(tree.Line, 1), registers: map[*syntax.Variable]int{}, constants: map[constant]int32{},
		proto: &Proto{
			Params: len(tree.Params), IsVararg: tree.IsVararg, Chunk: u.chunk, Form: tree.Form,
			Source: tree.Source, Offset: tree.Offset, Line: tree.Line, LastLine: tree.LastLine,
		},
	}
	for _, c := range tree.Upvalues {
		upvalue := Upvalue{Name: c.Name, Index: c.Index}
		if c.Local != nil {
			upvalue.InRegister, upvalue.Index = true, outer.registers[c.Local]
		}
		f.proto.Upvalues = append(f.proto.Upvalues, upvalue)
	}
	f.reserve(len(tree.Params))
	f.declare(tree.Params...)
	for _, s := range tree.Body {
		if outer == nil && u.KeepLocals {
			f.keeping(s)
		} else {
			f.statement(s)
		}
	}
	f.line = tree.LastLine
	f.emit(Instruction{Op: Return0})
	f.leave(scope{})
	return f.proto
}

func (f *function) fail(format string, a ...any) {
	panic(&syntax.Error{File: f.chunk.File, Line: f.line, Message: fmt.Sprintf(format, a...)})
}

// The limits on generated code.
const (
	// maxCode keeps the offset of any jump, in bytes, within 32 bits.
	maxCode = 1 << 25
	// instructionsPerPoll is how many are emitted between two calls of Options.Allow.
	instructionsPerPoll = 1 << 14
)

func (f *function) pc() int { return len(f.proto.Code) }

// Ask makes a function a [syntax.Asker].
func (f *function) Ask(bytes int64) { f.Allow.AskAt(f.chunk.File, f.line, bytes) }

func (f *function) emit(i Instruction) {
	if f.emitted++; f.emitted%instructionsPerPoll == 0 {
		f.Ask(syntax.BytesPerPoll)
	}
	if f.pc() == maxCode {
		f.fail("function has more than %d instructions", maxCode)
	}
	i.Line = int32(f.line)
	f.proto.Code = syntax.Push(f, f.proto.Code, i)
}

func abc(op Op, a, b, c int) Instruction {
	return Instruction{Op: op, A: uint16(a), B: uint16(b), C: uint16(c)}
}

// with returns an instruction with a constant.
func (f *function) with(i Instruction, literal *syntax.Literal) Instruction {
	key := constant{literal.Kind, math.Float64bits(literal.Number) | literal.Magnitude, literal.Text}
	k, known := f.constants[key]
	if !known {
		k = int32(len(f.proto.Constants))
		f.constants[key] = k
		f.proto.Constants = syntax.Push(f, f.proto.Constants, *literal)
		// The string may outlive the source that it is a piece of.
		f.proto.Constants[k].Text = strings.Clone(literal.Text)
	}
	i.K = k
	return i
}

func text(s string) *syntax.Literal { return &syntax.Literal{Kind: syntax.String, Text: s} }

// jump emits an instruction whose J is a label.
func (f *function) jump(i Instruction, to *label) {
	if i.J = int32(to.pc); !to.placed {
		to.pending = syntax.Push(f, to.pending, f.pc())
	}
	f.emit(i)
}

// place puts a label before the next instruction.
func (f *function) place(l *label) *label {
	for _, pc := range l.pending {
		f.proto.Code[pc].J = int32(f.pc())
	}
	*l = label{placed: true, pc: f.pc()}
	return l
}

// reserve returns the first of n new temporaries.
func (f *function) reserve(n int) int {
	if f.top += n; f.top > MaxRegisters {
		f.fail("function has more than %d local variables and temporary values", MaxRegisters)
	}
	f.proto.Registers = max(f.proto.Registers, f.top)
	return f.top - n
}

// declare makes variables of the first temporaries, which hold their values.
func (f *function) declare(variables ...*syntax.Variable) {
	for _, v := range variables {
		if v.Captured {
			f.emit(abc(NewCell, f.active, f.active, 0))
		}
		f.registers[v] = f.active
		f.inScope = append(f.inScope, len(f.proto.Locals))
		f.proto.Locals = syntax.Push(f, f.proto.Locals, Local{Name: v.Name, Register: f.active, Captured: v.Captured, From: f.pc()})
		f.active++
	}
}

// scope is what was declared where a block began.
type scope struct{ locals, registers int }

func (f *function) enter() scope { return scope{len(f.inScope), f.active} }

func (f *function) leave(s scope) {
	for _, i := range f.inScope[s.locals:] {
		f.proto.Locals[i].To = f.pc()
	}
	f.inScope, f.active, f.top = f.inScope[:s.locals], s.registers, s.registers
}

// blame notes that the next instruction reads e from a register.
func (f *function) blame(register int, e syntax.Expr) {
	var name Name
	switch e := e.(type) {
	case *syntax.Variable:
		name = Name{"local", e.Name}
	case *syntax.Upvalue:
		name = Name{"upvalue", e.Name}
	case *syntax.Global:
		name = Name{"global", e.Name}
	case *syntax.Index:
		if key, ok := stringIn(e.Key); ok {
			name = Name{"field", key.Text}
		}
	}
	f.name(register, name)
}

func (f *function) name(register int, name Name) {
	if name.Kind != "" {
		f.proto.operands = syntax.Push(f, f.proto.operands, operand{int32(f.pc()), int32(register), name})
	}
}
