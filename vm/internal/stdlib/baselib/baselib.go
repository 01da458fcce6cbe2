// Package baselib is Lua's basic functions, the ones that are globals.
package baselib

import (
	"strconv"
	"strings"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/machine"
)

var funcs = []args.Func{
	{Name: "assert", Forms: "value [, message]", Fn: baseAssert, Doc: "Returns its arguments if value is true, and raises message if not."},
	{Name: "collectgarbage", Forms: "[option]", Fn: baseCollectgarbage, Doc: "Collects garbage, or with 'count' returns the kilobytes in use."},
	{Name: "dofile", Forms: "[path]", Fn: baseDofile, Doc: "Runs a file, or standard input, and returns its results."},
	{Name: "error", Forms: "message [, level]", Fn: baseError, Doc: "Raises an error, with the position of the call at level before a string."},
	{Name: "gcinfo", Fn: baseGcinfo, Doc: "Returns the kilobytes in use, as a whole number."},
	{Name: "getfenv", Forms: "[f] | level", Fn: baseGetfenv, Doc: "Returns the table that holds a function's globals."},
	{Name: "getmetatable", Forms: "value", Fn: baseGetmetatable, Doc: "Returns a value's metatable, or that table's __metatable field."},
	{Name: "load", Forms: "source [, name [, mode [, env]]]", Fn: baseLoad, Doc: "Compiles a string, or the pieces that a function returns, into a function."},
	{Name: "loadfile", Forms: "[path [, mode [, env]]]", Fn: baseLoadfile, Doc: "Compiles a file, or standard input, into a function."},
	{Name: "loadstring", Forms: "source [, name [, mode [, env]]]", Fn: baseLoad, Doc: "Is another name for load."},
	{Name: "newproxy", Forms: "[true] | proxy", Fn: baseNewproxy, Doc: "Returns an empty userdata, with a new metatable or that of another proxy."},
	{Name: "pcall", Forms: "f, ...", Fn: basePcall, Doc: "Calls f, and returns true and its results, or false and its error."},
	{Name: "print", Forms: "...", Fn: basePrint, Doc: "Writes its arguments on one line, with tabs between them."},
	{Name: "rawequal", Forms: "a, b", Fn: baseRawequal, Doc: "Compares two values without __eq."},
	{Name: "rawget", Forms: "t, key", Fn: baseRawget, Quick: quickRawget, Doc: "Returns t[key] without __index."},
	{Name: "rawlen", Forms: "t", Fn: baseRawlen, Doc: "Returns the length of a table or string without __len."},
	{Name: "rawset", Forms: "t, key, value", Fn: baseRawset, Doc: "Sets t[key] without __newindex, and returns t."},
	{Name: "select", Forms: "n, ... | '#', ...", Fn: baseSelect, Doc: "Returns its other arguments from the nth on, or how many there are."},
	{Name: "setfenv", Forms: "f, t | level, t", Fn: baseSetfenv, Doc: "Makes t the table that holds a function's globals."},
	{Name: "setmetatable", Forms: "t, metatable", Fn: baseSetmetatable, Doc: "Sets or removes the metatable of t, and returns t."},
	{Name: "tonumber", Forms: "value [, base]", Fn: baseTonumber, Doc: "Returns the number that a string spells, or nil."},
	{Name: "tostring", Forms: "value", Fn: baseTostring, Doc: "Returns a value as text, through __tostring if it has one."},
	{Name: "type", Forms: "value", Fn: baseType, Quick: quickType, Doc: "Returns the name of a value's type."},
	{Name: "unpack", Forms: "t [, i [, j]]", Fn: baseUnpack, Doc: "Returns t[i] to t[j]."},
	{Name: "xpcall", Forms: "f, handler, ...", Fn: baseXpcall, Doc: "Is pcall, but passes an error through handler while its stack is still there."},
}

