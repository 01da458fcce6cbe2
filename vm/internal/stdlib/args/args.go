// Package args is what Lua's standard libraries share: a table by which each
// declares its functions, and argument checks with LuaJIT's coercions and
// messages.
//
// A check takes the argument's 1-based position and either returns its Go
// value or raises a Lua error at the caller's line. Strings that read as
// numbers pass for numbers, and numbers pass for strings. The Opt checks take
// nil for a missing argument.
package args

import (
	"fmt"
	"slices"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
)

// MaxInt bounds the magnitude of what [Int] returns, which leaves callers room
// to add a few such values without overflow.
const MaxInt = 1 << 53

// Any returns an argument of any type, nil included, that must be present.
func Any(L *lua.LState, n int) lua.LValue {
	if n > L.GetTop() {
		Error(L, n, "value expected")
	}
	return L.Get(n)
}

// Number returns a number argument.
func Number(L *lua.LState, n int) float64 {
	switch v := L.Get(n).(type) {
	case lua.LNumber:
		return float64(v)
	case lua.LString:
		if f, ok := host.ParseNumber(string(v)); ok {
			return f
		}
	}
	TypeError(L, n, "number")
	return 0
}

// OptNumber is [Number] with a default.
func OptNumber(L *lua.LState, n int, fallback float64) float64 {
	if Missing(L, n) {
		return fallback
	}
	return Number(L, n)
}

// Int returns a number argument without its fraction. What no integer can
// hold, NaN and both infinities included, becomes the most negative value, as
// it does under LuaJIT on x86-64.
func Int(L *lua.LState, n int) int {
	f := Number(L, n)
	if f > -1<<63 && f < 1<<63 {
		return min(max(int(f), -MaxInt), MaxInt)
	}
	return -MaxInt
}

// OptInt is [Int] with a default.
func OptInt(L *lua.LState, n, fallback int) int {
	if Missing(L, n) {
		return fallback
	}
	return Int(L, n)
}

// String returns a string argument.
func String(L *lua.LState, n int) string {
	s, ok := Text(L.Get(n))
	if !ok {
		TypeError(L, n, "string")
	}
	return s
}

// OptString is [String] with a default.
func OptString(L *lua.LState, n int, fallback string) string {
	if Missing(L, n) {
		return fallback
	}
	return String(L, n)
}

// Option returns a string argument that must be one of choices. An empty
// fallback makes the argument required.
func Option(L *lua.LState, n int, fallback string, choices ...string) string {
	if fallback != "" && Missing(L, n) {
		return fallback
	}
	s := String(L, n)
	if !slices.Contains(choices, s) {
		Error(L, n, "invalid option '"+s+"'")
	}
	return s
}

// Table returns a table argument.
func Table(L *lua.LState, n int) *lua.LTable {
	t, ok := L.Get(n).(*lua.LTable)
	if !ok {
		TypeError(L, n, "table")
	}
	return t
}

// Function returns a function argument.
func Function(L *lua.LState, n int) *lua.LFunction {
	fn, ok := L.Get(n).(*lua.LFunction)
	if !ok {
		TypeError(L, n, "function")
	}
	return fn
}

// Missing reports whether an argument is nil or absent.
func Missing(L *lua.LState, n int) bool {
	return L.Get(n).Type() == lua.LTNil
}

// Text returns a string or a number as a string, and false for anything else.
func Text(v lua.LValue) (string, bool) {
	switch v := v.(type) {
	case lua.LString:
		return string(v), true
	case lua.LNumber:
		return host.FormatNumber(float64(v)), true
	}
	return "", false
}

// Return pushes a function's results and counts them.
func Return(L *lua.LState, results ...lua.LValue) int {
	for _, v := range results {
		L.Push(v)
	}
	return len(results)
}

// Check raises err, unless it is nil.
func Check(L *lua.LState, err error) {
	if err != nil {
		host.Raise(L, err)
	}
}

// Errorf raises a formatted error at the caller's line.
func Errorf(L *lua.LState, format string, a ...any) {
	host.Raise(L, fmt.Errorf(format, a...))
}
