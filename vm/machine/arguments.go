package machine

import (
	"cmp"
	"slices"

	"github.com/wicklua/wick/vm/internal/number"
)

// The checks below take an argument's position, and either return its Go value or
// raise an error at the caller's line, in LuaJIT's words. Strings that read as numbers
// pass for numbers, and numbers for strings. Those named Opt take nil for a missing argument.

// MaxInt bounds the magnitude of what [Thread.CheckInt] returns, which leaves
// callers room to add a few such values without overflow.
const MaxInt = number.MaxExact

// ArgError raises the error for a bad argument. It counts arguments as the
// script's author sees them, so the receiver of a method call is not one.
func (t *Thread) ArgError(n int, problem string) {
	var called Name
	var declared string
	if f, ok := t.Level(0); ok && f.Function().IsNative() {
		called, declared = f.Site().Name(), f.Function().builtin.Name
	}
	name := cmp.Or(declared, called.Name, "?")
	if called.Kind == "method" {
		if n--; n == 0 {
			t.Errorf("calling '%s' on bad self (%s)", name, problem)
		}
	}
	t.Errorf("bad argument #%d to '%s' (%s)", n, name, problem)
}

// TypeError raises the error for an argument that is not of the wanted type.
func (t *Thread) TypeError(n int, want string) {
	got := "no value"
	if n <= t.Top() {
		got = t.Get(n).Kind().String()
	}
	t.ArgError(n, want+" expected, got "+got)
}

// CheckAny returns an argument of any type, nil included, that must be present.
func (t *Thread) CheckAny(n int) Value {
	if n > t.Top() {
		t.ArgError(n, "value expected")
	}
	return t.Get(n)
}

// CheckNumber returns a number argument.
func (t *Thread) CheckNumber(n int) float64 {
	v := t.Get(n)
	if v.IsNumber() {
		return v.float()
	}
	f, ok := v.ToNumber()
	if !ok {
		t.TypeError(n, "number")
	}
	return f
}

// OptNumber is CheckNumber with a default.
func (t *Thread) OptNumber(n int, fallback float64) float64 {
	if t.Get(n).IsNil() {
		return fallback
	}
	return t.CheckNumber(n)
}

// CheckInt returns a number argument without its fraction. What no integer can
// hold, NaN and both infinities included, becomes the most negative value, as
// it does under LuaJIT on x86-64.
func (t *Thread) CheckInt(n int) int {
	if f := t.CheckNumber(n); f > -1<<63 && f < 1<<63 {
		return min(max(int(f), -MaxInt), MaxInt)
	}
	return -MaxInt
}

// OptInt is CheckInt with a default.
func (t *Thread) OptInt(n, fallback int) int {
	if t.Get(n).IsNil() {
		return fallback
	}
	return t.CheckInt(n)
}

// CheckString returns a string argument.
func (t *Thread) CheckString(n int) string {
	v := t.Get(n)
	if v.IsString() {
		return v.text()
	}
	s, ok := v.ToText()
	if !ok {
		t.TypeError(n, "string")
	}
	return s
}

// OptString is CheckString with a default.
func (t *Thread) OptString(n int, fallback string) string {
	if t.Get(n).IsNil() {
		return fallback
	}
	return t.CheckString(n)
}

// CheckOption returns a string argument that must be one of choices. An empty
// fallback makes the argument required.
func (t *Thread) CheckOption(n int, fallback string, choices ...string) string {
	if fallback != "" && t.Get(n).IsNil() {
		return fallback
	}
	s := t.CheckString(n)
	if !slices.Contains(choices, s) {
		t.ArgError(n, "invalid option '"+s+"'")
	}
	return s
}

// CheckTable returns a table argument.
func (t *Thread) CheckTable(n int) *Table {
	table := t.Get(n).Table()
	if table == nil {
		t.TypeError(n, "table")
	}
	return table
}

// CheckFunction returns a function argument.
func (t *Thread) CheckFunction(n int) *Function {
	fn := t.Get(n).Function()
	if fn == nil {
		t.TypeError(n, "function")
	}
	return fn
}

// FormatNumber returns a number as Lua prints it, which is C's "%.14g".
func FormatNumber(f float64) string { return number.Format(f) }

// ParseNumber reads a number as tonumber does.
func ParseNumber(s string) (float64, bool) { return number.Parse(s) }
