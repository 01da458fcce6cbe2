package machine

import (
	"errors"

	"github.com/wicklua/wick/vm/internal/compile"
)

// register returns the place on the stack of the running function's register at an offset.
func (t *Thread) register(offset uint16) int { return t.base + int(offset/valueBytes) }

// count returns how many values an instruction takes from a place on, given its field for that.
func (t *Thread) count(field uint16, from int) int {
	if field == compile.Many {
		return t.top - from
	}
	return int(field)
}

// openTop sets the top past the running Lua function's registers, so that Go code can use the stack.
func (t *Thread) openTop() { t.top = t.base + t.window(t.base).function().routine.proto.Registers }

// step does what the loop leaves of an instruction. Like the other slow paths,
// it returns the thread to go on with, or nil if a frame has returned to Go.
func (t *Thread) step(i *instruction, r window) *Thread {
	switch i.op {
	case compile.Trap:
		return t.trap(i)
	case compile.Screen:
		return t.screen(i, r)
	}
	return t.perform(i, r)
}

func (t *Thread) perform(i *instruction, r window) *Thread {
	a := t.register(i.a)
	switch i.plain {
	case compile.NewCell:
		*r.at(i.a) = object(tagCell, NewCell(*r.at(i.b)))
	case compile.Closure:
		*r.at(i.a) = t.closure(r.function(), int(i.hash))
	case compile.Keep:
		r.function().routine.scope.cells[i.k.text()] = r.at(i.a).cell()
	case compile.NewTable:
		*r.at(i.a) = NewTable(int(i.j), int(i.hash)).Value()
	case compile.InitItems:
		r.at(i.a).table().fill(int(i.j), t.stack[a+1:][:t.count(i.b, a+1)])
	case compile.Length:
		return t.length(i, *r.at(i.b))
	case compile.Concat:
		return t.concat(i)
	case compile.EqualNumber:
		t.branch(r.at(i.a).Is(i.k))
	case compile.EqualString:
		t.branch(r.at(i.a).text() == i.k.text())
	case compile.Equal, compile.Less, compile.LessEqual:
		return t.compare(i.plain, *r.at(i.a), *r.at(i.b))
	case compile.LessK:
		return t.compare(compile.Less, *r.at(i.a), i.k)
	case compile.LessEqualK:
		return t.compare(compile.LessEqual, *r.at(i.a), i.k)
	case compile.GreaterK:
		return t.compare(compile.Less, i.k, *r.at(i.a))
	case compile.GreaterEqualK:
		return t.compare(compile.LessEqual, i.k, *r.at(i.a))
	case compile.ForPrepare:
		t.prepareFor(i, t.stack[a:a+4])
	case compile.Iterate:
		return t.iterate(i, t.stack[a:a+7])
	case compile.Call:
		t.budget++ // The loop has counted it, and begin will.
		return t.call(i)
	case compile.TailCall:
		t.budget++
		return t.tailCall(i)
	case compile.Return0:
		return t.drive(0)
	case compile.Return1:
		t.top = a + 1
		return t.drive(1)
	case compile.Return:
		count := t.count(i.b, a)
		t.top = a + count
		return t.drive(count)
	case compile.Vararg:
		t.spread(a, i.b)
	default:
		return t.arithmetic(i, r)
	}
	return t
}

func (t *Thread) closure(outer *Function, child int) Value {
	code := outer.routine.children[child]
	f := newClosure(code, outer.env)
	for n, from := range code.proto.Upvalues {
		if from.InRegister {
			f.cells[n] = t.stack[t.base+from.Index].cell()
		} else {
			f.cells[n] = outer.cells[from.Index]
		}
	}
	return object(tagClosure, f)
}

// branch finishes the conditional instruction that is running.
func (t *Thread) branch(holds bool) {
	if i := t.pc.by(-instructionBytes); holds == (i.c != 0) {
		t.pc = i.jump()
	}
}

// varargs returns the running function's extra arguments.
func (t *Thread) varargs() []Value {
	return t.stack[t.base-1-int(t.frames[len(t.frames)-1].varargs) : t.base-1]
}

func (t *Thread) spread(to int, want uint16) {
	count := int(want)
	if want == compile.Many {
		count = len(t.varargs())
		t.grow(to + count)
		t.top = to + count
	}
	from := t.varargs()
	for n := range count {
		if n < len(from) {
			t.stack[to+n] = from[n]
		} else {
			t.stack[to+n] = Nil
		}
	}
}

func (t *Thread) prepareFor(i *instruction, loop []Value) {
	for n, part := range [3]string{"initial value", "limit", "step"} {
		f, ok := loop[n].ToNumber()
		if !ok || loop[n].Kind() == WideKind && n != 1 {
			t.Raise(errors.New("'for' " + part + " must be a number"))
		}
		loop[n] = Number(f)
	}
	start, limit, step := loop[0].float(), loop[1].float(), loop[2].float()
	if loop[3] = loop[0]; !(step >= 0 && start <= limit || step < 0 && start >= limit) {
		t.pc = i.jump()
	}
}

// iterate takes a step of next or ipairs, or else sets up the call of the iterator.
func (t *Thread) iterate(i *instruction, loop []Value) *Thread {
	var iterator role
	table := loop[1].Table()
	if loop[0].u == tagNative && table != nil && i.b <= 2 && !table.diverted {
		iterator = loop[0].function().builtin.role
	}
	var key, value Value
	switch n, whole := loop[2].index(); {
	case iterator == nextRole:
		key, value = table.step(loop[2], &loop[3])
	case iterator == ipairsRole && whole:
		key, value = Int(n+1), table.GetInt(n+1)
	default:
		loop[4], loop[5], loop[6] = loop[0], loop[1], loop[2]
		return t
	}
	if value.u == tagNil {
		t.pc = i.by(3 * instructionBytes) // past the Call and the IterateCheck
		return t
	}
	loop[2], loop[4], loop[5], t.pc = key, key, value, i.jump()
	if t.budget--; t.budget < 0 {
		return t.pollLoop()
	}
	return t
}

// NewNext returns Lua's next, which a generic for runs with no call.
func NewNext() *Function {
	return Builtin{Name: "next", role: nextRole, Call: func(L *Thread) int {
		key, value := L.CheckTable(1).Next(L.Get(2))
		if key.IsNil() {
			return L.Return(key)
		}
		return L.Return(key, value)
	}}.Function()
}

// NewNextItem returns the iterator of ipairs, which a generic for runs with no call.
func NewNextItem() *Function {
	return Builtin{role: ipairsRole, Call: func(L *Thread) int {
		n := L.CheckInt(2) + 1
		if value := L.CheckTable(1).GetInt(n); !value.IsNil() {
			return L.Return(Int(n), value)
		}
		return 0
	}}.Function()
}
