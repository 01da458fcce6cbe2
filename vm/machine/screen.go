package machine

import (
	"cmp"

	"github.com/wicklua/wick/vm/internal/compile"
)

// Confinement follows the stack, so an untrusted function could escape it by leaving
// os.execute where the program will call it later: in a field, as a result, or as a
// callback. So in its code, each instruction that lets a value out is screened: a
// function of the program's is first exchanged for a twin that confines its own calls.

// resting returns what an instruction's op is while no trap is over it.
func (r *routine) resting(op compile.Op) compile.Op {
	switch op {
	case compile.SetGlobal, compile.SetField, compile.Set, compile.InitField, compile.InitItems,
		compile.Call, compile.TailCall, compile.Return1, compile.Return:
		if r.untrusted {
			return compile.Screen
		}
	}
	return op
}

// screen does an instruction of an untrusted function.
func (t *Thread) screen(i *instruction, r window) *Thread {
	from, count := t.register(i.a), 1
	switch i.plain {
	case compile.InitItems, compile.Call, compile.TailCall:
		from++
		fallthrough
	case compile.Return:
		count = t.count(i.b, from)
	}
	for n := from; n < from+count; n++ {
		if f := t.stack[n].Function(); f != nil {
			t.stack[n] = t.rt.confinedTwin(f).Value()
		}
	}
	switch i.plain {
	case compile.Call:
		return t.call(i)
	case compile.TailCall:
		return t.tailCall(i)
	case compile.InitItems, compile.Return1, compile.Return:
		return t.perform(i, r)
	}
	return t.set(i, r)
}

// maxTwins bounds the twins that are kept, so that one function has the same one each time.
const maxTwins = 1 << 12

// original returns the function of which f is a twin, or else f. By "==" the two are equal.
func (f *Function) original() *Function {
	if f.IsNative() {
		return cmp.Or(f.builtin.twinOf, f)
	}
	return cmp.Or(f.routine.twinOf, f)
}

// confinedTwin returns a function that does what f does, confined.
func (r *Runtime) confinedTwin(f *Function) *Function {
	if f.IsUntrusted() || f.original() != f {
		return f
	}
	if r.guard.twins[f] != nil {
		return r.guard.twins[f]
	}
	twin := &Function{routine: f.routine, env: f.env, cells: f.cells}
	if f.IsNative() {
		builtin := *f.builtin
		builtin.Get, builtin.Set, builtin.twinOf = nil, nil, f // Those two have no frame to confine.
		builtin.Call = func(L *Thread) int {
			L.confine()
			return f.builtin.Call(L)
		}
		twin = builtin.Function(f.Value())
	} else {
		twin.Distrust()
		twin.routine.twinOf = f
	}
	if r.guard.twins == nil || len(r.guard.twins) >= maxTwins {
		r.guard.twins = map[*Function]*Function{}
	}
	r.guard.twins[f] = twin
	return twin
}
