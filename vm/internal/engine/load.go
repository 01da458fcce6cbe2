package engine

import (
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"
)

// Compile turns source text into a prototype.
func Compile(source, name string) (*lua.FunctionProto, error) {
	name = strings.TrimLeft(name, "=@")
	chunk, err := parse.Parse(strings.NewReader(source), name)
	if err != nil {
		return nil, err
	}
	return lua.Compile(chunk, name)
}

// Instantiate returns a function with fresh upvalues, all nil.
func Instantiate(L *lua.LState, proto *lua.FunctionProto) *lua.LFunction {
	fn := L.NewFunctionFromProto(proto)
	for i := range fn.Upvalues {
		fn.Upvalues[i] = &lua.Upvalue{}
		fn.Upvalues[i].SetValue(lua.LNil)
	}
	return fn
}

// Load compiles a chunk into a function of the VM that L belongs to.
func Load(L *lua.LState, source, name string) (*lua.LFunction, error) {
	proto, err := Compile(source, name)
	if err != nil {
		return nil, err
	}
	return Instantiate(L, proto), nil
}
