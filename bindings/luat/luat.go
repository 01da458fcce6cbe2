// Package luat gives an application's own Lua module what Torch7's object system
// keeps for each VM. Package sig declares whole classes.
package luat

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/work"
	"github.com/wicklua/wick/vm/host"
	"github.com/wicklua/wick/vm/machine"
)

// State is the types and settings of one VM. Only the goroutine that is running
// the VM may use it.
type State struct {
	// Env carries the VM's limits and thread count into package core.
	Env *work.Env
	// Types says how Go objects are stored and serialized.
	Types *elem.Registry
}

// Of returns the state of the VM that L belongs to.
func Of(L *lua.LState) *State {
	s := luat.For((*machine.Runtime)(host.Of(L)))
	return &State{Env: s.Env, Types: s.Types}
}
