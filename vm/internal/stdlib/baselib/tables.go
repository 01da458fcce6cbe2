package baselib

import (
	"reflect"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/array"
	"github.com/wicklua/wick/vm/internal/engine"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
)

// maxUnpack is the most values that unpack returns, which leaves room on the
// stack to pass them on.
const maxUnpack = 120000

// iterate returns pairs or ipairs.
func iterate(event string, step, start lua.LValue) lua.LGFunction {
	return func(L *lua.LState) int {
		if method := L.GetMetaField(L.Get(1), event); method != lua.LNil {
			L.SetTop(1)
			L.Insert(method, 1)
			L.Call(1, 3)
			return 3
		}
		return args.Return(L, step, args.Table(L, 1), start)
	}
}

func nextIndex(L *lua.LState) int {
	i := args.Int(L, 2) + 1
	value := array.Get(args.Table(L, 1), i)
	if value.Type() == lua.LTNil {
		return 0
	}
	L.Push(engine.Of(L).Number(float64(i)))
	L.Push(value)
	return 2
}

func baseNext(L *lua.LState) int {
	t, key := args.Table(L, 1), L.Get(2)
	if key.Type() != lua.LTNil && t.RawGet(key).Type() == lua.LTNil {
		key = resumeAfter(L, t, key)
	}
	key, value := t.Next(key)
	if key.Type() == lua.LTNil {
		return args.Return(L, key)
	}
	return args.Return(L, key, value)
}

// resumeAfter returns the key from which LTable.Next finds what follows a key
// that has been removed. Past the end of the array part, it would skip an entry.
func resumeAfter(L *lua.LState, t *lua.LTable, key lua.LValue) lua.LValue {
	if n, ok := key.(lua.LNumber); ok && n >= 1 && n < lua.LNumber(lua.MaxArrayIndex) && n == lua.LNumber(int(n)) {
		if length := t.Len(); length > 0 {
			return min(n, lua.LNumber(length))
		}
		return lua.LNil
	}
	// A table remembers every other key that it ever had, but does not export them.
	known := reflect.ValueOf(t).Elem().FieldByName("k2i")
	if known.Len() > 0 && !known.MapIndex(reflect.ValueOf(key)).IsValid() {
		args.Errorf(L, "invalid key to 'next'")
	}
	return key
}

func baseUnpack(L *lua.LState) int {
	t, first := args.Table(L, 1), args.OptInt(L, 2, 1)
	last := args.OptInt(L, 3, array.Length(t))
	if last-first >= maxUnpack {
		args.Errorf(L, "too many results to unpack")
	}
	for i := first; i <= last; i++ {
		L.Push(array.Get(t, i))
	}
	return max(last-first+1, 0)
}

func baseRawequal(L *lua.LState) int {
	return args.Return(L, lua.LBool(L.RawEqual(args.Any(L, 1), args.Any(L, 2))))
}

func baseRawget(L *lua.LState) int { return args.Return(L, args.Table(L, 1).RawGet(args.Any(L, 2))) }

func baseRawlen(L *lua.LState) int {
	if s, ok := L.Get(1).(lua.LString); ok {
		return args.Return(L, lua.LNumber(len(s)))
	}
	return args.Return(L, lua.LNumber(array.Length(args.Table(L, 1))))
}

func baseRawset(L *lua.LState) int {
	t := args.Table(L, 1)
	L.RawSet(t, args.Any(L, 2), args.Any(L, 3))
	return args.Return(L, t)
}

func baseGetmetatable(L *lua.LState) int { return args.Return(L, L.GetMetatable(args.Any(L, 1))) }

func baseSetmetatable(L *lua.LState) int {
	t := args.Table(L, 1)
	metatable, isTable := L.Get(2).(*lua.LTable)
	if !isTable && (L.GetTop() < 2 || L.Get(2) != lua.LNil) {
		args.Error(L, 2, "nil or table expected")
	}
	if L.GetMetaField(t, "__metatable") != lua.LNil {
		args.Errorf(L, "cannot change a protected metatable")
	}
	if t.Metatable = L.Get(2); isTable && metatable.RawGetString("__mode").Type() == lua.LTString {
		collectorOf(L).watch(t)
	}
	return args.Return(L, t)
}
