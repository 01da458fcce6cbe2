package sig

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
)

// Call is a call in progress. Its accessors take a parameter's place in the
// form, from 0, and give a zero value for one that is absent and has no
// default. The frame is reused, so a body must not keep it.
type Call struct {
	// State gives the VM's Env, Host and classes.
	*luat.State
	// L is the calling thread. What a body leaves pushed on it is returned.
	L *lua.LState
	// Type is the element type that T and S stand for: that of the first such
	// argument, or else the VM's default.
	Type tensor.Type

	args             []argument
	top              int // the count of Lua arguments
	restFrom, restTo int // the stack positions of a variadic parameter
	sizes            []int
}

type argument struct {
	value   lua.LValue // nil if absent, or a new tensor not yet wrapped
	tensor  *tensor.Tensor
	number  float64
	isIndex bool
	given   bool
}

// Has reports whether the script supplied parameter i.
func (c *Call) Has(i int) bool { return c.args[i].given }

// Value returns parameter i as Lua has it, or lua.LNil.
func (c *Call) Value(i int) lua.LValue {
	arg := &c.args[i]
	if arg.value == nil {
		if arg.tensor == nil {
			return lua.LNil
		}
		arg.value = c.Wrap(c.L, arg.tensor)
	}
	return arg.value
}

// Tensor returns a tensor parameter.
func (c *Call) Tensor(i int) *tensor.Tensor { return c.args[i].tensor }

// Storage returns a storage parameter.
func (c *Call) Storage(i int) *tensor.Storage { return Object[*tensor.Storage](c, i) }

// Object returns the Go object of a parameter whose kind is a class.
func Object[O elem.Object](c *Call, i int) O {
	object, _ := luat.Unwrap[O](c.args[i].value)
	return object
}

// Tensors returns a {T} parameter.
func (c *Call) Tensors(i int) []*tensor.Tensor {
	var tensors []*tensor.Tensor
	for list := c.Table(i); list != nil; {
		t := tensorIn(list.RawGetInt(len(tensors) + 1))
		if t == nil {
			break
		}
		tensors = append(tensors, t)
	}
	return tensors
}

// Float returns a number parameter.
func (c *Call) Float(i int) float64 { return c.args[i].number }

// Scalar returns a number parameter as an operand for tensors.
func (c *Call) Scalar(i int) tensor.Scalar { return tensor.Number(c.args[i].number) }

// Int returns an int parameter, or an index parameter counted from 0.
func (c *Call) Int(i int) int {
	if c.args[i].isIndex {
		return Truncate(c.args[i].number) - 1
	}
	return Truncate(c.args[i].number)
}

// IntOr is [Call.Int], or fallback if the script left the parameter out.
func (c *Call) IntOr(i, fallback int) int {
	if !c.Has(i) {
		return fallback
	}
	return c.Int(i)
}

// Truncate turns a script's number into an int, towards zero. It saturates
// far outside any valid size, with room left to add a few such values, and
// makes NaN as negative as can be, so a range check refuses both.
func Truncate(f float64) int {
	const limit = 1 << 60
	switch {
	case f >= limit:
		return limit
	case f > -limit:
		return int(f)
	}
	return -limit
}

// Bool returns the truth of a parameter.
func (c *Call) Bool(i int) bool {
	return c.args[i].value != nil && lua.LVAsBool(c.args[i].value)
}

// String returns a string parameter.
func (c *Call) String(i int) string {
	text, _ := c.args[i].value.(lua.LString)
	return string(text)
}

// Table returns a table parameter.
func (c *Call) Table(i int) *lua.LTable {
	table, _ := c.args[i].value.(*lua.LTable)
	return table
}

// Function returns a function parameter.
func (c *Call) Function(i int) *lua.LFunction {
	fn, _ := c.args[i].value.(*lua.LFunction)
	return fn
}

// Sizes returns the parameter of kind sizes. The slice is the frame's own.
func (c *Call) Sizes() []int { return c.sizes }

// Rest returns the parameter of kind "...".
func (c *Call) Rest() []lua.LValue {
	values := make([]lua.LValue, c.restTo-c.restFrom+1)
	for i := range values {
		values[i] = c.L.Get(c.restFrom + i)
	}
	return values
}

// Return adds values to the results. Like its kin below it returns a nil
// error, so that a body can end with it.
func (c *Call) Return(values ...lua.LValue) error {
	for _, v := range values {
		c.L.Push(v)
	}
	return nil
}

// ReturnFloat adds a number to the results.
func (c *Call) ReturnFloat(f float64) error { return c.Return(c.Number(f)) }

// ReturnInt adds an integer to the results.
func (c *Call) ReturnInt(n int) error { return c.ReturnFloat(float64(n)) }

// ReturnBool adds a boolean to the results.
func (c *Call) ReturnBool(b bool) error { return c.Return(lua.LBool(b)) }

// ReturnString adds a string to the results.
func (c *Call) ReturnString(s string) error { return c.Return(lua.LString(s)) }

// ReturnScalar adds value to the results, unless err is set. It takes what a
// reduction returns.
func (c *Call) ReturnScalar(value tensor.Scalar, err error) error {
	if err != nil {
		return err
	}
	return c.ReturnFloat(value.Float())
}

// ReturnObject adds object to the results, unless err is set. It takes what a
// constructor returns.
func (c *Call) ReturnObject(object elem.Object, err error) error {
	if err != nil {
		return err
	}
	return c.Return(c.Wrap(c.L, object))
}

// On gives a body the Go object of its first parameter, whose kind is a class.
// A script can give that class to a table, which is refused here.
func On[O elem.Object](body func(*Call, O) error) func(*Call) error {
	return func(c *Call) error {
		self, ok := luat.Unwrap[O](c.Value(0))
		if !ok {
			return fmt.Errorf("a %s cannot stand for a %s", c.Value(0).Type(), c.State.Type(c.Value(0)))
		}
		return body(c, self)
	}
}
