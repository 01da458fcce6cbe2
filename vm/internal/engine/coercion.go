package engine

import (
	"errors"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/bytecode"
	"github.com/wicklua/wick/vm/internal/number"
)

func toNumber(v lua.LValue) (float64, bool) {
	switch v := v.(type) {
	case lua.LNumber:
		return float64(v), true
	case lua.LString:
		return number.Parse(string(v))
	}
	return 0, false
}

// StringArithmetic gives strings the metamethods of arithmetic. gopher-lua asks
// for those before it tries its own reading of numerals, which takes "010" for 8.
func StringArithmetic(metatable *lua.LTable) {
	for _, op := range stringOperators {
		metatable.RawSetString(op.event, Hidden(op.coerce))
	}
}

// operator is a binary operator of arithmetic.
type operator struct {
	event string
	apply func(a, b float64) float64
}

var stringOperators = []operator{
	{"__add", func(a, b float64) float64 { return a + b }},
	{"__sub", func(a, b float64) float64 { return a - b }},
	{"__mul", func(a, b float64) float64 { return a * b }},
	{"__div", func(a, b float64) float64 { return a / b }},
	{"__unm", func(a, _ float64) float64 { return -a }},
}

// coerce applies the operator to two arguments of which one is a string.
func (op operator) coerce(L *lua.LState) int {
	if L.GetTop() == 1 {
		L.Push(L.Get(1))
	}
	a, aIsNumber := toNumber(L.Get(1))
	b, bIsNumber := toNumber(L.Get(2))
	if aIsNumber && bIsNumber {
		L.Push(lua.LNumber(op.apply(a, b)))
		return 1
	}
	if other := L.Get(2); other.Type() != lua.LTString && callMetamethod(L, op.event, other) {
		return 1
	}
	culprit, operand := L.Get(1), bytecode.Instruction.B
	if aIsNumber {
		culprit, operand = L.Get(2), bytecode.Instruction.C
	}
	if f, ok := luaCaller(L); ok && lua.OP_ADD <= f.instruction().Op() && f.instruction().Op() <= lua.OP_UNM {
		Raise(L, errors.New(f.blameArithmetic(operand(f.instruction()))))
	}
	Raise(L, errors.New(misuse(arithmetic, bytecode.Variable{}, culprit)))
	return 0
}

// callMetamethod replaces the two values on top of the stack by the result of
// owner's metamethod, if it has one.
func callMetamethod(L *lua.LState, event string, owner lua.LValue) bool {
	method := L.GetMetaField(owner, event)
	if method == lua.LNil {
		return false
	}
	L.Insert(method, -2)
	L.Call(2, 1)
	return true
}

// luaCaller returns the frame that called the running Go function, if it is Lua's.
func luaCaller(L *lua.LState) (Frame, bool) {
	caller := StrandOf(L).top().Parent
	return Frame{caller, L}, caller != nil && !caller.Fn.IsG
}
