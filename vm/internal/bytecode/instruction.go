// Package bytecode reads gopher-lua's prototypes: their instructions, the
// variables that those work on, and the source that they came from.
package bytecode

import (
	"iter"

	lua "github.com/yuin/gopher-lua"
)

// Instruction is one word of a prototype's code:
//
//	opcode:6  A:8  C:9  B:9     or     opcode:6  A:8  Bx:18
type Instruction uint32

const (
	// MaxBx is the largest index of a constant.
	MaxBx = 1<<18 - 1
	// MaxJump is the longest distance that an instruction can jump.
	MaxJump = MaxBx >> 1
	// constantBit marks a B or C that indexes the constants.
	constantBit = 1 << 8
)

// ABC returns an instruction with three operands.
func ABC(op, a, b, c int) Instruction { return Instruction(op<<26 | a<<18 | c<<9 | b) }

// ABx returns an instruction with one wide operand.
func ABx(op, a, bx int) Instruction { return Instruction(op<<26 | a<<18 | bx) }

// Jump returns an instruction that stands at from and goes to the one at to.
func Jump(op, a, from, to int) Instruction { return ABx(op, a, to-from-1+MaxJump) }

// Op returns one of the lua.OP constants.
func (i Instruction) Op() int { return int(i >> 26) }

// A returns the first operand, usually the register that is written.
func (i Instruction) A() int { return int(i >> 18 & 0xff) }

// B returns the second operand.
func (i Instruction) B() int { return int(i & 0x1ff) }

// C returns the third operand.
func (i Instruction) C() int { return int(i >> 9 & 0x1ff) }

// Bx returns the wide operand.
func (i Instruction) Bx() int { return int(i & MaxBx) }

// Target returns where a jump that stands at pc goes.
func (i Instruction) Target(pc int) int { return pc + 1 + i.Bx() - MaxJump }

// Constant returns the constant that a B or C stands for, unless it is a register.
func Constant(proto *lua.FunctionProto, operand int) (lua.LValue, bool) {
	if operand&constantBit == 0 {
		return nil, false
	}
	return proto.Constants[operand&^constantBit], true
}

// Instructions yields a prototype's code by position, without the words after
// each CLOSURE, which list its upvalues and only look like instructions.
func Instructions(proto *lua.FunctionProto) iter.Seq2[int, Instruction] {
	return func(yield func(int, Instruction) bool) {
		for pc := 0; pc < len(proto.Code); pc++ {
			i := Instruction(proto.Code[pc])
			if !yield(pc, i) {
				return
			}
			if i.Op() == lua.OP_CLOSURE {
				pc += int(proto.FunctionPrototypes[i.Bx()].NumUpvalues)
			}
		}
	}
}

// writes reports whether the instruction may change a register.
func (i Instruction) writes(register int) bool {
	switch i.Op() {
	case lua.OP_SETGLOBAL, lua.OP_SETUPVAL, lua.OP_SETTABLE, lua.OP_SETTABLEKS, lua.OP_SETLIST, lua.OP_JMP,
		lua.OP_EQ, lua.OP_LT, lua.OP_LE, lua.OP_TEST, lua.OP_RETURN, lua.OP_CLOSE, lua.OP_NOP:
		return false
	case lua.OP_LOADNIL:
		return i.A() <= register && register <= i.B()
	case lua.OP_CALL, lua.OP_TAILCALL, lua.OP_VARARG, lua.OP_TFORLOOP:
		return i.A() <= register
	}
	return i.A() == register
}
