// Package lfs is the Lua module lfs, with the functions and results of
// LuaFileSystem 1.8.
package lfs

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module lfs, for vm.Options. Requiring it also sets the
// global lfs. Its chdir moves the whole process, and so every VM in it.
func Module() vm.Module { return module() }

var module = sync.OnceValue(func() vm.Module {
	return sig.Module{
		Name:   "lfs",
		Global: true,
		Funcs:  slices.Concat(fileFunctions(), attributeFunctions(), lockFunctions()),
		Open: func(_ *sig.Call, lfs *machine.Table) error {
			lfs.SetString("_VERSION", machine.String("LuaFileSystem 1.8.0"))
			return nil
		},
	}.Build()
})

// declare is sig.Function for what a VM without files must refuse.
func declare(name, params, doc string, body func(*sig.Call) error) sig.Func {
	return sig.Function(name, params, doc, companion.Needing(machine.Files, body))
}

func fileFunctions() []sig.Func {
	return []sig.Func{
		declare("chdir", "path:string", "Changes the current folder of the process, or returns nil and a message.", chdir),
		declare("currentdir", "", "Returns the current folder.", func(c *sig.Call) error {
			folder, err := syscall.Getwd()
			if err != nil {
				return companion.Outcome(c, "get_dir getcwd() failed: ", err)
			}
			return c.ReturnString(folder)
		}),
		declare("dir", "path:string",
			"Returns an iterator over the sorted names in a folder, after '.' and '..', and an object with next and close.", dir),
		declare("mkdir", "path:string", "Creates one folder, or returns nil and a message.",
			func(c *sig.Call) error { return companion.Outcome(c, "", os.Mkdir(c.String(0), 0o775)) }),
		declare("rmdir", "path:string", "Deletes an empty folder, or returns nil and a message.",
			func(c *sig.Call) error { return companion.Outcome(c, "", syscall.Rmdir(c.String(0))) }),
		declare("link", "old:string new:string [symbolic:any]", "Makes new a hard or a symbolic link to old.",
			func(c *sig.Call) error {
				link := os.Link
				if c.Bool(2) {
					link = os.Symlink
				}
				return companion.Outcome(c, "", link(c.String(0), c.String(1)))
			}),
		{Name: "touch", Doc: "Sets the times of access and of change of a file, by default to now.", Forms: []sig.Form{
			{Params: "path:string [access:int] [modification:int=access]", Body: companion.Needing(machine.Files, touch)},
		}},
		sig.Function("setmode", "file:any mode:'binary'|'text'", "Returns true and 'binary', which every file is.",
			setMode),
	}
}

func chdir(c *sig.Call) error {
	if err := os.Chdir(c.String(0)); err != nil {
		reason, _ := companion.Reason(err)
		return c.Return(machine.Nil, machine.String("Unable to change working directory to '"+c.String(0)+"'\n"+reason+"\n"))
	}
	return c.ReturnBool(true)
}

func touch(c *sig.Call) error {
	access := time.Now()
	modification := access
	if c.Has(1) || c.Has(2) {
		access, modification = time.Unix(int64(c.Int(1)), 0), time.Unix(int64(c.Int(2)), 0)
	}
	return companion.Outcome(c, "", os.Chtimes(c.String(0), access, modification))
}

func dir(c *sig.Call) error {
	names, err := companion.List(c.Host, c.String(0))
	if err != nil {
		reason, _ := companion.Reason(err)
		return fmt.Errorf("cannot open %s: %s", c.String(0), reason)
	}
	closed := false
	listing := object(c.L, map[string]machine.Native{
		"next": func(L *machine.Thread) int {
			if closed {
				L.Raise(errors.New("closed directory"))
			}
			if closed = len(names) == 0; closed {
				return 0
			}
			L.Push(machine.String(names[0]))
			names = names[1:]
			return 1
		},
		"close": func(*machine.Thread) int {
			closed, names = true, nil
			return 0
		},
	})
	return c.Return(c.L.Field(listing.Value(), "next"), listing.Value())
}

// object returns a userdata whose state is in the closures that are its methods.
func object(L *machine.Thread, methods map[string]machine.Native) *machine.Userdata {
	behaviour := machine.NewMetatable(methods)
	behaviour.SetString("__index", behaviour.Value())
	L.Runtime().Protect(behaviour)
	return machine.NewUserdata(nil, behaviour)
}

func setMode(c *sig.Call) error {
	if kind := c.L.CallFirst(luacall.Member(c.L, "io", "type"), c.Value(0)).Text(); kind != "file" {
		return fmt.Errorf("an open file expected, got a %s", cmp.Or(kind, c.State.Type(c.Value(0))))
	}
	return c.Return(machine.True, machine.String("binary"))
}
