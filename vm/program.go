package vm

import (
	"strings"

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
	proto, err := engine.Compile(source, chunkName(name))
	if err != nil {
		return nil, loadError(err)
	}
	return &Program{proto}, nil
}

// Function returns the program as a function of the VM that L belongs to.
func (p *Program) Function(L *lua.LState) *lua.LFunction { return engine.Instantiate(L, p.proto) }

// chunkName returns a name as Lua's load takes it.
func chunkName(name string) string {
	if strings.HasPrefix(name, "=") {
		return name
	}
	return "@" + name
}

// Scope runs a series of chunks as if they were one, so that each sees the
// top-level locals of those before it. An interactive prompt needs that.
type Scope struct {
	vm     *VM
	locals engine.Scope
}

// NewScope returns a scope with no locals.
func (m *VM) NewScope() *Scope { return &Scope{m, engine.Scope{}} }

// Load compiles source into a function for [VM.Call], and fails as [Compile]
// does. Each local joins the scope when its declaration has run.
func (s *Scope) Load(name, source string) (*lua.LFunction, error) {
	fn, err := s.locals.Load(s.vm.State(), source, chunkName(name))
	if err != nil {
		return nil, loadError(err)
	}
	return fn, nil
}

// Locals returns the variables in the scope, with their present values.
func (s *Scope) Locals() map[string]lua.LValue {
	values := make(map[string]lua.LValue, len(s.locals))
	for name, variable := range s.locals {
		values[name] = variable.Value()
	}
	return values
}
