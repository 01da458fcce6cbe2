// Package oslib is Lua's os library, in the C locale.
package oslib

import (
	"os"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/internal/stdlib/iolib"
	"github.com/wicklua/wick/vm/internal/stdlib/system"
)

// Open returns the os table.
func Open(L *lua.LState) *lua.LTable {
	return args.Library(L, "os", []args.Func{
		{Name: "clock", Fn: osClock, Doc: "Returns the seconds of processor time that the process has used, on all cores."},
		{Name: "date", Forms: "[format [, time]]", Fn: osDate, Doc: "Formats a time as C's strftime does, or as a table for '*t', in UTC if format starts with '!'."},
		{Name: "difftime", Forms: "t2 [, t1]", Fn: osDifftime, Doc: "Returns the seconds from t1 to t2."},
		{Name: "execute", Forms: "[command]", Fn: osExecute, Doc: "Runs a shell command, and returns true or nil, 'exit' or 'signal', and a number."},
		{Name: "exit", Forms: "[code]", Fn: osExit, Doc: "Ends the script with a status: a number, or true for 0 and false for 1."},
		{Name: "getenv", Forms: "name", Fn: osGetenv, Doc: "Returns an environment variable, or nil."},
		{Name: "remove", Forms: "name", Fn: osRemove, Doc: "Deletes a file or an empty folder, or returns nil and a message."},
		{Name: "rename", Forms: "old, new", Fn: osRename, Doc: "Renames a file or a folder, or returns nil and a message."},
		{Name: "setlocale", Forms: "[locale [, category]]", Fn: osSetlocale, Doc: "Returns 'C', or nil if asked for any other locale."},
		{Name: "time", Forms: "[date]", Fn: osTime, Doc: "Returns the seconds since 1970 of now, or of a table of local year, month, day, hour, min and sec."},
		{Name: "tmpname", Fn: osTmpname, Doc: "Creates an empty temporary file and returns its name."},
	})
}

func permit(L *lua.LState, c host.Capability) { args.Check(L, host.Of(L).Permit(c)) }

func osClock(L *lua.LState) int {
	return args.Return(L, lua.LNumber(system.CPUTime().Seconds()))
}

func osExecute(L *lua.LState) int {
	runtime := host.Of(L)
	if args.Missing(L, 1) {
		return args.Return(L, lua.LBool(runtime.Permit(host.Processes) == nil))
	}
	line := args.String(L, 1)
	permit(L, host.Processes)
	iolib.Flush(runtime)
	child, err := system.Start(runtime, line, nil, nil)
	if err != nil {
		return system.Results(L, "", err)
	}
	return child.Results(L)
}

func osExit(L *lua.LState) int {
	var code int
	switch L.Get(1) {
	case lua.LTrue:
	case lua.LFalse:
		code = 1
	default:
		code = args.OptInt(L, 1, 0)
	}
	iolib.Flush(host.Of(L))
	host.Exit(L, code)
	return 0
}

func osGetenv(L *lua.LState) int {
	name := args.String(L, 1)
	permit(L, host.Environment)
	if value, ok := os.LookupEnv(name); ok {
		return args.Return(L, lua.LString(value))
	}
	return args.Return(L, lua.LNil)
}

func osRemove(L *lua.LState) int {
	name := args.String(L, 1)
	permit(L, host.Files)
	return system.Results(L, name, os.Remove(name))
}

func osRename(L *lua.LState) int {
	from, to := args.String(L, 1), args.String(L, 2)
	permit(L, host.Files)
	return system.Results(L, from, os.Rename(from, to))
}

func osSetlocale(L *lua.LState) int {
	locale := args.OptString(L, 1, "C")
	args.Option(L, 2, "all", "all", "collate", "ctype", "monetary", "numeric", "time")
	if locale == "" || locale == "C" || locale == "POSIX" {
		return args.Return(L, lua.LString("C"))
	}
	return args.Return(L, lua.LNil)
}

func osTmpname(L *lua.LState) int {
	permit(L, host.Files)
	file, err := os.CreateTemp("", "lua_")
	if err != nil {
		args.Errorf(L, "unable to generate a unique filename: %w", err)
	}
	args.Check(L, file.Close())
	return args.Return(L, lua.LString(file.Name()))
}
