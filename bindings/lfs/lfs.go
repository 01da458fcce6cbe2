// Package lfs is the Lua module lfs, with the functions and results of
// LuaFileSystem 1.8.
package lfs

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/companion"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

// Module returns the module lfs, for vm.Options. Requiring it also sets the
// global lfs. Its chdir moves the whole process, and so every VM in it.
func Module() vm.Module { return module() }

var module = sync.OnceValue(func() vm.Module {
	return sig.Module{
		Name:   "lfs",
		Global: true,
		Funcs:  slices.Concat(fileFunctions(), attributeFunctions(), lockFunctions()),
		Open: func(_ *sig.Call, lfs *lua.LTable) error {
			lfs.RawSetString("_VERSION", lua.LString("LuaFileSystem 1.8.0"))
			return nil
		},
	}.Build()
})

// declare is sig.Function for what a VM without files must refuse.
func declare(name, params, doc string, body func(*sig.Call) error) sig.Func {
	return sig.Function(name, params, doc, companion.Needing(host.Files, body))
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
			{Params: "path:string [access:int] [modification:int=access]", Body: companion.Needing(host.Files, touch)},
		}},
		sig.Function("setmode", "file:any mode:'binary'|'text'", "Returns true and 'binary', which every file is.",
			func(c *sig.Call) error { return c.Return(lua.LTrue, lua.LString("binary")) }),
	}
}

func chdir(c *sig.Call) error {
	if err := os.Chdir(c.String(0)); err != nil {
		reason, _ := companion.Reason(err)
		return c.Return(lua.LNil, lua.LString("Unable to change working directory to '"+c.String(0)+"'\n"+reason+"\n"))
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
	listing := object(c.L, map[string]lua.LGFunction{
		"next": func(L *lua.LState) int {
			if closed {
				host.Raise(L, errors.New("closed directory"))
			}
			if closed = len(names) == 0; closed {
				return 0
			}
			L.Push(lua.LString(names[0]))
			names = names[1:]
			return 1
		},
		"close": func(*lua.LState) int {
			closed, names = true, nil
			return 0
		},
	})
	return c.Return(c.L.GetField(listing, "next"), listing)
}

// object returns a userdata whose state is in the closures that are its methods.
func object(L *lua.LState, methods map[string]lua.LGFunction) *lua.LUserData {
	behaviour := L.SetFuncs(L.CreateTable(0, len(methods)+1), methods)
	behaviour.RawSetString("__index", behaviour)
	return &lua.LUserData{Env: L.G.Global, Metatable: behaviour}
}
