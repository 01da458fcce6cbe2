// Package ffi is the part of LuaJIT's ffi module that needs no C: bounds-checked
// pointers into tensors, strings and arrays of numbers.
package ffi

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"sync"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm"
	"github.com/wicklua/wick/vm/machine"
)

// Module returns the module ffi, for vm.Options.
func Module() vm.Module { return module() }

var module = sync.OnceValue(func() vm.Module {
	return sig.Module{Name: "ffi", Funcs: slices.Concat(memoryFunctions(), typeFunctions(), cFunctions()),
		Classes: []sig.Class{ctypeClass()}, Open: open}.Build()
})

var errNeedsC = errors.New("wick cannot run C code")

// luajitNames turns Go's names for systems and processors into LuaJIT's.
var luajitNames = map[string]string{
	"linux": "Linux", "darwin": "OSX", "windows": "Windows", "freebsd": "BSD", "netbsd": "BSD", "openbsd": "BSD",
	"amd64": "x64", "arm64": "arm64",
}

const structure = `TH((?:Byte|Char|Short|Int|Long|Half|Float|Double)(?:Tensor|Storage))`

// counter matches the functions of Torch7's C library that are also methods.
var counter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + structure + `_(retain|free)$`) })

func open(c *sig.Call, ffi *machine.Table) error {
	state := c.State
	for field, goName := range map[string]string{"os": runtime.GOOS, "arch": runtime.GOARCH} {
		name, known := luajitNames[goName]
		if !known {
			name = "Other"
		}
		ffi.SetString(field, machine.String(name))
	}
	// Libraries keep ffi.C in a local long before they need it.
	namespace := machine.NewUserdata(nil, nil)
	namespace.SetMetatable(machine.NewMetatable(map[string]machine.Native{"__index": func(L *machine.Thread) int {
		name := L.Get(2).Text()
		parts := counter().FindStringSubmatch(name)
		if parts == nil {
			L.Raise(fmt.Errorf("ffi.C.%s is a symbol of the C library, and %w", name, errNeedsC))
		}
		L.Push(L.Field(state.Defined(L, "torch."+parts[1]).Value(), parts[2]))
		return 1
	}}))
	ffi.SetString("C", namespace.Value())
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
	for _, name := range []string{"alignof", "errno", "gc", "metatype", "offsetof"} {
		funcs = append(funcs, sig.Function(name, "arguments:...", "Raises an error, since wick cannot run C code.",
			func(*sig.Call) error { return fmt.Errorf("this needs C, and %w", errNeedsC) }))
	}
	return funcs
}
