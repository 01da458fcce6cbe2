// Package oslib is Lua's os library, in the C locale.
package oslib

import (
	"os"

	"github.com/wicklua/wick/vm/internal/stdlib/args"
	"github.com/wicklua/wick/vm/internal/stdlib/iolib"
	"github.com/wicklua/wick/vm/internal/stdlib/system"
	"github.com/wicklua/wick/vm/machine"
)

// Open returns the os table.
func Open(L *machine.Thread) *machine.Table {
	return args.Library("os", []args.Func{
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

func permit(L *machine.Thread, c machine.Capability) { L.Check(L.Runtime().Permit(c)) }

func osClock(L *machine.Thread) int {
	return L.Return(machine.Number(system.CPUTime().Seconds()))
}

func osExecute(L *machine.Thread) int {
	runtime := L.Runtime()
	if L.Get(1).IsNil() {
		return L.Return(machine.Bool(runtime.Permit(machine.Processes) == nil))
	}
	line := L.CheckString(1)
	permit(L, machine.Processes)
	iolib.Flush(runtime)
	child, err := system.Start(runtime, line, nil, nil)
	if err != nil {
		return system.Results(L, "", err)
	}
	return child.Results(L)
}

func osExit(L *machine.Thread) int {
	if L.Runtime().Confined() {
		L.Raise(machine.Untrusted("end the process"))
	}
	var code int
	switch status := L.Get(1); {
	case status.Is(machine.True):
	case status.Is(machine.False):
		code = 1
	default:
		code = L.OptInt(1, 0)
	}
	iolib.Flush(L.Runtime())
	L.Raise(&machine.ExitError{Code: code})
	return 0
}

func osGetenv(L *machine.Thread) int {
	name := L.CheckString(1)
	permit(L, machine.Environment)
	if value, ok := os.LookupEnv(name); ok {
		return L.Return(machine.String(value))
	}
	return L.Return(machine.Nil)
}

func osRemove(L *machine.Thread) int {
	name := L.CheckString(1)
	permit(L, machine.Files)
	return system.Results(L, name, os.Remove(name))
}

func osRename(L *machine.Thread) int {
	from, to := L.CheckString(1), L.CheckString(2)
	permit(L, machine.Files)
	return system.Results(L, from, os.Rename(from, to))
}

func osSetlocale(L *machine.Thread) int {
	locale := L.OptString(1, "C")
	L.CheckOption(2, "all", "all", "collate", "ctype", "monetary", "numeric", "time")
	if locale == "" || locale == "C" || locale == "POSIX" {
		return L.Return(machine.String("C"))
	}
	return L.Return(machine.Nil)
}

func osTmpname(L *machine.Thread) int {
	permit(L, machine.Files)
	file, err := os.CreateTemp("", "lua_")
	if err != nil {
		L.Errorf("unable to generate a unique filename: %w", err)
	}
	L.Check(file.Close())
	return L.Return(machine.String(file.Name()))
}
