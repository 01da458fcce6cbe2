package tablib

import (
	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/machine"
)

// maxHint bounds the room that table.new sets aside. Its sizes are only hints,
// so a larger one is not an error.
const maxHint = 1 << 20

// Preload makes LuaJIT's table.new and table.clear available: requiring one
// adds it to the table library and returns it. Both that library and package
// must be open.
func Preload(L *machine.Thread) {
	library, preload := L.Global("table").Table(), L.Field(L.Global("package"), "preload")
	for _, extension := range []args.Func{
		{Name: "new", Forms: "items, fields", Fn: tableNew, Doc: "Returns an empty table with room for so many items and fields."},
		{Name: "clear", Forms: "t", Fn: tableClear, Doc: "Removes every entry of t."},
	} {
		L.SetField(preload, "table."+extension.Name, machine.NewFunction(func(L *machine.Thread) int {
			args.Install(library, "table.", []args.Func{extension})
			return L.Return(library.GetString(extension.Name))
		}).Value())
	}
}

func tableNew(L *machine.Thread) int {
	return L.Return(machine.NewTable(min(L.CheckInt(1), maxHint), min(L.CheckInt(2), maxHint)).Value())
}

func tableClear(L *machine.Thread) int {
	L.CheckTable(1).Clear()
	return 0
}
