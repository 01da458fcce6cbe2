// Package pkglib is Lua's package library, with require and module.
package pkglib

import (
	"os"
	"strings"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/machine"
)

// library is the package library of one VM.
type library struct {
	table, loaded *machine.Table
	loading       map[string]bool
}

// Open returns the package table, and sets the globals require and module.
func Open(L *machine.Thread) *machine.Table {
	lib := &library{loaded: L.Runtime().Loaded(), loading: map[string]bool{}}
	lib.table = args.Library("package", []args.Func{
		{Name: "loadlib", Forms: "path, symbol", Fn: loadlib, Doc: "Returns nil and a message, since wick cannot load C libraries."},
		{Name: "searchpath", Forms: "name, path [, separator [, replacement]]", Fn: searchpath, Doc: "Returns the first file that the templates in path give for name."},
		{Name: "seeall", Forms: "module", Fn: seeall, Doc: "Lets a module made by module() see the globals."},
	})
	args.Install(L.Runtime().Globals(), "", []args.Func{
		{Name: "module", Forms: "name, ...", Fn: lib.module, Doc: "Makes the calling chunk's globals the fields of a module."},
		{Name: "require", Forms: "name", Fn: lib.require, Doc: "Loads a module the first time that it is asked for, and returns it."},
	})

	searchers := machine.NewTable(4, 0)
	for _, search := range []machine.Native{lib.searchPreload, lib.searchLua, lib.searchC, lib.searchCRoot} {
		searchers.Append(machine.NewFunction(search).Value())
	}
	L.Runtime().Protect(searchers)
	lib.table.SetString("loaded", lib.loaded.Value())
	lib.table.SetString("preload", L.Runtime().Preloaded().Value())
	lib.table.SetString("loaders", searchers.Value())
	lib.table.SetString("searchers", searchers.Value())
	lib.table.SetString("config", machine.String(string(os.PathSeparator)+"\n;\n?\n!\n-\n"))
	lib.table.SetString("path", machine.String(initialPath(L.Runtime(), "LUA_PATH", "share/lua/5.1", "?.lua", "?/init.lua")))
	lib.table.SetString("cpath", machine.String(initialPath(L.Runtime(), "LUA_CPATH", "lib/lua/5.1", "?.so")))
	return lib.table
}

func (lib *library) require(L *machine.Thread) int {
	name := L.CheckString(1)
	if module := L.Field(lib.loaded.Value(), name); module.Truth() {
		return L.Return(module)
	}
	if lib.loading[name] {
		L.Errorf("loop or previous error loading module '%s'", name)
	}
	if r := L.Runtime(); r.Confined() && !r.Preloaded().GetString(name).IsNil() {
		// The program has provided this module, and loading it has to define its classes.
		L.Unconfined(func() { lib.require(L) })
		return 1
	}
	loader := lib.find(L, name)
	lib.loading[name] = true
	defer delete(lib.loading, name)
	if result := L.CallFirst(loader, machine.String(name)); !result.IsNil() {
		L.SetField(lib.loaded.Value(), name, result)
	} else if L.Field(lib.loaded.Value(), name).IsNil() {
		L.SetField(lib.loaded.Value(), name, machine.True)
	}
	module := L.Field(lib.loaded.Value(), name)
	if table := module.Table(); table != nil {
		L.Runtime().ProtectLibrary(table)
	}
	return L.Return(module)
}

// find asks each searcher for the function that loads a module.
func (lib *library) find(L *machine.Thread, name string) machine.Value {
	searchers, ok := L.Field(lib.table.Value(), "loaders").AsTable()
	if !ok {
		L.Errorf("'package.loaders' must be a table")
	}
	var tried strings.Builder
	for i := 1; !searchers.GetInt(i).IsNil(); i++ {
		result := L.CallFirst(searchers.GetInt(i), machine.String(name))
		if result.Kind() == machine.FunctionKind {
			return result
		}
		tried.WriteString(result.Text())
	}
	if reason := unavailable(name); reason != "" {
		L.Errorf("module '%s' not found: %s", name, reason)
	}
	L.Errorf("module '%s' not found:%s", name, tried.String())
	return machine.Nil
}

func (lib *library) module(L *machine.Thread) int {
	name := L.CheckString(1)
	module, ok := L.Field(lib.loaded.Value(), name).AsTable()
	if !ok {
		module = nested(L, name)
		L.SetField(lib.loaded.Value(), name, module.Value())
	}
	if module.GetString("_NAME").IsNil() {
		module.SetString("_M", module.Value())
		module.SetString("_NAME", machine.String(name))
		module.SetString("_PACKAGE", machine.String(name[:strings.LastIndexByte(name, '.')+1]))
	}
	caller, ok := L.Level(1)
	if !ok || caller.Function().IsNative() {
		L.Errorf("'module' not called from a Lua function")
	}
	L.SetEnvOf(caller.Function().Value(), module)
	for i := 2; i <= L.Top(); i++ {
		L.CallFirst(L.Get(i), module.Value())
	}
	return L.Return(module.Value())
}

// nested returns the table that a dotted name leads to from the globals, making those that are missing.
func nested(L *machine.Thread, name string) *machine.Table {
	table := L.Env()
	for part := range strings.SplitSeq(name, ".") {
		if table.GetString(part).IsNil() {
			table.SetString(part, machine.NewTable(0, 1).Value())
		}
		if table = table.GetString(part).Table(); table == nil {
			L.Errorf("name conflict for module '%s'", name)
		}
	}
	return table
}

func seeall(L *machine.Thread) int {
	module := L.CheckTable(1)
	if module.Metatable() == nil {
		module.SetMetatable(machine.NewTable(0, 1))
	}
	L.SetField(module.Metatable().Value(), "__index", L.Env().Value())
	return 0
}

func loadlib(L *machine.Thread) int {
	return L.Return(machine.Nil, machine.String(L.CheckString(1)+": "+noC), machine.String("absent"))
}
