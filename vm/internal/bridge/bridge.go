// Package bridge carries values between Go and Lua by reflection. The rules are
// in package vm's documentation.
package bridge

import (
	"reflect"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/engine"
)

// bridge is what one VM needs to show Go values.
type bridge struct {
	runtime   *engine.Runtime
	metatable *lua.LTable // of every proxy
	methods   map[methodKey]*lua.LFunction
}

func of(L *lua.LState) *bridge {
	r := engine.Of(L)
	return engine.Local(r, func() *bridge {
		b := &bridge{runtime: r, methods: map[methodKey]*lua.LFunction{}}
		b.metatable = L.SetFuncs(L.CreateTable(0, 8), map[string]lua.LGFunction{
			"__index": b.index, "__newindex": b.assign, "__len": length, "__eq": equal,
			"__pairs": b.pairs, "__ipairs": b.ipairs, "__tostring": describe,
		})
		return b
	})
}

// place is the Value of a proxy for a variable inside another Go value, such as
// a field. Any other proxy holds its Go value as it is.
type place struct{ reflect.Value }

// ToLua returns the Lua form of a Go value.
func ToLua(L *lua.LState, value any) lua.LValue {
	switch v := value.(type) {
	case nil:
		return lua.LNil
	case bool:
		return lua.LBool(v)
	case string:
		return lua.LString(v)
	case float64:
		return lua.LNumber(v)
	case int:
		return lua.LNumber(v)
	}
	return of(L).toLua(L, reflect.ValueOf(value))
}

var (
	luaValueType = reflect.TypeFor[lua.LValue]()
	rawFuncType  = reflect.TypeFor[lua.LGFunction]()
)

func (b *bridge) toLua(L *lua.LState, v reflect.Value) lua.LValue {
	v = direct(v)
	switch kind := v.Kind(); {
	case !v.IsValid(), (kind == reflect.Pointer || kind == reflect.Func || kind == reflect.Chan) && v.IsNil():
		return lua.LNil
	case v.Type().NumMethod() > 0:
		if v.Type().Implements(luaValueType) {
			return v.Interface().(lua.LValue)
		}
		if native, ok := b.runtime.Native(L, v.Interface()); ok {
			return native
		}
	case kind == reflect.Pointer && isScalar(v.Type().Elem()):
		v = v.Elem()
	}
	switch {
	case v.Kind() == reflect.Bool:
		return lua.LBool(v.Bool())
	case v.CanInt():
		return b.runtime.Number(float64(v.Int()))
	case v.CanUint():
		return b.runtime.Number(float64(v.Uint()))
	case v.CanFloat():
		return b.runtime.Number(v.Float())
	case v.Kind() == reflect.String:
		return lua.LString(v.String())
	case isBytes(v.Type()):
		return lua.LString(v.Bytes())
	case v.Kind() == reflect.Func && v.CanConvert(rawFuncType):
		return L.NewFunction(v.Convert(rawFuncType).Interface().(lua.LGFunction))
	case v.Kind() == reflect.Func:
		return L.NewFunction(b.function(reflect.ValueOf(v.Interface()), ""))
	case v.CanAddr() && v.Kind() != reflect.Pointer && v.Kind() != reflect.Chan:
		return b.proxy(L, place{v})
	}
	return b.proxy(L, v.Interface())
}

// direct looks inside interfaces, and follows pointers to those or to other
// pointers. It gives up after a few, since they can form a ring.
func direct(v reflect.Value) reflect.Value {
	for range 8 {
		indirect := v.Kind() == reflect.Interface
		if v.Kind() == reflect.Pointer {
			target := v.Type().Elem().Kind()
			indirect = target == reflect.Pointer || target == reflect.Interface
		}
		if !indirect {
			break
		}
		v = v.Elem()
	}
	return v
}

func (b *bridge) proxy(L *lua.LState, value any) lua.LValue {
	return &lua.LUserData{Value: value, Env: L.G.Global, Metatable: b.metatable}
}

func isScalar(t reflect.Type) bool {
	return reflect.Bool <= t.Kind() && t.Kind() <= reflect.Float64 || t.Kind() == reflect.String
}

// isBytes reports whether a type is a string in all but name. One that has
// methods, such as net.IP, is more than that.
func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && t.NumMethod() == 0
}

// ToGo returns the Go form of a Lua value. Tables, functions and coroutines stay as they are.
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
		if p, ok := v.Value.(place); ok {
			return p.Interface()
		}
		return v.Value
	}
	return value
}

// held returns the Go value in a userdata, which is invalid for anything else.
func held(value lua.LValue) reflect.Value {
	userdata, ok := value.(*lua.LUserData)
	if !ok {
		return reflect.Value{}
	}
	if p, ok := userdata.Value.(place); ok {
		return p.Value
	}
	return reflect.ValueOf(userdata.Value)
}
