package args

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
)

// Func declares one function of a standard library.
type Func struct {
	Name string
	// Forms lists the parameters, as in "s, n [, sep]", with " | " between
	// alternatives.
	Forms string
	// Doc is one sentence of help.
	Doc string
	Fn  lua.LGFunction
}

// Library returns a new table of funcs, whose help calls them name.function.
func Library(L *lua.LState, name string, funcs []Func) *lua.LTable {
	table := L.CreateTable(0, len(funcs))
	Install(L, table, name+".", funcs)
	return table
}

// Install stores funcs in table and gives each its help, with prefix before
// its name: "string." for a library, "file:" for methods, "" for globals.
func Install(L *lua.LState, table *lua.LTable, prefix string, funcs []Func) {
	runtime := host.Of(L)
	entries := make([]entry, len(funcs))
	for i := range funcs {
		entries[i] = entry{prefix, &funcs[i]}
		fn := L.NewFunction(funcs[i].Fn)
		runtime.Describe(fn, &entries[i])
		table.RawSetString(funcs[i].Name, fn)
	}
}

// entry puts off composing help until somebody asks for it.
type entry struct {
	prefix string
	fn     *Func
}

func (e *entry) Help() host.Help {
	help := host.Help{Name: e.prefix + e.fn.Name, Doc: e.fn.Doc}
	for form := range strings.SplitSeq(e.fn.Forms, " | ") {
		help.Forms = append(help.Forms, help.Name+"("+form+")")
	}
	return help
}
