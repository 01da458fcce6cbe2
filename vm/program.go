package vm

import (
	"strings"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/border"
	"github.com/wicklua/wick/vm/machine"
)

// Program is a compiled chunk. It is immutable, so any number of VMs may run
// it at once.
type Program struct{ proto *machine.Proto }

// Compile compiles Lua source. Messages call it name, and scripts take that
// for its path. A name that starts with "=", such as "=stdin", is no path, and
// is shown without the sign.
//
// The error is an [*Error]. If the source merely stops early, it matches
// [ErrIncomplete].
func Compile(name, source string) (*Program, error) {
	proto, err := machine.Compile(source, chunkName(name))
	if err != nil {
		return nil, loadError(err)
	}
	return &Program{proto}, nil
}

// Function returns the program as a function of the VM that L belongs to.
func (p *Program) Function(L *lua.LState) *lua.LFunction {
	b := border.From(L)
	return b.Out(b.Runtime().Thread().Instantiate(p.proto).Value()).(*lua.LFunction)
}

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
	locals *machine.Scope
}

// NewScope returns a scope with no locals.
func (m *VM) NewScope() *Scope { return &Scope{m, machine.NewScope()} }

// Load compiles source into a function for [VM.Call], and fails as [Compile]
// does. Each local joins the scope when its declaration has run.
func (s *Scope) Load(name, source string) (*lua.LFunction, error) {
	fn, err := s.locals.Load(s.vm.runtime.Thread(), source, chunkName(name))
	if err != nil {
		return nil, loadError(err)
	}
	return border.Of(s.vm.runtime).Out(fn.Value()).(*lua.LFunction), nil
}

// Locals returns the variables in the scope, with their present values.
func (s *Scope) Locals() map[string]lua.LValue {
	values := map[string]lua.LValue{}
	for name, variable := range s.locals.Cells() {
		// A table that cannot cross is left out.
		_ = s.vm.runtime.Thread().Guard(func() { values[name] = border.Of(s.vm.runtime).Out(variable.Get()) })
	}
	return values
}
