// Package formula runs an arithmetic Lua function on plain float64 values, for
// callers that would otherwise enter the VM once for every element of an array.
//
// A function qualifies if it has no loop and does nothing but arithmetic,
// comparisons, calls to the common functions of math, and reads and writes of
// variables that hold numbers:
//
//	function(v) total = total + v; return v > opt.floor and math.sqrt(v) or 0 end
//
// Such a function runs no other code, so whatever is not a number (here opt and
// math.sqrt) stays as it is from one call to the next. [Translate] therefore
// follows every path through the function once, settles all of that, and keeps
// only the work on numbers. The results are the VM's, except that a zero keeps
// its sign, as it does under LuaJIT.
package formula

import (
	"math"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/number"
)

// Formula is a translated function. It holds the variables that the function
// uses, so no Lua code may run between [Translate] and [Formula.Finish].
type Formula struct {
	steps     []step
	slots     []float64 // the arguments, then constants, variables and results
	variables map[place]variable
	columns   []column // the slots for a block of elements, once there has been one
}

type operation uint8

const (
	move operation = iota
	add
	subtract
	multiply
	divide
	negate
	call

	// These go on to the next step if they hold, and otherwise to step.to.
	ifEqual
	ifLess
	ifAtMost

	returnNumber
	returnNil
)

// step is an operation on the slots x and y, whose result goes to the slot to.
type step struct {
	op       operation
	to, x, y int
	function func(x, y float64) float64
}

// place is an upvalue, or else a field of a table.
type place struct {
	upvalue *lua.Upvalue
	table   *lua.LTable
	key     string
}

func (p place) get() lua.LValue {
	if p.upvalue != nil {
		return p.upvalue.Value()
	}
	return p.table.RawGetString(p.key)
}

func (p place) set(value lua.LValue) {
	if p.upvalue != nil {
		p.upvalue.SetValue(value)
	} else {
		p.table.RawSetString(p.key, value)
	}
}

// variable is the slot that stands for a place.
type variable struct {
	slot    int
	written bool
}

// Element is a type of number that an array may hold.
type Element interface {
	uint8 | int8 | int16 | int32 | int64 | float32 | float64
}

// Apply calls f on the first element of each array, then on the second, and so
// on. A number that it returns replaces the element of the first array, through
// truncate if they are integers.
func Apply[T Element](f *Formula, arrays [][]T, truncate func(float64) T) {
	if len(arrays[0]) >= shortestBlock && independent(f, arrays) {
		applyInBlocks(f, arrays, truncate)
		return
	}
	first, others := arrays[0], arrays[1:]
	for i, element := range first {
		f.slots[0] = float64(element)
		for k, other := range others {
			f.slots[1+k] = float64(other[i])
		}
		if result, ok := f.run(); ok {
			first[i] = narrow(result, truncate)
		}
	}
}

// run makes one call, on the arguments in the first slots. It returns false for nil.
func (f *Formula) run() (float64, bool) {
	slots, steps := f.slots, f.steps
	for next := 0; ; next++ {
		s := &steps[next]
		x, y := slots[s.x], slots[s.y]
		switch s.op {
		case move:
			slots[s.to] = x
		case add:
			slots[s.to] = x + y
		case subtract:
			slots[s.to] = x - y
		case multiply:
			slots[s.to] = x * y
		case divide:
			slots[s.to] = x / y
		case negate:
			slots[s.to] = -x
		case call:
			slots[s.to] = s.function(x, y)
		case ifEqual:
			next = s.after(next, x == y)
		case ifLess:
			next = s.after(next, x < y)
		case ifAtMost:
			next = s.after(next, x <= y)
		case returnNumber:
			return x, true
		case returnNil:
			return 0, false
		}
	}
}

// assigns reports whether a call can change a variable.
func (f *Formula) assigns() bool {
	for _, v := range f.variables {
		if v.written {
			return true
		}
	}
	return false
}

// narrow turns a result into an element.
func narrow[T Element](x float64, truncate func(float64) T) T {
	if integer := T(1)/2 == 0; integer {
		return truncate(x)
	}
	return T(x)
}

// after returns the step that a test at the given place continues after.
func (s *step) after(place int, holds bool) int {
	if holds {
		return place
	}
	return s.to - 1
}

// Finish gives the function's variables the values that the calls left them with.
func (f *Formula) Finish() {
	for at, v := range f.variables {
		if v.written {
			at.set(lua.LNumber(f.slots[v.slot]))
		}
	}
}

// builtin is a function of Lua's library, called with a count of arguments.
type builtin struct {
	name      string
	arguments int
}

var builtins = map[builtin]func(x, y float64) float64{
	{"math.abs", 1}:   func(x, _ float64) float64 { return math.Abs(x) },
	{"math.ceil", 1}:  func(x, _ float64) float64 { return math.Ceil(x) },
	{"math.floor", 1}: func(x, _ float64) float64 { return math.Floor(x) },
	{"math.sqrt", 1}:  func(x, _ float64) float64 { return math.Sqrt(x) },
	{"math.exp", 1}:   func(x, _ float64) float64 { return math.Exp(x) },
	{"math.log", 1}:   func(x, _ float64) float64 { return math.Log(x) },
	{"math.sin", 1}:   func(x, _ float64) float64 { return math.Sin(x) },
	{"math.cos", 1}:   func(x, _ float64) float64 { return math.Cos(x) },
	{"math.tanh", 1}:  func(x, _ float64) float64 { return math.Tanh(x) },
	{"math.pow", 2}:   number.Pow,
	{"^", 2}:          number.Pow,
	{"%", 2}:          number.Mod,
	{"math.max", 2}:   func(x, y float64) float64 { return choose(x > y, x, y) },
	{"math.min", 2}:   func(x, y float64) float64 { return choose(x < y, x, y) },
}

func choose(first bool, x, y float64) float64 {
	if first {
		return x
	}
	return y
}
