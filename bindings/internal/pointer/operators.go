package pointer

import (
	"fmt"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// class is the metatable of a VM's pointers. It is not one of luat's, because
// scripts use p[i] in their innermost loops, and never add methods.
type class struct {
	state     *luat.State
	metatable *machine.Table
}

// Wrap returns p as a Lua value.
func (p *Pointer) Wrap(L *machine.Thread) machine.Value {
	return machine.Local(L.Runtime(), func() *class {
		c := &class{state: luat.Of(L)}
		c.metatable = machine.NewMetatable(map[string]machine.Native{
			"__add": c.add, "__sub": c.subtract, "__tostring": toString,
			"__eq": comparison(func(difference int) bool { return difference == 0 }),
			"__lt": comparison(func(difference int) bool { return difference < 0 }),
			"__le": comparison(func(difference int) bool { return difference <= 0 }),
		})
		c.metatable.SetString("__index", machine.Builtin{Get: get, Call: func(L *machine.Thread) int {
			value, _ := get(L, L.Get(1), L.Get(2))
			return L.Return(value)
		}}.Function().Value())
		c.metatable.SetString("__newindex", machine.Builtin{Set: set, Call: func(L *machine.Thread) int {
			set(L, L.Get(1), L.Get(2), L.Get(3))
			return 0
		}}.Function().Value())
		c.metatable.SetString("__metatable", machine.String("ffi"))
		return c
	}).wrap(p)
}

func (c *class) wrap(p *Pointer) machine.Value {
	u := machine.NewUserdata(p, c.metatable)
	// The loop itself indexes a pointer to floats.
	if t := p.Element.Type; (t == tensor.Float || t == tensor.Double) && t == p.Storage.Type() && p.Offset%t.Size() == 0 {
		array := machine.Array{First: p.Offset / t.Size(), Bits: uint8(8 * t.Size())}
		array.Length, array.Data = p.Storage.Live()
		u.SetArray(array)
	}
	return u.Value()
}

// operands returns a pointer and a number, or raises an error.
func operands(L *machine.Thread, pointer, number machine.Value) (*Pointer, float64) {
	p := In(pointer)
	if number.Kind() == machine.WideKind {
		L.Errorf("an offset of %s is beyond any storage", number.Text())
	} else if p == nil || !number.IsNumber() {
		L.Errorf("a pointer works with a number, not with a %s", number.Kind())
	}
	return p, number.Float()
}

func get(L *machine.Thread, self, key machine.Value) (machine.Value, bool) {
	p, i := operands(L, self, key)
	value, err := p.At(i)
	L.Check(err)
	return machine.Number(value), true
}

func set(L *machine.Thread, self, key, value machine.Value) bool {
	p, i := operands(L, self, key)
	scalar, ok := luat.Scalar(value)
	if !ok {
		L.Errorf("a pointer works with a number, not with a %s", value.Kind())
	}
	L.Check(p.SetAt(i, scalar))
	return true
}

func (c *class) move(L *machine.Thread, p *Pointer, elements float64) int {
	L.Push(c.wrap(&Pointer{Storage: p.Storage, Offset: p.offsetOf(elements), Element: p.Element}))
	return 1
}

func (c *class) add(L *machine.Thread) int {
	pointerAt, numberAt := 1, 2
	if In(L.Get(1)) == nil {
		pointerAt, numberAt = 2, 1
	}
	p, n := operands(L, L.Get(pointerAt), L.Get(numberAt))
	return c.move(L, p, n)
}

func (c *class) subtract(L *machine.Thread) int {
	p, q := In(L.Get(1)), In(L.Get(2))
	if p == nil || q == nil {
		p, n := operands(L, L.Get(1), L.Get(2))
		return c.move(L, p, -n)
	}
	size := p.Element.Type.Size()
	if size != q.Element.Type.Size() {
		L.Raise(fmt.Errorf("attempt to perform arithmetic on '%s *' and '%s *'", p.Element.Name, q.Element.Name))
	}
	L.Push(machine.Int((p.Address() - q.Address()) / size))
	return 1
}

func comparison(holds func(difference int) bool) machine.Native {
	return func(L *machine.Thread) int {
		p, q := In(L.Get(1)), In(L.Get(2))
		L.Push(machine.Bool(p != nil && q != nil && holds(p.Address()-q.Address())))
		return 1
	}
}

func toString(L *machine.Thread) int {
	p := In(L.Get(1))
	if p == nil {
		L.ArgError(1, "pointer expected")
		return 0
	}
	L.Push(machine.String(fmt.Sprintf("cdata<%s *>: %#x", p.Element.Name, p.Address())))
	return 1
}
