// Package debuglib is Lua's debug library, without hooks.
package debuglib

import (
	"maps"
	"weak"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
)

var funcs = []args.Func{
	{Name: "getfenv", Forms: "value", Fn: getfenv, Doc: "Returns the environment of a function or userdata."},
	{Name: "gethook", Fn: gethook, Doc: "Returns nil, since no hook can be set."},
	{Name: "getinfo", Forms: "[co,] f [, what] | [co,] level [, what]", Fn: getinfo, Doc: "Returns a table that describes a function or a call in progress."},
	{Name: "getlocal", Forms: "[co,] level, n | f, n", Fn: getlocal, Doc: "Returns the name and value of a call's nth local, or the name of a function's nth parameter."},
	{Name: "getmetatable", Forms: "value", Fn: getmetatable, Doc: "Returns a value's metatable, even a protected one."},
	{Name: "getregistry", Fn: getregistry, Doc: "Returns the registry."},
	{Name: "getupvalue", Forms: "f, n", Fn: getupvalue, Doc: "Returns the name and value of a function's nth upvalue."},
	{Name: "setfenv", Forms: "value, t", Fn: setfenv, Doc: "Sets the environment of a function or userdata."},
	{Name: "sethook", Fn: sethook, Doc: "Raises an error if it is given a hook, which the interpreter cannot call."},
	{Name: "setlocal", Forms: "[co,] level, n, value", Fn: setlocal, Doc: "Sets a call's nth local, and returns its name."},
	{Name: "setmetatable", Forms: "value, metatable", Fn: setmetatable, Doc: "Sets the metatable of any value."},
	{Name: "setupvalue", Forms: "f, n, value", Fn: setupvalue, Doc: "Sets a function's nth upvalue, and returns its name."},
	{Name: "traceback", Forms: "[co,] [message [, level]]", Fn: traceback, Doc: "Returns message with the calls in progress below it."},
	{Name: "upvalueid", Forms: "f, n", Fn: upvalueid, Doc: "Returns a value that is the same for closures that share this upvalue."},
	{Name: "upvaluejoin", Forms: "f, n, g, m", Fn: upvaluejoin, Doc: "Makes the nth upvalue of f the same variable as the mth of g."},
}

// Open returns the debug table.
func Open(L *lua.LState) *lua.LTable { return args.Library(L, "debug", funcs) }

func gethook(L *lua.LState) int { return args.Return(L, lua.LNil) }

func sethook(L *lua.LState) int {
	if L.Get(1).Type() == lua.LTFunction || L.Get(2).Type() == lua.LTFunction {
		args.Errorf(L, "debug.sethook is not supported: wick's interpreter has no hooks")
	}
	return 0
}

func getregistry(L *lua.LState) int { return args.Return(L, L.G.Registry) }

func getfenv(L *lua.LState) int {
	if env, ok := L.GetFEnv(args.Any(L, 1)).(*lua.LTable); ok && env != nil {
		return args.Return(L, env)
	}
	return args.Return(L, lua.LNil)
}

func setfenv(L *lua.LState) int {
	value, env := L.Get(1), args.Table(L, 2)
	if value.Type() != lua.LTFunction && value.Type() != lua.LTUserData {
		args.Errorf(L, "'setfenv' cannot change environment of given object")
	}
	L.SetFEnv(value, env)
	return args.Return(L, value)
}

func getmetatable(L *lua.LState) int {
	switch value := args.Any(L, 1).(type) {
	case *lua.LTable:
		return args.Return(L, value.Metatable)
	case *lua.LUserData:
		return args.Return(L, value.Metatable)
	default:
		return args.Return(L, L.GetMetatable(value))
	}
}

func setmetatable(L *lua.LState) int {
	metatable := args.Any(L, 2)
	if metatable != lua.LNil && metatable.Type() != lua.LTTable {
		args.Error(L, 2, "nil or table expected")
	}
	L.SetMetatable(L.Get(1), metatable)
	return args.Return(L, L.Get(1))
}

// upvalue returns the function at position n, and the index of the upvalue that
// the next argument names, or -1 if it has none such.
func upvalue(L *lua.LState, n int) (*lua.LFunction, int) {
	fn, i := args.Function(L, n), args.Int(L, n+1)
	if fn.IsG || i < 1 || i > len(fn.Upvalues) {
		return fn, -1
	}
	return fn, i - 1
}

func getupvalue(L *lua.LState) int {
	fn, i := upvalue(L, 1)
	if i < 0 {
		return 0
	}
	return args.Return(L, lua.LString(fn.Proto.DbgUpvalues[i]), fn.Upvalues[i].Value())
}

func setupvalue(L *lua.LState) int {
	fn, i := upvalue(L, 1)
	value := args.Any(L, 3)
	if i < 0 {
		return 0
	}
	fn.Upvalues[i].SetValue(value)
	return args.Return(L, lua.LString(fn.Proto.DbgUpvalues[i]))
}

// slot returns where the function at position n keeps an upvalue that it must have.
func slot(L *lua.LState, n int) **lua.Upvalue {
	fn, i := upvalue(L, n)
	if i < 0 {
		args.Error(L, n+1, "index out of range")
	}
	return &fn.Upvalues[i]
}

func upvaluejoin(L *lua.LState) int {
	*slot(L, 1) = *slot(L, 3)
	return 0
}

// identities stand in for light userdata, which gopher-lua does not have.
type identities struct {
	of      map[weak.Pointer[lua.Upvalue]]*lua.LUserData
	pruneAt int
}

func upvalueid(L *lua.LState) int {
	key := weak.Make(*slot(L, 1))
	ids := host.Local(host.Of(L), func() *identities { return &identities{of: map[weak.Pointer[lua.Upvalue]]*lua.LUserData{}} })
	if len(ids.of) > ids.pruneAt {
		maps.DeleteFunc(ids.of, func(p weak.Pointer[lua.Upvalue], _ *lua.LUserData) bool { return p.Value() == nil })
		ids.pruneAt = 2*len(ids.of) + 64
	}
	if ids.of[key] == nil {
		ids.of[key] = L.NewUserData()
	}
	return args.Return(L, ids.of[key])
}
