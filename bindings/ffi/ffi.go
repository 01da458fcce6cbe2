// Package ffi is the part of LuaJIT's ffi module that needs no C: bounds-checked
// pointers into tensors, strings and arrays of numbers.
package ffi

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/host"
)

// Module returns the module ffi, for vm.Options.
func Module() vm.Module { return module() }

var module = sync.OnceValue(func() vm.Module {
	return sig.Module{Name: "ffi", Funcs: slices.Concat(memoryFunctions(), typeFunctions(), cFunctions()), Open: open}.Build()
})

var errNeedsC = errors.New("wick cannot run C code")

// luajitNames turns Go's names for systems and processors into LuaJIT's.
var luajitNames = map[string]string{
	"linux": "Linux", "darwin": "OSX", "windows": "Windows", "freebsd": "BSD", "netbsd": "BSD", "openbsd": "BSD",
	"amd64": "x64", "arm64": "arm64",
}

func open(c *sig.Call, ffi *lua.LTable) error {
	for field, goName := range map[string]string{"os": runtime.GOOS, "arch": runtime.GOARCH} {
		name, known := luajitNames[goName]
		if !known {
			name = "Other"
		}
		ffi.RawSetString(field, lua.LString(name))
	}
	// Libraries keep ffi.C in a local long before they need it.
	namespace := c.L.NewUserData()
	namespace.Metatable = c.L.SetFuncs(c.L.NewTable(), map[string]lua.LGFunction{"__index": func(L *lua.LState) int {
		host.Raise(L, fmt.Errorf("ffi.C.%s is a symbol of the C library, and %w", lua.LVAsString(L.Get(2)), errNeedsC))
		return 0
	}})
	ffi.RawSetString("C", namespace)
	return nil
}

func cFunctions() []sig.Func {
	funcs := []sig.Func{
		sig.Function("cdef", "declarations:string parameters:...", "Accepts C declarations, and ignores them.",
			func(*sig.Call) error { return nil }),
		sig.Function("load", "name:string [global:any]", "Raises an error, since wick cannot run C code.",
			func(c *sig.Call) error {
				return fmt.Errorf("cannot load the C library '%s': %w", c.String(0), errNeedsC)
			}),
		sig.Function("abi", "feature:string", "Tells whether the machine is '64bit', 'le', 'fpu' or 'win'.",
			func(c *sig.Call) error {
				feature := c.String(0)
				return c.ReturnBool(slices.Contains([]string{"64bit", "le", "fpu"}, feature) ||
					feature == "win" && runtime.GOOS == "windows")
			}),
	}
	for _, name := range []string{"alignof", "errno", "gc", "istype", "metatype", "offsetof", "typeof"} {
		funcs = append(funcs, sig.Function(name, "arguments:...", "Raises an error, since wick cannot run C code.",
			func(*sig.Call) error { return fmt.Errorf("this needs C, and %w", errNeedsC) }))
	}
	return funcs
}
