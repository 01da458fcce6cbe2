// Package baselib is Lua's basic functions, the ones that are globals.
package baselib

import (
	"strconv"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/engine"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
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
	{Name: "next", Forms: "t [, key]", Fn: baseNext, Doc: "Returns the key that follows key in t, and its value."},
	{Name: "pcall", Forms: "f, ...", Fn: basePcall, Doc: "Calls f, and returns true and its results, or false and its error."},
	{Name: "print", Forms: "...", Fn: basePrint, Doc: "Writes its arguments on one line, with tabs between them."},
	{Name: "rawequal", Forms: "a, b", Fn: baseRawequal, Doc: "Compares two values without __eq."},
	{Name: "rawget", Forms: "t, key", Fn: baseRawget, Doc: "Returns t[key] without __index."},
	{Name: "rawlen", Forms: "t", Fn: baseRawlen, Doc: "Returns the length of a table or string without __len."},
	{Name: "rawset", Forms: "t, key, value", Fn: baseRawset, Doc: "Sets t[key] without __newindex, and returns t."},
	{Name: "select", Forms: "n, ... | '#', ...", Fn: baseSelect, Doc: "Returns its other arguments from the nth on, or how many there are."},
	{Name: "setfenv", Forms: "f, t | level, t", Fn: baseSetfenv, Doc: "Makes t the table that holds a function's globals."},
	{Name: "setmetatable", Forms: "t, metatable", Fn: baseSetmetatable, Doc: "Sets or removes the metatable of t, and returns t."},
	{Name: "tonumber", Forms: "value [, base]", Fn: baseTonumber, Doc: "Returns the number that a string spells, or nil."},
	{Name: "tostring", Forms: "value", Fn: baseTostring, Doc: "Returns a value as text, through __tostring if it has one."},
	{Name: "type", Forms: "value", Fn: baseType, Doc: "Returns the name of a value's type."},
	{Name: "unpack", Forms: "t [, i [, j]]", Fn: baseUnpack, Doc: "Returns t[i] to t[j]."},
	{Name: "xpcall", Forms: "f, handler, ...", Fn: baseXpcall, Doc: "Is pcall, but passes an error through handler while its stack is still there."},
}

// Open adds the basic functions to the table of globals, and returns that.
func Open(L *lua.LState) *lua.LTable {
	globals := L.G.Global
	globals.RawSetString("_VERSION", lua.LString("Lua 5.1"))
	args.Install(L, globals, "", funcs)
	args.Install(L, globals, "", []args.Func{
		{Name: "ipairs", Forms: "t", Fn: iterate("__ipairs", L.NewFunction(nextIndex), lua.LNumber(0)),
			Doc: "Iterates over t[1], t[2] and so on up to the first nil, or as __ipairs says."},
		{Name: "pairs", Forms: "t", Fn: iterate("__pairs", globals.RawGetString("next"), lua.LNil),
			Doc: "Iterates over every key and value of t, or as __pairs says."},
	})
	return globals
}

func baseAssert(L *lua.LState) int {
	if !lua.LVAsBool(args.Any(L, 1)) {
		engine.Throw(L, lua.LString(args.OptString(L, 2, "assertion failed!")), 1)
	}
	return L.GetTop()
}

func baseError(L *lua.LState) int {
	engine.Throw(L, L.Get(1), args.OptInt(L, 2, 1))
	return 0
}

func basePcall(L *lua.LState) int {
	args.Any(L, 1)
	return protect(L, nil)
}

func baseXpcall(L *lua.LState) int {
	handler := args.Function(L, 2)
	L.Remove(2)
	return protect(L, handler)
}

func protect(L *lua.LState, handler lua.LValue) int {
	if caught := engine.Of(L).PCall(L, L.GetTop()-1, handler); caught != nil {
		return args.Return(L, lua.LFalse, caught)
	}
	L.Insert(lua.LTrue, 1)
	return L.GetTop()
}

func basePrint(L *lua.LState) int {
	line := args.Builder{L: L}
	// Scripts change how values print by replacing tostring.
	tostring := L.GetField(L.Env, "tostring")
	if tostring == lua.LNil {
		tostring = L.NewFunction(baseTostring)
	}
	for i := range L.GetTop() {
		L.Push(tostring)
		L.Push(L.Get(i + 1))
		L.Call(1, 1)
		text, ok := args.Text(L.Get(-1))
		if !ok {
			args.Errorf(L, "'tostring' must return a string to 'print'")
		}
		L.Pop(1)
		if i > 0 {
			line.Add("\t")
		}
		line.Add(text)
	}
	line.Add("\n")
	_, err := engine.Of(L).Stdout().WriteString(line.String())
	args.Check(L, err)
	return 0
}

func baseSelect(L *lua.LState) int {
	count := L.GetTop() - 1
	if s, ok := L.Get(1).(lua.LString); ok && strings.HasPrefix(string(s), "#") {
		return args.Return(L, lua.LNumber(count))
	}
	n := args.Int(L, 1)
	if n < 0 {
		n += count + 1
	}
	if n < 1 {
		args.Error(L, 1, "index out of range")
	}
	return max(count+1-n, 0)
}

func baseTonumber(L *lua.LState) int {
	value, base := args.Any(L, 1), args.OptInt(L, 2, 10)
	if base != 10 {
		return args.Return(L, inBase(L, args.String(L, 1), base))
	}
	switch value := value.(type) {
	case lua.LNumber:
		L.SetTop(1)
		return 1
	case lua.LString:
		if f, ok := host.ParseNumber(string(value)); ok {
			return args.Return(L, lua.LNumber(f))
		}
	}
	return args.Return(L, lua.LNil)
}

func inBase(L *lua.LState, s string, base int) lua.LValue {
	if base < 2 || base > 36 {
		args.Error(L, 2, "base out of range")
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
		return lua.LNil
	case negative:
		return -lua.LNumber(n)
	}
	return lua.LNumber(n)
}

func baseTostring(L *lua.LState) int {
	value := args.Any(L, 1)
	if method := L.GetMetaField(value, "__tostring"); method != lua.LNil {
		L.Push(method)
		L.Push(value)
		L.Call(1, 1)
		return 1
	}
	if value.Type() == lua.LTString {
		return args.Return(L, value)
	}
	return args.Return(L, lua.LString(host.ToString(L, value)))
}

// typeNames are made once, since putting a string in an interface allocates.
var typeNames = func() (names [lua.LTChannel + 1]lua.LValue) {
	for t := range names {
		names[t] = lua.LString(lua.LValueType(t).String())
	}
	return names
}()

func baseType(L *lua.LState) int { return args.Return(L, typeNames[args.Any(L, 1).Type()]) }
