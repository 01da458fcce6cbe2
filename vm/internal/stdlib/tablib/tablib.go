// Package tablib is Lua's table library. As in LuaJIT, its functions read and
// write entries without asking metamethods.
package tablib

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/array"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
)

// Open returns the table table.
func Open(L *lua.LState) *lua.LTable {
	return args.Library(L, "table", []args.Func{
		{Name: "concat", Forms: "t [, separator [, i [, j]]]", Fn: tableConcat, Doc: "Joins the strings and numbers t[i] to t[j]."},
		{Name: "foreach", Forms: "t, f", Fn: tableForeach, Doc: "Calls f with each key and value, until it returns something."},
		{Name: "foreachi", Forms: "t, f", Fn: tableForeachi, Doc: "Calls f with each index and value in order, until it returns something."},
		{Name: "getn", Forms: "t", Fn: tableGetn, Doc: "Returns the length of t."},
		{Name: "insert", Forms: "t, value | t, position, value", Fn: tableInsert, Doc: "Adds a value at the end, or at position, moving later ones up."},
		{Name: "maxn", Forms: "t", Fn: tableMaxn, Doc: "Returns the largest positive numeric key, or 0."},
		{Name: "move", Forms: "t, first, last, to [, target]", Fn: tableMove, Doc: "Copies t[first] to t[last] to the positions from to on, in t or in target."},
		{Name: "pack", Forms: "...", Fn: tablePack, Doc: "Returns a table of its arguments, with their number in the field n."},
		{Name: "remove", Forms: "t [, position]", Fn: tableRemove, Doc: "Removes and returns the last value, or the one at position, moving later ones down."},
		{Name: "sort", Forms: "t [, less]", Fn: tableSort, Doc: "Sorts t in place, by less or by the < operator."},
	})
}

// pollMask makes a loop poll for cancellation once in 16,384 passes.
const pollMask = 1<<14 - 1

func poll(L *lua.LState, pass int) {
	if pass&pollMask == pollMask {
		args.Check(L, host.Of(L).Interrupted())
	}
}

// move copies count entries, in the order that is right when they overlap.
func move(L *lua.LState, target *lua.LTable, to int, source *lua.LTable, from, count int) {
	for pass := range count {
		poll(L, pass)
		i := pass
		if target == source && to > from {
			i = count - 1 - pass
		}
		// Storing a nil past the end would stretch the array part.
		if v := array.Get(source, from+i); v.Type() != lua.LTNil || array.Get(target, to+i).Type() != lua.LTNil {
			target.RawSetInt(to+i, v)
		}
	}
}

func tableGetn(L *lua.LState) int {
	return args.Return(L, lua.LNumber(array.Length(args.Table(L, 1))))
}

func tableInsert(L *lua.LState) int {
	t := args.Table(L, 1)
	switch L.GetTop() {
	case 2:
		t.RawSetInt(array.Length(t)+1, L.Get(2))
	case 3:
		insertAt(L, t, args.Int(L, 2), L.Get(3))
	default:
		args.Errorf(L, "wrong number of arguments to 'insert'")
	}
	return 0
}

func insertAt(L *lua.LState, t *lua.LTable, position int, v lua.LValue) {
	switch length := array.Length(t); {
	case position < -maxMove:
		args.Error(L, 2, "position out of bounds")
	case 1 <= position && position <= length && length == t.Len(): // Insert would also shift keys past a gap.
		t.Insert(position, v)
	default:
		move(L, t, position+1, t, position, length+1-position)
		t.RawSetInt(position, v)
	}
}

func tableRemove(L *lua.LState) int {
	t := args.Table(L, 1)
	last := array.Length(t)
	position := args.OptInt(L, 2, last)
	if position < 1 || position > last {
		return 0
	}
	L.Push(t.RawGetInt(position))
	if last == t.Len() {
		t.RawSetInt(position, lua.LNil) // Remove would leave a last value past the slice's end, alive
		t.Remove(position)
	} else {
		move(L, t, position, t, position+1, last+1-position)
	}
	return 1
}

// maxMove is the most entries that one call shifts.
const maxMove = 1 << 28

func tableMove(L *lua.LState) int {
	source, first, last, to := args.Table(L, 1), args.Int(L, 2), args.Int(L, 3), args.Int(L, 4)
	target := source
	if !args.Missing(L, 5) {
		target = args.Table(L, 5)
	}
	if last-first >= maxMove {
		args.Error(L, 3, "too many elements to move")
	}
	move(L, target, to, source, first, last-first+1)
	return args.Return(L, target)
}

func tableConcat(L *lua.LState) int {
	t, separator, first := args.Table(L, 1), args.OptString(L, 2, ""), args.OptInt(L, 3, 1)
	last := args.OptInt(L, 4, array.Length(t))

	// Adding up the strings first saves copying a long result as it grows.
	size := 0
	for i := first; i <= last && size < args.MaxInt; i++ {
		poll(L, i)
		switch v := array.Get(t, i).(type) {
		case lua.LString:
			size += len(v) + len(separator)
		case lua.LNumber:
			size += 1 + len(separator)
		default:
			args.Errorf(L, "invalid value (%s) at index %d in table for 'concat'", v.Type(), i)
		}
	}

	b := args.Builder{L: L}
	b.Grow(size)
	for i := first; i <= last; i++ {
		poll(L, i)
		if i > first {
			b.Add(separator)
		}
		text, _ := args.Text(array.Get(t, i))
		b.Add(text)
	}
	return b.Return()
}

func tablePack(L *lua.LState) int {
	n := L.GetTop()
	t := L.CreateTable(n, 1)
	for i := 1; i <= n; i++ {
		t.RawSetInt(i, L.Get(i))
	}
	t.RawSetString("n", lua.LNumber(n))
	return args.Return(L, t)
}

func tableMaxn(L *lua.LState) int {
	var largest lua.LNumber
	args.Table(L, 1).ForEach(func(key, _ lua.LValue) {
		if n, ok := key.(lua.LNumber); ok {
			largest = max(largest, n)
		}
	})
	return args.Return(L, largest)
}

func tableForeach(L *lua.LState) int {
	t, fn := args.Table(L, 1), args.Function(L, 2)
	for key, value := t.Next(lua.LNil); key != lua.LNil; key, value = t.Next(key) {
		if result := call(L, fn, key, value); result != lua.LNil {
			return args.Return(L, result)
		}
	}
	return 0
}

func tableForeachi(L *lua.LState) int {
	t, fn := args.Table(L, 1), args.Function(L, 2)
	for i := range array.Length(t) {
		if result := call(L, fn, lua.LNumber(i+1), array.Get(t, i+1)); result != lua.LNil {
			return args.Return(L, result)
		}
	}
	return 0
}

// call returns the first result of fn(a, b).
func call(L *lua.LState, fn *lua.LFunction, a, b lua.LValue) lua.LValue {
	L.Push(fn)
	L.Push(a)
	L.Push(b)
	L.Call(2, 1)
	result := L.Get(-1)
	L.Pop(1)
	return result
}
