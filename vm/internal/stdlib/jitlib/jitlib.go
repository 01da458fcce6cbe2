// Package jitlib is the part of LuaJIT's jit table by which scripts learn what
// they are running on. It answers as a LuaJIT whose compiler is switched off.
package jitlib

import (
	"cmp"
	"runtime"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/machine"
)

var funcs = []args.Func{
	{Name: "flush", Fn: nothing, Doc: "Does nothing, since wick compiles no machine code."},
	{Name: "off", Fn: nothing, Doc: "Does nothing, since wick compiles no machine code."},
	{Name: "on", Fn: nothing, Doc: "Does nothing, since wick compiles no machine code."},
	{Name: "status", Fn: status, Doc: "Returns false: there is no compiler to be on."},
}

// LuaJIT's names for Go's systems and processors.
var (
	systems    = map[string]string{"linux": "Linux", "darwin": "OSX", "windows": "Windows"}
	processors = map[string]string{"amd64": "x64", "386": "x86"}
)

// Open returns the jit table.
func Open(L *machine.Thread) *machine.Table {
	jit := args.Library("jit", funcs)
	jit.SetString("os", machine.String(cmp.Or(systems[runtime.GOOS], "POSIX")))
	jit.SetString("arch", machine.String(cmp.Or(processors[runtime.GOARCH], runtime.GOARCH)))
	jit.SetString("version", machine.String("LuaJIT 2.1.0 (wick)"))
	jit.SetString("version_num", machine.Int(20100))
	return jit
}

func nothing(*machine.Thread) int { return 0 }

func status(L *machine.Thread) int { return L.Return(machine.False) }
