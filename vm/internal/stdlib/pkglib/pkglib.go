// Package pkglib is Lua's package library, with require and module.
package pkglib

import (
	"os"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/engine"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
)

// library is the package library of one VM.
type library struct {
	table, loaded *lua.LTable
	loading       map[string]bool
}

// Open returns the package table, and sets the globals require and module.
func Open(L *lua.LState) *lua.LTable {
	lib := &library{loaded: L.CreateTable(0, 32), loading: map[string]bool{}}
	lib.table = args.Library(L, "package", []args.Func{
		{Name: "loadlib", Forms: "path, symbol", Fn: loadlib, Doc: "Returns nil and a message, since wick cannot load C libraries."},
		{Name: "searchpath", Forms: "name, path [, separator [, replacement]]", Fn: searchpath, Doc: "Returns the first file that the templates in path give for name."},
		{Name: "seeall", Forms: "module", Fn: seeall, Doc: "Lets a module made by module() see the globals."},
	})
	args.Install(L, L.G.Global, "", []args.Func{
		{Name: "module", Forms: "name, ...", Fn: lib.module, Doc: "Makes the calling chunk's globals the fields of a module."},
		{Name: "require", Forms: "name", Fn: lib.require, Doc: "Loads a module the first time that it is asked for, and returns it."},
	})

	searchers := L.CreateTable(4, 0)
	for _, search := range []lua.LGFunction{lib.searchPreload, lib.searchLua, lib.searchC, lib.searchCRoot} {
		searchers.Append(L.NewFunction(search))
	}
	preload := L.CreateTable(0, 32)
	L.G.Registry.RawSetString("_LOADED", lib.loaded)
	L.G.Registry.RawSetString("_PRELOAD", preload)
	lib.table.RawSetString("loaded", lib.loaded)
	lib.table.RawSetString("preload", preload)
	lib.table.RawSetString("loaders", searchers)
	lib.table.RawSetString("searchers", searchers)
	lib.table.RawSetString("config", lua.LString(string(os.PathSeparator)+"\n;\n?\n!\n-\n"))
	lib.table.RawSetString("path", lua.LString(initialPath(host.Of(L), "LUA_PATH", "share/lua/5.1", "?.lua", "?/init.lua")))
	lib.table.RawSetString("cpath", lua.LString(initialPath(host.Of(L), "LUA_CPATH", "lib/lua/5.1", "?.so")))
	return lib.table
}

func (lib *library) require(L *lua.LState) int {
	name := args.String(L, 1)
	if module := L.GetField(lib.loaded, name); lua.LVAsBool(module) {
		return args.Return(L, module)
	}
	if lib.loading[name] {
		args.Errorf(L, "loop or previous error loading module '%s'", name)
	}
	loader := lib.find(L, name)
	lib.loading[name] = true
	defer delete(lib.loading, name)
	if result := call(L, loader, lua.LString(name)); result != lua.LNil {
		L.SetField(lib.loaded, name, result)
	} else if L.GetField(lib.loaded, name) == lua.LNil {
		L.SetField(lib.loaded, name, lua.LTrue)
	}
	return args.Return(L, L.GetField(lib.loaded, name))
}

// find asks each searcher for the function that loads a module.
func (lib *library) find(L *lua.LState, name string) lua.LValue {
	searchers, ok := L.GetField(lib.table, "loaders").(*lua.LTable)
	if !ok {
		args.Errorf(L, "'package.loaders' must be a table")
	}
	var tried strings.Builder
	for i := 1; searchers.RawGetInt(i) != lua.LNil; i++ {
		result := call(L, searchers.RawGetInt(i), lua.LString(name))
		if result.Type() == lua.LTFunction {
			return result
		}
		tried.WriteString(lua.LVAsString(result))
	}
	if reason := unavailable(name); reason != "" {
		args.Errorf(L, "module '%s' not found: %s", name, reason)
	}
	args.Errorf(L, "module '%s' not found:%s", name, tried.String())
	return nil
}

func call(L *lua.LState, fn, argument lua.LValue) lua.LValue {
	L.Push(fn)
	L.Push(argument)
	L.Call(1, 1)
	result := L.Get(-1)
	L.Pop(1)
	return result
}

func (lib *library) module(L *lua.LState) int {
	name := args.String(L, 1)
	module, ok := L.GetField(lib.loaded, name).(*lua.LTable)
	if !ok {
		if module, ok = L.FindTable(L.Env, name, 1).(*lua.LTable); !ok {
			args.Errorf(L, "name conflict for module '%s'", name)
		}
		L.SetField(lib.loaded, name, module)
	}
	if module.RawGetString("_NAME") == lua.LNil {
		module.RawSetString("_M", module)
		module.RawSetString("_NAME", lua.LString(name))
		module.RawSetString("_PACKAGE", lua.LString(name[:strings.LastIndexByte(name, '.')+1]))
	}
	caller, ok := engine.StrandOf(L).Level(1)
	if !ok || caller.Function().IsG {
		args.Errorf(L, "'module' not called from a Lua function")
	}
	caller.Function().Env = module
	for i := 2; i <= L.GetTop(); i++ {
		call(L, L.Get(i), module)
	}
	return args.Return(L, module)
}

func seeall(L *lua.LState) int {
	module := args.Table(L, 1)
	if module.Metatable == lua.LNil {
		module.Metatable = L.CreateTable(0, 1)
	}
	L.SetField(module.Metatable, "__index", L.Env)
	return 0
}

func loadlib(L *lua.LState) int {
	return args.Return(L, lua.LNil, lua.LString(args.String(L, 1)+": "+noC), lua.LString("absent"))
}
