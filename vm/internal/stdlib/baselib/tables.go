package baselib

import (
	"github.com/wicklua/wick/vm/machine"
)

// maxUnpack is the most values that unpack returns, which leaves room on the
// stack to pass them on.
const maxUnpack = 120000

// iterate returns pairs or ipairs.
func iterate(event string, step *machine.Function, start machine.Value) machine.Native {
	key := machine.NewKey(event)
	return func(L *machine.Thread) int {
		if t := L.Get(1).Table(); t != nil && t.Metatable() == nil {
			L.Push(step.Value())
			L.Push(t.Value())
			L.Push(start)
			return 3
		} else if method := L.Metatable(L.Get(1)).Field(key); !method.IsNil() {
			L.Return(method, L.Get(1))
			return L.CallThen(1, 3, nil)
		}
		return L.Return(step.Value(), L.CheckTable(1).Value(), start)
	}
}

func baseUnpack(L *machine.Thread) int {
	t, first := L.CheckList(1), L.OptInt(2, 1)
	last := L.OptInt(3, t.Len())
	if last-first >= maxUnpack {
		L.Errorf("too many results to unpack")
	}
	for i := first; i <= last; i++ {
		L.Push(t.GetInt(i))
	}
	return max(last-first+1, 0)
}

func baseRawequal(L *machine.Thread) int {
	return L.Return(machine.Bool(L.CheckAny(1).Is(L.CheckAny(2))))
}

func baseRawget(L *machine.Thread) int { return L.Return(L.CheckTable(1).Get(L.CheckAny(2))) }

func baseRawlen(L *machine.Thread) int {
	if s, ok := L.Get(1).AsString(); ok {
		return L.Return(machine.Int(len(s)))
	}
	return L.Return(machine.Int(L.CheckTable(1).Len()))
}

func baseRawset(L *machine.Thread) int {
	t := L.CheckTable(1)
	t.Set(L.CheckAny(2), L.CheckAny(3))
	return L.Return(t.Value())
}

func baseGetmetatable(L *machine.Thread) int { return L.Return(L.VisibleMetatable(L.CheckAny(1))) }

func baseSetmetatable(L *machine.Thread) int {
	t, metatable := L.CheckTable(1), L.Get(2).Table()
	if metatable == nil && (L.Top() < 2 || !L.Get(2).IsNil()) {
		L.ArgError(2, "nil or table expected")
	}
	if !L.Metafield(t.Value(), "__metatable").IsNil() {
		L.Errorf("cannot change a protected metatable")
	}
	L.SetMetatable(t.Value(), metatable)
	return L.Return(t.Value())
}

func quickRawget(t, key machine.Value) (machine.Value, bool) {
	if table := t.Table(); table != nil && table.Store() == nil && !key.IsNil() {
		return table.Get(key), true
	}
	return machine.Nil, false
}
