package sig

import (
	"fmt"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// Call is a call in progress. Its accessors take a parameter's place in the
// form, from 0, and give a zero value for one that is absent and has no
// default. The frame is reused, so a body must not keep it.
type Call struct {
	// State gives the VM's Env, Host and classes.
	*luat.State
	// L is the calling thread. What a body leaves pushed on it is returned.
	L *machine.Thread
	// Type is the element type that T and S stand for: that of the first such
	// argument, or else the VM's default.
	Type tensor.Type

	args             []argument
	top              int // the count of Lua arguments
	restFrom, restTo int // the stack positions of a variadic parameter
	sizes            []int
	next             func(results []machine.Value) error // see Then
}

type argument struct {
	value   machine.Value
	tensor  *tensor.Tensor
	number  float64
	filled  bool // value is set, which it is not for a new tensor that has yet to be wrapped
	isIndex bool
	given   bool
}

// get is Value without the wrapping.
func (a *argument) get() machine.Value {
	if !a.filled {
		return machine.Nil
	}
	return a.value
}

// Has reports whether the script supplied parameter i.
func (c *Call) Has(i int) bool { return c.args[i].given }

// Value returns parameter i as Lua has it, or Nil.
func (c *Call) Value(i int) machine.Value {
	arg := &c.args[i]
	if !arg.filled && arg.tensor != nil {
		arg.value, arg.filled = c.Wrap(c.L, arg.tensor).Value(), true
	}
	return arg.get()
}

// Tensor returns a tensor parameter.
func (c *Call) Tensor(i int) *tensor.Tensor { return c.args[i].tensor }

// Storage returns a storage parameter.
func (c *Call) Storage(i int) *tensor.Storage { return Object[*tensor.Storage](c, i) }

// Object returns the Go object of a parameter whose kind is a class.
func Object[O elem.Object](c *Call, i int) O {
	object, _ := luat.Unwrap[O](c.args[i].get())
	return object
}

// Tensors returns a {T} parameter.
func (c *Call) Tensors(i int) []*tensor.Tensor {
	var tensors []*tensor.Tensor
	for list := c.Table(i); list != nil; {
		t := tensorIn(list.GetInt(len(tensors) + 1))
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
func (c *Call) Scalar(i int) tensor.Scalar {
	if arg := &c.args[i]; arg.value.Kind() == machine.WideKind {
		exact, _ := luat.Scalar(arg.value)
		return exact
	}
	return tensor.Number(c.args[i].number)
}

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
func (c *Call) Bool(i int) bool { return c.args[i].get().Truth() }

// String returns a string parameter.
func (c *Call) String(i int) string {
	text, _ := c.args[i].value.AsString()
	return text
}

// Table returns a table parameter.
func (c *Call) Table(i int) *machine.Table { return c.args[i].value.Table() }

// Function returns a function parameter.
func (c *Call) Function(i int) *machine.Function { return c.args[i].value.Function() }

// Sizes returns the parameter of kind sizes. The slice is the frame's own.
func (c *Call) Sizes() []int { return c.sizes }

// Rest returns the parameter of kind "...".
func (c *Call) Rest() []machine.Value {
	values := make([]machine.Value, c.restTo-c.restFrom+1)
	for i := range values {
		values[i] = c.L.Get(c.restFrom + i)
	}
	return values
}

// Return adds values to the results. Like its kin below it returns a nil
// error, so that a body can end with it.
func (c *Call) Return(values ...machine.Value) error {
	c.L.Return(values...)
	return nil
}

// Then ends a body with a call of a Lua function, which may yield: return what it
// returns. next gets the function's results, and goes on as the body would.
func (c *Call) Then(call []machine.Value, next func(results []machine.Value) error) error {
	c.next = next
	return c.Return(call...)
}

// ReturnFloat adds a number to the results.
func (c *Call) ReturnFloat(f float64) error { return c.Return(machine.Number(f)) }

// ReturnInt adds an integer to the results.
func (c *Call) ReturnInt(n int) error { return c.ReturnFloat(float64(n)) }

// ReturnBool adds a boolean to the results.
func (c *Call) ReturnBool(b bool) error { return c.Return(machine.Bool(b)) }

// ReturnString adds a string to the results.
func (c *Call) ReturnString(s string) error { return c.Return(machine.String(s)) }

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
	return c.Return(c.Wrap(c.L, object).Value())
}

// On gives a body the Go object of its first parameter, whose kind is a class.
// A script can give that class to a table, which is refused here.
func On[O elem.Object](body func(*Call, O) error) func(*Call) error {
	return func(c *Call) error {
		self, ok := luat.Unwrap[O](c.Value(0))
		if !ok {
			return fmt.Errorf("a %s cannot stand for a %s", c.Value(0).Kind(), c.State.Type(c.Value(0)))
		}
		return body(c, self)
	}
}
