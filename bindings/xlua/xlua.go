// Package xlua is the Lua module xlua: a progress bar, option parsing, named
// arguments and other conveniences for scripts.
package xlua

import (
	_ "embed"
	"sync"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/internal/progress"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module xlua, for vm.Options, which must list paths and
// sys too. Requiring it also sets the globals xlua, xprint, xerror and xrequire,
// and adds string.split, string.tosymbol, table.splice and table.prune.
func Module() vm.Module { return module() }

var (
	//go:embed lua/session.lua
	sessionSource string
	//go:embed lua/arguments.lua
	argumentsSource string
	//go:embed lua/options.lua
	optionsSource string
	//go:embed lua/profiler.lua
	profilerSource string
	//go:embed lua/extensions.lua
	extensionsSource string

	extensions = machine.Embedded("xlua/extensions.lua", extensionsSource)
)

var module = sync.OnceValue(func() vm.Module {
	return sig.Module{
		Name:     "xlua",
		Global:   true,
		Requires: []string{"sys"},
		Funcs: []sig.Func{
			sig.Function("progress", "done:number total:number",
				"Draws a progress bar with the time that remains, if standard output is a terminal.", drawProgress),
			sig.Function("formatTime", "seconds:number", "Writes a duration in its two largest units, as in '1h5m'.",
				func(c *sig.Call) error { return c.ReturnString(progress.Duration(c.Float(0))) }),
		},
		Lazy: []sig.Lazy{
			{
				Names: []string{"print", "log", "error", "trycatch", "require", "installed", "clear", "clearall", "who", "envparams"},
				Chunk: machine.Embedded("xlua/session.lua", sessionSource),
			},
			{
				Names: []string{"table2string", "usage", "usage_module", "unpack", "unpack_class"},
				Chunk: machine.Embedded("xlua/arguments.lua", argumentsSource),
			},
			{Names: []string{"OptionParser"}, Chunk: machine.Embedded("xlua/options.lua", optionsSource)},
			{Names: []string{"Profiler"}, Chunk: machine.Embedded("xlua/profiler.lua", profilerSource)},
		},
		Open: open,
	}.Build()
})

// display is the one bar of a VM.
type display struct{ bar *progress.Bar }

func drawProgress(c *sig.Call) error {
	machine.Local(c.Host, func() *display {
		bar := progress.OnStdout(c.Host)
		c.Host.OnClose(bar.Close)
		return &display{bar}
	}).bar.Update(c.Float(0), c.Float(1))
	return nil
}

func open(c *sig.Call, xlua *machine.Table) error {
	L, globals := c.L, c.L.Runtime().Globals()
	// Each of these stands for a function in Lua, which is compiled when it is first called.
	extend := func(table machine.Value, form, doc string, source func(*machine.Thread) machine.Value, name string) {
		companion.Extend(L, table, form, doc, func(L *machine.Thread) int {
			L.Insert(L.Field(source(L), name), 1)
			L.Call(L.Top()-1, machine.MultRet)
			return L.Top()
		})
	}
	own := func(*machine.Thread) machine.Value { return xlua.Value() }
	extra := func(L *machine.Thread) machine.Value { return extensions.Call(L) }
	stringLibrary, tableLibrary := L.Require("string"), L.Require("table")

	extend(globals.Value(), "xprint(...)", "Is xlua.print.", own, "print")
	extend(globals.Value(), "xerror(message [, domain [, usage]])", "Is xlua.error.", own, "error")
	extend(globals.Value(), "xrequire(name)", "Is xlua.require.", own, "require")
	extend(tableLibrary, "table.splice(list [, start [, length]])",
		"Returns a list without length items from start on, and a list of those items.", extra, "splice")
	extend(tableLibrary, "table.prune(list [, key [, merge]])",
		"Returns a list without repeats: items are the same if key(item) is, and merge(new, old) joins them.", extra, "prune")
	extend(stringLibrary, "string.tosymbol(name)", "Returns the value of a global name such as 'nn.Linear'.", extra, "tosymbol")
	L.SetField(stringLibrary, "split", luacall.Member(L, "sys", "split"))

	// What exists by now is not the script's, so xlua.who and xlua.clearall leave it alone.
	builtIn := machine.NewTable(0, 64)
	for name := range globals.All() {
		builtIn.Set(name, machine.True)
	}
	L.Runtime().Registry().SetString("xlua.builtin", builtIn.Value())
	return nil
}
