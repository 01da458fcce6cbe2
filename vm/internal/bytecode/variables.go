package bytecode

import (
	"iter"
	"strings"

	lua "github.com/yuin/gopher-lua"
)

// Variable is how the source spelt a value. The zero value means that it had no name.
type Variable struct {
	// Kind is "local", "upvalue", "global", "field", "method" or "metamethod".
	Kind string
	Name string
}

// Locals yields the register and name of each local that is in scope at pc.
// The compiler's own have names in parentheses.
func Locals(proto *lua.FunctionProto, pc int) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		register := 0
		for _, local := range proto.DbgLocals {
			if local.StartPc <= pc && pc < local.EndPc {
				if !yield(register, local.Name) {
					return
				}
				register++
			}
		}
	}
}

// Local returns the name of the local that a register holds at pc, or "".
func Local(proto *lua.FunctionProto, pc, register int) string {
	for each, name := range Locals(proto, pc) {
		if each == register {
			return name
		}
	}
	return ""
}

// Describe returns the variable whose value a register holds at pc.
func Describe(proto *lua.FunctionProto, pc, register int) Variable {
	if name := Local(proto, pc, register); name != "" && !strings.HasPrefix(name, "(") {
		return Variable{"local", name}
	}
	at, i := lastWrite(proto, pc, register)
	switch i.Op() {
	case lua.OP_MOVE, lua.OP_MOVEN:
		return Describe(proto, at, i.B())
	case lua.OP_GETUPVAL:
		return Variable{"upvalue", proto.DbgUpvalues[i.B()]}
	case lua.OP_GETGLOBAL:
		return Variable{"global", proto.Constants[i.Bx()].String()}
	case lua.OP_GETTABLE, lua.OP_GETTABLEKS:
		return member(proto, at, "field", i.C())
	case lua.OP_SELF:
		return member(proto, at, "method", i.C())
	}
	return Variable{}
}

// member names what was looked up with a key, if that is a literal string.
func member(proto *lua.FunctionProto, pc int, kind string, operand int) Variable {
	key, isConstant := Constant(proto, operand)
	if !isConstant && Local(proto, pc, operand) == "" {
		if _, i := lastWrite(proto, pc, operand); i.Op() == lua.OP_LOADK {
			key = proto.Constants[i.Bx()]
		}
	}
	if name, ok := key.(lua.LString); ok {
		return Variable{kind, string(name)}
	}
	return Variable{}
}

// lastWrite finds the instruction that gave a register the value that it has
// at pc. It returns a NOP if that depends on a branch.
func lastWrite(proto *lua.FunctionProto, pc, register int) (int, Instruction) {
	found, joined := -1, 0
	for at, i := range Instructions(proto) {
		if at >= pc {
			break
		}
		if i.Op() == lua.OP_JMP && i.Target(at) <= pc {
			joined = max(joined, i.Target(at))
		} else if i.writes(register) {
			if found = at; at < joined { // A jump passes over it.
				found = -1
			}
		}
	}
	if found < 0 {
		return 0, ABx(lua.OP_NOP, 0, 0)
	}
	return found, Instruction(proto.Code[found])
}

// events are the metamethods that instructions call.
var events = map[int]string{
	lua.OP_GETGLOBAL: "__index", lua.OP_GETTABLE: "__index", lua.OP_GETTABLEKS: "__index", lua.OP_SELF: "__index",
	lua.OP_SETGLOBAL: "__newindex", lua.OP_SETTABLE: "__newindex", lua.OP_SETTABLEKS: "__newindex",
	lua.OP_ADD: "__add", lua.OP_SUB: "__sub", lua.OP_MUL: "__mul", lua.OP_DIV: "__div", lua.OP_UNM: "__unm",
	lua.OP_EQ: "__eq", lua.OP_LT: "__lt", lua.OP_LE: "__le",
}

// Callee returns the name by which the instruction at pc calls a function.
func Callee(proto *lua.FunctionProto, pc int) Variable {
	i := Instruction(proto.Code[pc])
	if i.Op() == lua.OP_CALL || i.Op() == lua.OP_TAILCALL {
		return Describe(proto, pc, i.A())
	}
	if event, ok := events[i.Op()]; ok {
		return Variable{"metamethod", event}
	}
	return Variable{}
}
