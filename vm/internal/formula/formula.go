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

// SetArgument sets argument i, from 0, of the calls that follow.
func (f *Formula) SetArgument(i int, value float64) { f.slots[i] = value }

// Call returns the function's first result. If that is nil or false, ok is false.
func (f *Formula) Call() (result float64, ok bool) {
	slots, steps := f.slots, f.steps
	for next := 0; ; {
		s := &steps[next]
		x, y, holds := slots[s.x], slots[s.y], true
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
			holds = x == y
		case ifLess:
			holds = x < y
		case ifAtMost:
			holds = x <= y
		case returnNumber, returnNil:
			return x, s.op == returnNumber
		}
		if next++; !holds {
			next = s.to
		}
	}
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
