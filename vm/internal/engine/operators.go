package engine

import (
	"errors"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/array"
	"github.com/wicklua/wick/vm/internal/bytecode"
	"github.com/wicklua/wick/vm/internal/compile"
	"github.com/wicklua/wick/vm/internal/number"
)

// operators are what compiled code calls in place of gopher-lua's instructions.
var operators = &compile.Operators{
	Concat: Hidden(concat),
	Mod:    Hidden(operator{"__mod", number.Mod}.call),
	Pow:    Hidden(operator{"__pow", number.Pow}.call),
	Length: Hidden(length),
	Clear:  Hidden(clearEntry),
}

// ArithmeticOperator returns "%" or "^" if fn stands in for that, and otherwise "".
func ArithmeticOperator(fn *lua.LFunction) string {
	switch fn {
	case operators.Mod:
		return "%"
	case operators.Pow:
		return "^"
	}
	return ""
}

// refuse raises the error for an operator's nth operand.
func refuse(L *lua.LState, action string, n int) {
	var variable bytecode.Variable
	if f, ok := luaCaller(L); ok {
		variable = bytecode.Describe(f.raw.Fn.Proto, f.pc(), f.instruction().A()+n)
	}
	Raise(L, errors.New(misuse(action, variable, L.Get(n))))
}

// call applies the operator to its two arguments.
func (op operator) call(L *lua.LState) int {
	a, aIsNumber := toNumber(L.Get(1))
	b, bIsNumber := toNumber(L.Get(2))
	switch {
	case aIsNumber && bIsNumber:
		L.Push(Of(L).Number(op.apply(a, b)))
	case callMetamethod(L, op.event, L.Get(1)) || callMetamethod(L, op.event, L.Get(2)):
	case aIsNumber:
		refuse(L, arithmetic, 2)
	default:
		refuse(L, arithmetic, 1)
	}
	return 1
}

// concat joins its arguments from the right, each run of strings and numbers at once.
func concat(L *lua.LState) int {
	for last := L.GetTop(); last > 1; last = L.GetTop() {
		first := last + 1
		for first > 1 && lua.LVCanConvToString(L.Get(first-1)) {
			first--
		}
		switch {
		case first == 1:
			L.Push(join(L, first, last))
			return 1
		case first < last:
			L.Replace(first, join(L, first, last))
			L.SetTop(first)
		case callMetamethod(L, "__concat", L.Get(last-1)) || callMetamethod(L, "__concat", L.Get(last)):
		case lua.LVCanConvToString(L.Get(last - 1)):
			refuse(L, "concatenate", last)
		default:
			refuse(L, "concatenate", last-1)
		}
	}
	return 1
}

// join returns the strings and numbers from first to last on the stack as one string.
func join(L *lua.LState, first, last int) lua.LString {
	var room [256]byte
	short := room[:0]
	for i := first; i <= last; i++ {
		if s, ok := L.Get(i).(lua.LString); !ok {
			short = number.Append(short, float64(L.Get(i).(lua.LNumber)))
		} else if len(short)+len(s) <= len(room) {
			short = append(short, s...)
		} else {
			return joinLong(L, first, last)
		}
	}
	return lua.LString(short)
}

func joinLong(L *lua.LState, first, last int) lua.LString {
	parts, size := make([]string, 0, 8), 0
	for i := first; i <= last; i++ {
		part, ok := L.Get(i).(lua.LString)
		if !ok {
			part = lua.LString(number.Format(float64(L.Get(i).(lua.LNumber))))
		}
		parts, size = append(parts, string(part)), size+len(part)
	}
	if err := Of(L).Reserve(int64(size)); err != nil {
		Raise(L, err)
	}
	return lua.LString(strings.Join(parts, ""))
}

// length is the operator #.
func length(L *lua.LState) int {
	value, n := L.Get(1), 0
	if s, ok := value.(lua.LString); ok {
		n = len(s)
	} else if t, ok := value.(*lua.LTable); ok && (t.Metatable == lua.LNil || L.GetMetaField(t, "__len") == lua.LNil) {
		n = array.Length(t)
	} else if L.Push(value); callMetamethod(L, "__len", value) {
		return 1
	} else {
		refuse(L, "get length of", 1)
	}
	L.Push(Of(L).Number(float64(n)))
	return 1
}

// clearEntry is t[k] = nil. It never lengthens an array to store the nil.
func clearEntry(L *lua.LState) int {
	object, key := L.Get(1), L.Get(2)
	t, isTable := object.(*lua.LTable)
	n, isNumber := key.(lua.LNumber)
	switch i := int(n); {
	case !isTable && L.GetMetaField(object, "__newindex") == lua.LNil:
		refuse(L, "index", 1)
	case !isTable || !isNumber || lua.LNumber(i) != n:
		L.SetTable(object, key, lua.LNil)
	case t.RawGet(key).Type() == lua.LTNil:
		if L.GetMetaField(t, "__newindex") != lua.LNil {
			L.SetTable(t, key, lua.LNil)
		}
	default:
		array.Clear(t, i)
	}
	return 0
}
