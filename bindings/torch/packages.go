package torch

import (
	"fmt"
	"path/filepath"

	"golang.org/x/term"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/machine"
)

func packageFunctions() []sig.Func {
	return []sig.Func{
		{Name: "packageLuaPath", Doc: "Returns the folder in which package.path has a module, or nil if it is built in or absent.",
			Forms: sig.One("[name:string='torch']", func(c *sig.Call) error {
				if folder, found := packageFolder(c); found {
					return c.ReturnString(folder)
				}
				return c.Return(machine.Nil)
			})},
		{Name: "include", Doc: "Runs a file from the folder of a module.",
			Forms: sig.One("name:string file:string", func(c *sig.Call) error {
				folder, found := packageFolder(c)
				if !found {
					return fmt.Errorf("module '%s' is not on package.path", c.String(0))
				}
				c.L.CallFirst(c.L.Global("dofile"), machine.String(folder+"/"+c.String(1)))
				return nil
			})},
		{Name: "isatty", Doc: "Tells whether a file of the io library, such as io.stdout, is a terminal.",
			Forms: sig.One("file:any", func(c *sig.Call) error {
				is := false
				if err := companion.Descriptor(c, 0, func(fd uintptr) { is = term.IsTerminal(int(fd)) }); err != nil {
					return err
				}
				return c.ReturnBool(is)
			})},
	}
}

// packageFolder looks for the module that parameter 0 names.
func packageFolder(c *sig.Call) (folder string, found bool) {
	search, path := luacall.Member(c.L, "package", "searchpath"), luacall.Member(c.L, "package", "path")
	file := c.L.CallFirst(search, c.Value(0), path)
	return filepath.ToSlash(filepath.Dir(file.Text())), !file.IsNil()
}

// extendLua adds what scripts count on torch for: Lua 5.0's name for gmatch
// and, if the VM has that module, the globals of paths.
func extendLua(c *sig.Call) {
	c.L.SetField(c.L.Require("string"), "gfind", luacall.Member(c.L, "string", "gmatch"))
	luacall.RequireIfPresent(c.L, "paths")
}
