package paths

import (
	"path/filepath"
	"strings"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/machine"
)

func scriptFunctions() []sig.Func {
	return []sig.Func{
		sig.Function("thisfile", "[name:string] [depth:int=2]",
			"Returns the absolute path of the calling script, or of the named file beside it.", thisfile),
		sig.Function("dofile", "file:string [depth:int=2]",
			"Runs a file that lies beside the calling script, and returns its results.", func(c *sig.Call) error {
				runBeside(c.L, c.String(0), c.Int(1))
				return nil
			}),
		sig.Function("require", "name:string", "Loads a module, as require does.",
			func(c *sig.Call) error { return c.Return(c.L.Require(c.String(0))) }),
	}
}

func thisfile(c *sig.Call) error {
	script, isFile := strings.CutPrefix(companion.Source(c.L, c.Int(1)), "@")
	switch {
	case !isFile:
		return c.Return(c.Value(0))
	case c.Has(0):
		return returnResolved(c, filepath.Dir(script), c.String(0))
	}
	return returnResolved(c, script)
}

// runBeside leaves the file's results on the stack. Code that came from no
// file, such as a line at the prompt, finds the file in the current folder.
func runBeside(L *machine.Thread, file string, level int) {
	if script, isFile := strings.CutPrefix(companion.Source(L, level), "@"); isFile {
		var err error
		if file, err = resolve(L.Runtime(), filepath.Dir(script), file); err != nil {
			L.Raise(err)
		}
	}
	luacall.Forward(L, L.Global("dofile"), machine.String(file))
}

func include(L *machine.Thread) int {
	runBeside(L, L.CheckString(1), 2+L.OptInt(2, 0))
	return 0
}
