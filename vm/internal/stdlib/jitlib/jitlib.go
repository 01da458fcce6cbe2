// Package jitlib is the part of LuaJIT's jit table by which scripts learn what
// they are running on. It answers as a LuaJIT whose compiler is switched off.
package jitlib

import (
	"cmp"
	"runtime"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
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
func Open(L *lua.LState) *lua.LTable {
	jit := args.Library(L, "jit", funcs)
	jit.RawSetString("os", lua.LString(cmp.Or(systems[runtime.GOOS], "POSIX")))
	jit.RawSetString("arch", lua.LString(cmp.Or(processors[runtime.GOARCH], runtime.GOARCH)))
	jit.RawSetString("version", lua.LString("LuaJIT 2.1.0 (wick)"))
	jit.RawSetString("version_num", lua.LNumber(20100))
	return jit
}

func nothing(*lua.LState) int { return 0 }

func status(L *lua.LState) int { return args.Return(L, lua.LFalse) }
