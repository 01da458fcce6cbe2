package pointer

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/vm/host"
)

// class is the metatable of a VM's pointers. It is not one of luat's, because
// scripts use p[i] in their innermost loops, and never add methods.
type class struct {
	state     *luat.State
	metatable *lua.LTable
}

// Wrap returns p as a Lua value.
func (p *Pointer) Wrap(L *lua.LState) lua.LValue {
	return host.Local(host.Of(L), func() *class {
		c := &class{state: luat.Of(L)}
		c.metatable = L.SetFuncs(L.NewTable(), map[string]lua.LGFunction{
			"__index": c.index, "__newindex": newIndex, "__add": c.add, "__sub": c.subtract, "__tostring": toString,
			"__eq": comparison(func(difference int) bool { return difference == 0 }),
			"__lt": comparison(func(difference int) bool { return difference < 0 }),
			"__le": comparison(func(difference int) bool { return difference <= 0 }),
		})
		c.metatable.RawSetString("__metatable", lua.LString("ffi"))
		return c
	}).wrap(L, p)
}

func (c *class) wrap(L *lua.LState, p *Pointer) lua.LValue {
	return &lua.LUserData{Value: p, Env: L.G.Global, Metatable: c.metatable}
}

func check(L *lua.LState, err error) {
	if err != nil {
		host.Raise(L, err)
	}
}

// operands returns the pointer and the number at two places on the stack.
func operands(L *lua.LState, pointerAt, numberAt int) (*Pointer, float64) {
	p := In(L.Get(pointerAt))
	n, isNumber := L.Get(numberAt).(lua.LNumber)
	if p == nil || !isNumber {
		host.Raise(L, fmt.Errorf("a pointer works with a number, not with a %s", L.Get(numberAt).Type()))
	}
	return p, float64(n)
}

func (c *class) index(L *lua.LState) int {
	p, i := operands(L, 1, 2)
	value, err := p.At(i)
	check(L, err)
	L.Push(c.state.Number(value))
	return 1
}

func newIndex(L *lua.LState) int {
	p, i := operands(L, 1, 2)
	_, value := operands(L, 1, 3)
	check(L, p.SetAt(i, value))
	return 0
}

func (c *class) move(L *lua.LState, p *Pointer, elements float64) int {
	L.Push(c.wrap(L, &Pointer{Storage: p.Storage, Offset: p.offsetOf(elements), Element: p.Element}))
	return 1
}

func (c *class) add(L *lua.LState) int {
	pointerAt, numberAt := 1, 2
	if In(L.Get(1)) == nil {
		pointerAt, numberAt = 2, 1
	}
	p, n := operands(L, pointerAt, numberAt)
	return c.move(L, p, n)
}

func (c *class) subtract(L *lua.LState) int {
	p, q := In(L.Get(1)), In(L.Get(2))
	if p == nil || q == nil {
		p, n := operands(L, 1, 2)
		return c.move(L, p, -n)
	}
	size := p.Element.Type.Size()
	if size != q.Element.Type.Size() {
		host.Raise(L, fmt.Errorf("attempt to perform arithmetic on '%s *' and '%s *'", p.Element.Name, q.Element.Name))
	}
	L.Push(lua.LNumber((p.Address() - q.Address()) / size))
	return 1
}

func comparison(holds func(difference int) bool) lua.LGFunction {
	return func(L *lua.LState) int {
		p, q := In(L.Get(1)), In(L.Get(2))
		L.Push(lua.LBool(p != nil && q != nil && holds(p.Address()-q.Address())))
		return 1
	}
}

func toString(L *lua.LState) int {
	p := In(L.Get(1))
	if p == nil {
		L.ArgError(1, "pointer expected")
		return 0
	}
	L.Push(lua.LString(fmt.Sprintf("cdata<%s *>: %#x", p.Element.Name, p.Address())))
	return 1
}
