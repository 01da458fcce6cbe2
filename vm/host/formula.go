package host

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/engine"
	"github.com/wicklua/wick/vm/internal/formula"
)

// Formula is a Lua function that Go calls on plain numbers, several times as fast
// as through the VM. Only the goroutine that is running Lua may use it.
type Formula formula.Formula

// Formula returns fn as a function of that many numbers. It returns nil unless
// fn has no loop, and only computes, compares, calls the common functions of
// math, and uses variables that hold numbers.
//
// The formula takes over those variables, so no Lua code may run until
// [Formula.Finish]. Its calls count no steps, and do not notice cancellation.
func (r *Runtime) Formula(fn *lua.LFunction, arguments int) *Formula {
	return (*Formula)(formula.Translate(fn, arguments, func(builtin *lua.LFunction) string {
		if operator := engine.ArithmeticOperator(builtin); operator != "" {
			return operator
		}
		help, _ := r.Help(builtin)
		return help.Name
	}))
}

// SetArgument sets argument i, from 0, of the calls that follow.
func (f *Formula) SetArgument(i int, value float64) { (*formula.Formula)(f).SetArgument(i, value) }

// Call returns the function's first result. If that is nil or false, ok is false.
func (f *Formula) Call() (result float64, ok bool) { return (*formula.Formula)(f).Call() }

// Finish gives the function's variables the values that the calls left them with.
func (f *Formula) Finish() { (*formula.Formula)(f).Finish() }
