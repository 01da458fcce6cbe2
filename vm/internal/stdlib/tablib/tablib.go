// Package tablib is Lua's table library. As in LuaJIT, its functions read and
// write entries without asking metamethods. They also take the proxies of Go's slices and arrays.
package tablib

import (
	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/machine"
)

// Open returns the table table.
func Open(L *machine.Thread) *machine.Table {
	return args.Library("table", []args.Func{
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

func poll(L *machine.Thread, pass int) {
	if pass&pollMask == pollMask {
		L.Check(L.Runtime().Interrupted())
	}
}

// move copies count entries, in the order that is right when they overlap.
func move(L *machine.Thread, target *machine.Table, to int, source *machine.Table, from, count int) {
	if target == source && target.Move(to, from, count) {
		return
	}
	for pass := range count {
		poll(L, pass)
		i := pass
		if target == source && to > from {
			i = count - 1 - pass
		}
		target.SetInt(to+i, source.GetInt(from+i))
	}
}

func tableGetn(L *machine.Thread) int {
	return L.Return(machine.Int(L.CheckList(1).Len()))
}

func tableInsert(L *machine.Thread) int {
	t := L.CheckList(1)
	switch L.Top() {
	case 2:
		t.SetInt(t.Len()+1, L.Get(2))
	case 3:
		insertAt(L, t, L.CheckInt(2), L.Get(3))
	default:
		L.Errorf("wrong number of arguments to 'insert'")
	}
	return 0
}

func insertAt(L *machine.Thread, t *machine.Table, position int, v machine.Value) {
	if position < -maxMove {
		L.ArgError(2, "position out of bounds")
	}
	if last := t.Len(); position <= last {
		if L.Get(1).Table() == nil { // A proxy may refuse the value, and must do so before anything moves.
			if position < 1 {
				L.ArgError(2, "position out of bounds")
			}
			t.SetInt(last+1, v)
		}
		t.SetInt(last+1, t.GetInt(last))
		move(L, t, position+1, t, position, last-position)
	}
	t.SetInt(position, v)
}

func tableRemove(L *machine.Thread) int {
	t := L.CheckList(1)
	last := t.Len()
	position := L.OptInt(2, last)
	if position < 1 || position > last {
		return 0
	}
	L.Push(t.GetInt(position))
	if L.Get(1).Table() == nil { // A proxy may refuse to shrink, and must do so before anything moves.
		final := t.GetInt(last)
		if t.SetInt(last, machine.Nil); position < last {
			move(L, t, position, t, position+1, last-1-position)
			L.SetIndex(L.Get(1), machine.Int(last-1), final)
		}
		return 1
	}
	move(L, t, position, t, position+1, last-position)
	t.SetInt(last, machine.Nil)
	return 1
}

// maxMove is the most entries that one call shifts.
const maxMove = 1 << 28

func tableMove(L *machine.Thread) int {
	source, first, last, to := L.CheckList(1), L.CheckInt(2), L.CheckInt(3), L.CheckInt(4)
	target := source
	if !L.Get(5).IsNil() && !L.Get(5).Is(L.Get(1)) {
		target = L.CheckList(5)
	}
	if last-first >= maxMove {
		L.ArgError(3, "too many elements to move")
	}
	move(L, target, to, source, first, last-first+1)
	if target == source {
		return L.Return(L.Get(1))
	}
	return L.Return(L.Get(5))
}

func tableConcat(L *machine.Thread) int {
	t, separator, first := L.CheckList(1), L.OptString(2, ""), L.OptInt(3, 1)
	last := L.OptInt(4, t.Len())

	// Adding up the strings first saves copying a long result as it grows.
	size := 0
	for i := first; i <= last && size < machine.MaxInt; i++ {
		poll(L, i)
		switch v := t.GetInt(i); v.Kind() {
		case machine.StringKind:
			size += len(v.Text()) + len(separator)
		case machine.NumberKind, machine.WideKind:
			size += 1 + len(separator)
		default:
			L.Errorf("invalid value (%s) at index %d in table for 'concat'", v.Kind(), i)
		}
	}

	b := args.Builder{L: L}
	b.Grow(size)
	for i := first; i <= last; i++ {
		poll(L, i)
		if i > first {
			b.Add(separator)
		}
		text, _ := t.GetInt(i).ToText()
		b.Add(text)
	}
	return b.Return()
}

func tablePack(L *machine.Thread) int {
	t := machine.NewList(L.From(1)...)
	t.SetString("n", machine.Int(L.Top()))
	return L.Return(t.Value())
}

func tableMaxn(L *machine.Thread) int {
	var largest float64
	for key := range L.CheckList(1).All() {
		if n, ok := key.AsNumber(); ok {
			largest = max(largest, n)
		}
	}
	return L.Return(machine.Number(largest))
}

func tableForeach(L *machine.Thread) int {
	t, fn := L.CheckList(1), L.CheckFunction(2)
	for key, value := range t.All() {
		if result := L.CallFirst(fn.Value(), key, value); !result.IsNil() {
			return L.Return(result)
		}
	}
	return 0
}

func tableForeachi(L *machine.Thread) int {
	t, fn := L.CheckList(1), L.CheckFunction(2)
	for i := range t.Len() {
		if result := L.CallFirst(fn.Value(), machine.Int(i+1), t.GetInt(i+1)); !result.IsNil() {
			return L.Return(result)
		}
	}
	return 0
}
