// Package bridge carries values between Go and Lua.
package bridge

import (
	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/engine"
)

// ToLua returns the Lua form of a Go value.
func ToLua(L *lua.LState, value any) lua.LValue {
	switch v := value.(type) {
	case nil:
		return lua.LNil
	case lua.LValue:
		return v
	case bool:
		return lua.LBool(v)
	case string:
		return lua.LString(v)
	case float64:
		return lua.LNumber(v)
	case int:
		return lua.LNumber(v)
	}
	if v, ok := engine.Of(L).Native(L, value); ok {
		return v
	}
	return &lua.LUserData{Value: value, Env: L.Env, Metatable: lua.LNil}
}

// ToGo returns the Go form of a Lua value.
func ToGo(value lua.LValue) any {
	switch v := value.(type) {
	case *lua.LNilType:
		return nil
	case lua.LBool:
		return bool(v)
	case lua.LString:
		return string(v)
	case lua.LNumber:
		return float64(v)
	case *lua.LUserData:
		return v.Value
	}
	return value
}
