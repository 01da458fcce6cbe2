package vm

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/engine"
)

// Program is a compiled chunk. It is immutable, so any number of VMs may run
// it at once.
type Program struct{ proto *lua.FunctionProto }

// Compile compiles Lua source. Messages call it name, and scripts take that
// for its path. A name that starts with "=", such as "=stdin", is no path, and
// is shown without the sign.
//
// The error is an [*Error]. If the source merely stops early, it matches
// [ErrIncomplete].
func Compile(name, source string) (*Program, error) {
	if name == "" || name[0] != '=' {
		name = "@" + name
	}
	proto, err := engine.Compile(source, name)
	if err != nil {
		return nil, syntaxError(err)
	}
	return &Program{proto}, nil
}

// Function returns the program as a function of the VM that L belongs to.
func (p *Program) Function(L *lua.LState) *lua.LFunction { return engine.Instantiate(L, p.proto) }
