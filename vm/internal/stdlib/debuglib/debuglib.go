// Package debuglib is Lua's debug library.
package debuglib

import (
	"maps"
	"slices"
	"weak"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/machine"
)

var funcs = []args.Func{
	{Name: "debug", Fn: commands, Doc: "Runs lines from standard input until one is \"cont\". In the wick command, it starts the debugger."},
	{Name: "getfenv", Forms: "value", Fn: getfenv, Doc: "Returns the environment of a function, userdata or coroutine."},
	{Name: "gethook", Fn: gethook, Doc: "Returns the hook, its mask and its count."},
	{Name: "getinfo", Forms: "[co,] f [, what] | [co,] level [, what]", Fn: getinfo, Doc: "Returns a table that describes a function or a call in progress."},
	{Name: "getlocal", Forms: "[co,] level, n | f, n", Fn: getlocal, Doc: "Returns the name and value of a call's nth local, or the name of a function's nth parameter."},
	{Name: "getmetatable", Forms: "value", Fn: getmetatable, Doc: "Returns a value's metatable, even a protected one."},
	{Name: "getregistry", Fn: getregistry, Doc: "Returns the registry."},
	{Name: "getupvalue", Forms: "f, n", Fn: getupvalue, Doc: "Returns the name and value of a function's nth upvalue."},
	{Name: "getuservalue", Forms: "u", Fn: getuservalue, Doc: "Returns the environment of a userdata."},
	{Name: "setfenv", Forms: "value, t", Fn: setfenv, Doc: "Sets the environment of a function, userdata or coroutine."},
	{Name: "sethook", Forms: "[hook, mask [, count]]", Fn: sethook, Doc: "Has hook called at each call ('c'), return ('r') or line ('l'), or after so many instructions."},
	{Name: "setlocal", Forms: "[co,] level, n, value", Fn: setlocal, Doc: "Sets a call's nth local, and returns its name."},
	{Name: "setmetatable", Forms: "value, metatable", Fn: setmetatable, Doc: "Sets the metatable of any value."},
	{Name: "setupvalue", Forms: "f, n, value", Fn: setupvalue, Doc: "Sets a function's nth upvalue, and returns its name."},
	{Name: "setuservalue", Forms: "u, t", Fn: setuservalue, Doc: "Sets the environment of a userdata."},
	{Name: "traceback", Forms: "[co,] [message [, level]]", Fn: traceback, Doc: "Returns message with the calls in progress below it."},
	{Name: "upvalueid", Forms: "f, n", Fn: upvalueid, Doc: "Returns a value that is the same for closures that share this upvalue."},
	{Name: "upvaluejoin", Forms: "f, n, g, m", Fn: upvaluejoin, Doc: "Makes the nth upvalue of f the same variable as the mth of g."},
}

// Open returns the debug table.
func Open(*machine.Thread) *machine.Table { return args.Library("debug", guarded) }

// guarded are the functions, which confined code is refused. A traceback gives nothing away.
var guarded = func() []args.Func {
	all := slices.Clone(funcs)
	for i, f := range all {
		if f.Name != "traceback" {
			all[i].Fn = func(L *machine.Thread) int {
				if L.Runtime().Confined() {
					L.Raise(machine.Untrusted("use the debug library"))
				}
				return f.Fn(L)
			}
		}
	}
	return all
}()

func getregistry(L *machine.Thread) int { return L.Return(L.Runtime().Registry().Value()) }

func getfenv(L *machine.Thread) int { return L.Return(L.EnvOf(L.CheckAny(1)).Value()) }

func setfenv(L *machine.Thread) int {
	if !L.SetEnvOf(L.Get(1), L.CheckTable(2)) {
		L.Errorf("'setfenv' cannot change environment of given object")
	}
	return L.Return(L.Get(1))
}

func getuservalue(L *machine.Thread) int {
	if L.Get(1).Userdata() == nil {
		return L.Return(machine.Nil)
	}
	return getfenv(L)
}

func setuservalue(L *machine.Thread) int {
	if L.Get(1).Userdata() == nil {
		L.TypeError(1, "userdata")
	}
	return setfenv(L)
}

func getmetatable(L *machine.Thread) int { return L.Return(L.Metatable(L.CheckAny(1)).Value()) }

func setmetatable(L *machine.Thread) int {
	metatable := L.CheckAny(2)
	if !metatable.IsNil() && metatable.Kind() != machine.TableKind {
		L.ArgError(2, "nil or table expected")
	}
	L.SetMetatable(L.Get(1), metatable.Table())
	return L.Return(L.Get(1))
}

// upvalue returns the function at position n, and the index of the upvalue that
// the next argument names, or -1 if it has none such.
func upvalue(L *machine.Thread, n int) (*machine.Function, int) {
	fn, i := L.CheckFunction(n), L.CheckInt(n+1)
	if fn.IsNative() || i < 1 || i > len(fn.Upvalues()) {
		return fn, -1
	}
	return fn, i - 1
}

func getupvalue(L *machine.Thread) int {
	fn, i := upvalue(L, 1)
	if i < 0 {
		return 0
	}
	return L.Return(machine.String(fn.UpvalueName(i)), fn.Upvalues()[i].Get())
}

func setupvalue(L *machine.Thread) int {
	fn, i := upvalue(L, 1)
	value := L.CheckAny(3)
	if i < 0 {
		return 0
	}
	fn.Upvalues()[i].Set(value)
	return L.Return(machine.String(fn.UpvalueName(i)))
}

// slot returns where the function at position n keeps an upvalue that it must have.
func slot(L *machine.Thread, n int) **machine.Cell {
	fn, i := upvalue(L, n)
	if i < 0 {
		L.ArgError(n+1, "index out of range")
	}
	return &fn.Upvalues()[i]
}

func upvaluejoin(L *machine.Thread) int {
	*slot(L, 1) = *slot(L, 3)
	return 0
}

// identities stand in for light userdata, which the machine does not have.
type identities struct {
	of      map[weak.Pointer[machine.Cell]]*machine.Userdata
	pruneAt int
}

func upvalueid(L *machine.Thread) int {
	key := weak.Make(*slot(L, 1))
	ids := machine.Local(L.Runtime(), func() *identities { return &identities{of: map[weak.Pointer[machine.Cell]]*machine.Userdata{}} })
	if len(ids.of) > ids.pruneAt {
		maps.DeleteFunc(ids.of, func(p weak.Pointer[machine.Cell], _ *machine.Userdata) bool { return p.Value() == nil })
		ids.pruneAt = 2*len(ids.of) + 64
	}
	if ids.of[key] == nil {
		ids.of[key] = machine.NewUserdata(nil, nil)
	}
	return L.Return(ids.of[key].Value())
}
