// Package args is what Lua's standard libraries share: a table by which each
// declares its functions, and a builder of strings that heeds the VM's limits.
package args

import (
	"strings"

	"github.com/wicklua/wick/vm/machine"
)

// Func declares one function of a standard library.
type Func struct {
	Name string
	// Forms lists the parameters, as in "s, n [, sep]", with " | " between
	// alternatives.
	Forms string
	// Doc is one sentence of help.
	Doc string
	Fn  machine.Native
	// These are the common cases of Fn, as machine.Builtin has them.
	Quick func(a, b machine.Value) (machine.Value, bool)
	Pure  func(x, y float64) float64
	Arity int
}

// Library returns a new table of funcs, whose help calls them name.function.
func Library(name string, funcs []Func) *machine.Table {
	table := machine.NewTable(0, len(funcs))
	Install(table, name+".", funcs)
	return table
}

// Install stores funcs in table and gives each its help, with prefix before
// its name: "string." for a library, "file:" for methods, "" for globals.
func Install(table *machine.Table, prefix string, funcs []Func) {
	entries := make([]entry, len(funcs))
	for i, f := range funcs {
		entries[i] = entry{prefix, &funcs[i]}
		builtin := machine.Builtin{Call: f.Fn, Name: f.Name, Help: &entries[i], Quick: f.Quick, Pure: f.Pure, Arity: f.Arity}
		table.SetString(f.Name, builtin.Function().Value())
	}
}

// Describe returns the help of a function that is made elsewhere.
func Describe(prefix string, f Func) machine.Describer { return &entry{prefix, &f} }

// entry puts off composing help until somebody asks for it.
type entry struct {
	prefix string
	fn     *Func
}

func (e *entry) Help() machine.Help {
	help := machine.Help{Name: e.prefix + e.fn.Name, Doc: e.fn.Doc}
	for form := range strings.SplitSeq(e.fn.Forms, " | ") {
		help.Forms = append(help.Forms, help.Name+"("+form+")")
	}
	return help
}
