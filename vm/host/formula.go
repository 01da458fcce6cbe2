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
	return (*Formula)(formula.Translate(fn, arguments, r.builtinName))
}

// Comparator is [Runtime.Formula] for a function that orders two numbers and assigns
// nothing. Its result, which may be nil, is valid until Lua code next runs.
func (r *Runtime) Comparator(fn *lua.LFunction) func(a, b float64) bool {
	return formula.Comparator(fn, r.builtinName)
}

func (r *Runtime) builtinName(builtin *lua.LFunction) string {
	if operator := engine.ArithmeticOperator(builtin); operator != "" {
		return operator
	}
	help, _ := r.Help(builtin)
	return help.Name
}

// ApplyFormula calls f on the first element of each array, then on the second, and
// so on to the end of the first array. A number that it returns replaces that
// array's element, through truncate if T is an integer type.
func ApplyFormula[T uint8 | int8 | int16 | int32 | int64 | float32 | float64](f *Formula, arrays [][]T, truncate func(float64) T) {
	formula.Apply((*formula.Formula)(f), arrays, truncate)
}

// Finish gives the function's variables the values that the calls left them with.
func (f *Formula) Finish() { (*formula.Formula)(f).Finish() }
