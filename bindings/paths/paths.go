// Package paths is the Lua module paths: file names, folders, and files beside
// the running script.
package paths

import (
	"os"
	"runtime"
	"slices"
	"sync"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module paths, for vm.Options. Requiring it also sets the
// globals paths and include.
func Module() vm.Module { return module() }

var module = sync.OnceValue(func() vm.Module {
	return sig.Module{
		Name:   "paths",
		Global: true,
		Funcs:  slices.Concat(nameFunctions(), fileFunctions(), scriptFunctions(), systemFunctions()),
		Open:   open,
	}.Build()
})

func open(c *sig.Call, paths *machine.Table) error {
	home, err := os.UserHomeDir()
	if err != nil || c.Host.Permit(machine.Environment) != nil {
		home = "."
	}
	paths.SetString("home", machine.String(home))
	companion.Extend(c.L, c.L.Runtime().Globals().Value(), "include(file [, depth])",
		"Runs a file that lies beside the calling script, and returns nothing.", include)
	return nil
}

func systemFunctions() []sig.Func {
	// Torch7 matches the system's name, so truth is the text that matched.
	is := func(goos, name string) func(*sig.Call) error {
		return func(c *sig.Call) error {
			if runtime.GOOS != goos {
				return c.Return(machine.Nil)
			}
			return c.ReturnString(name)
		}
	}
	return []sig.Func{
		sig.Function("uname", "", "Returns the names of the operating system, the computer and its processor.",
			func(c *sig.Call) error {
				system, node, processor := uname()
				if c.Host.Permit(machine.Environment) != nil {
					node = ""
				}
				return c.Return(machine.String(system), machine.String(node), machine.String(processor))
			}),
		sig.Function("is_win", "", "Returns 'Windows' on Windows, and otherwise nil.", is("windows", "Windows")),
		sig.Function("is_mac", "", "Returns 'Darwin' on macOS, and otherwise nil.", is("darwin", "Darwin")),
	}
}