// Open adds the basic functions to the table of globals, and returns that.
func Open(L *machine.Thread) *machine.Table {
	globals, next := L.Runtime().Globals(), machine.NewNext()
	next.Builtin().Help = args.Describe("", args.Func{Name: "next", Forms: "t [, key]", Doc: "Returns the key that follows key in t, and its value."})
	globals.SetString("_VERSION", machine.String("Lua 5.1"))
	globals.SetString("next", next.Value())
	args.Install(globals, "", funcs)
	args.Install(globals, "", []args.Func{
		{Name: "ipairs", Forms: "t", Fn: iterate("__ipairs", machine.NewNextItem(), machine.Int(0)),
			Doc: "Iterates over t[1], t[2] and so on up to the first nil, or as __ipairs says."},
		{Name: "pairs", Forms: "t", Fn: iterate("__pairs", next, machine.Nil),
			Doc: "Iterates over every key and value of t, or as __pairs says."},
	})
	return globals
}

func baseAssert(L *machine.Thread) int {
	if !L.CheckAny(1).Truth() {
		L.Throw(machine.String(L.OptString(2, "assertion failed!")), 1)
	}
	return L.Top()
}

func baseError(L *machine.Thread) int {
	L.Throw(L.Get(1), L.OptInt(2, 1))
	return 0
}

func basePcall(L *machine.Thread) int {
	L.CheckAny(1)
	return L.ProtectedCall(L.Top() - 1)
}

func baseXpcall(L *machine.Thread) int {
	handler := L.CheckFunction(2)
	L.Replace(2, L.Get(1))
	L.Replace(1, handler.Value())
	return L.ProtectedCall(L.Top() - 2)
}

func basePrint(L *machine.Thread) int {
	line := args.Builder{L: L}
	// Scripts change how values print by replacing tostring.
	tostring := L.Field(L.Env().Value(), "tostring")
	if tostring.IsNil() {
		tostring = machine.NewFunction(baseTostring).Value()
	}
	for i := range L.Top() {
		text, ok := L.CallFirst(tostring, L.Get(i+1)).ToText()
		if !ok {
			L.Errorf("'tostring' must return a string to 'print'")
		}
		if i > 0 {
			line.Add("\t")
		}
		line.Add(text)
	}
	line.Add("\n")
	_, err := L.Runtime().Stdout().WriteString(line.String())
	L.Check(err)
	return 0
}

func baseSelect(L *machine.Thread) int {
	count := L.Top() - 1
	if s, ok := L.Get(1).AsString(); ok && strings.HasPrefix(s, "#") {
		return L.Return(machine.Int(count))
	}
	n := L.CheckInt(1)
	if n < 0 {
		n += count + 1
	}
	if n < 1 {
		L.ArgError(1, "index out of range")
	}
	return max(count+1-n, 0)
}

func baseTonumber(L *machine.Thread) int {
	value, base := L.CheckAny(1), L.OptInt(2, 10)
	if base != 10 {
		return L.Return(inBase(L, L.CheckString(1), base))
	}
	f, ok := value.ToNumber()
	switch {
	case !ok:
		return L.Return(machine.Nil)
	case value.IsString():
		return L.Return(machine.Number(f))
	}
	return L.Return(value)
}

func inBase(L *machine.Thread, s string, base int) machine.Value {
	if base < 2 || base > 36 {
		L.ArgError(2, "base out of range")
	}
	s, negative := strings.CutPrefix(strings.ToLower(strings.Trim(s, " \t\n\v\f\r")), "-")
	if !negative {
		s = strings.TrimPrefix(s, "+")
	}
	if base == 16 {
		s = strings.TrimPrefix(s, "0x")
	}
	n, err := strconv.ParseUint(s, base, 64)
	switch {
	case err != nil && n == 0: // One that is too large gives the largest.
		return machine.Nil
	case negative:
		return machine.Number(-float64(n))
	}
	return machine.Number(float64(n))
}

func baseTostring(L *machine.Thread) int {
	value := L.CheckAny(1)
	if method := L.Metafield(value, "__tostring"); !method.IsNil() {
		L.Return(method, value)
		return L.CallThen(1, 1, nil)
	}
	return L.Return(machine.String(value.String()))
}

func baseType(L *machine.Thread) int { return L.Return(machine.String(L.CheckAny(1).Kind().String())) }

func quickType(v, _ machine.Value) (machine.Value, bool) {
	return machine.String(v.Kind().String()), true
}
