// Package companion is what the small modules share: paths, sys, xlua, lfs and
// their kin. They build on Lua's standard libraries, and report failures as
// those do.
package companion

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/luacall"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/vm/host"
)

// Needing returns body, refused in a VM that lacks a capability.
func Needing(capability host.Capability, body func(*sig.Call) error) func(*sig.Call) error {
	return func(c *sig.Call) error {
		if err := c.Host.Permit(capability); err != nil {
			return err
		}
		return body(c)
	}
}

// Extend stores a function in a table that is not its module's own. The form,
// such as "string.split(s, pattern)", gives it its name and its help.
func Extend(L *lua.LState, table lua.LValue, form, doc string, body lua.LGFunction) {
	name, _, _ := strings.Cut(form, "(")
	fn := L.NewFunction(body)
	host.Of(L).Describe(fn, help{Name: name, Forms: []string{form}, Doc: doc})
	if table, ok := table.(*lua.LTable); ok {
		table.RawSetString(name[strings.LastIndexByte(name, '.')+1:], fn)
	}
}

type help host.Help

func (h help) Help() host.Help { return host.Help(h) }

// Source returns the chunk name of the function at a level of the stack, where
// 1 is the Go function that asks and 2 its caller. It passes over Go functions,
// such as the pcall in pcall(paths.dofile, name).
func Source(L *lua.LState, level int) string {
	getinfo := luacall.Member(L, "debug", "getinfo")
	for ; ; level++ {
		info := luacall.First(L, getinfo, lua.LNumber(level), lua.LString("S"))
		if info == lua.LNil {
			return ""
		}
		if L.GetField(info, "what") != lua.LString("C") {
			return lua.LVAsString(L.GetField(info, "source"))
		}
	}
}
