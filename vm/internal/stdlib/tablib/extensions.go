package tablib

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
)

// maxHint bounds the room that table.new sets aside. Its sizes are only hints,
// so a larger one is not an error.
const maxHint = 1 << 20

// Preload makes LuaJIT's table.new and table.clear available: requiring one
// adds it to the table library and returns it. Both that library and package
// must be open.
func Preload(L *lua.LState) {
	library, preload := L.GetGlobal("table").(*lua.LTable), L.GetField(L.GetGlobal("package"), "preload")
	for _, extension := range []args.Func{
		{Name: "new", Forms: "items, fields", Fn: tableNew, Doc: "Returns an empty table with room for so many items and fields."},
		{Name: "clear", Forms: "t", Fn: tableClear, Doc: "Removes every entry of t."},
	} {
		L.SetField(preload, "table."+extension.Name, L.NewFunction(func(L *lua.LState) int {
			args.Install(L, library, "table.", []args.Func{extension})
			return args.Return(L, library.RawGetString(extension.Name))
		}))
	}
}

func tableNew(L *lua.LState) int {
	return args.Return(L, L.CreateTable(min(args.Int(L, 1), maxHint), min(args.Int(L, 2), maxHint)))
}

func tableClear(L *lua.LState) int {
	t := args.Table(L, 1)
	*t = lua.LTable{Metatable: t.Metatable}
	return 0
}
