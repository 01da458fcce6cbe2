// Package bridge carries values between Go and Lua by reflection. The rules are
// in package vm's documentation.
package bridge

import (
	"reflect"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/border"
	"github.com/wicklua/wick/vm/machine"
)

// bridge is what one VM needs to show Go values.
type bridge struct {
	runtime   *machine.Runtime
	metatable *machine.Table // of every proxy
	methods   map[methodKey]*machine.Function
	types     map[reflect.Type]*machine.Named
	places
}

func of(L *machine.Thread) *bridge {
	r := L.Runtime()
	return machine.Local(r, func() *bridge {
		b := &bridge{runtime: r, methods: map[methodKey]*machine.Function{}, types: map[reflect.Type]*machine.Named{}}
		b.metatable = machine.NewMetatable(map[string]machine.Native{
			"__index": b.index, "__newindex": b.assign, "__len": length, "__eq": equal,
			"__pairs": b.pairs, "__ipairs": b.ipairs, "__tostring": describe,
			"__lt": compareTimes(-1), "__le": compareTimes(0), "__add": b.shiftTime(1), "__sub": b.shiftTime(-1),
		})
		r.Protect(b.metatable)
		r.SetProxies(&machine.Proxies{Metatable: b.metatable, List: b.listOf, Data: b.data})
		return b
	})
}

// ToLua returns the Lua form of a Go value.
func ToLua(L *machine.Thread, value any) machine.Value {
	switch v := value.(type) {
	case nil:
		return machine.Nil
	case bool:
		return machine.Bool(v)
	case string:
		return machine.String(v)
	case float64:
		return machine.Number(v)
	case int:
		return machine.Integer(int64(v))
	case lua.LValue:
		return border.Of(L.Runtime()).In(v)
	}
	return of(L).toLua(L, reflect.ValueOf(L.Admit(value)))
}

var (
	luaValueType = reflect.TypeFor[lua.LValue]()
	rawFuncType  = reflect.TypeFor[lua.LGFunction]()
)

func (b *bridge) toLua(L *machine.Thread, v reflect.Value) machine.Value {
	v = direct(v)
	switch kind := v.Kind(); {
	case !v.IsValid(), (kind == reflect.Pointer || kind == reflect.Func || kind == reflect.Chan) && v.IsNil():
		return machine.Nil
	case v.Type().NumMethod() > 0:
		if v.Type().Implements(luaValueType) {
			return border.Of(b.runtime).In(v.Interface().(lua.LValue))
		}
		if native, ok := L.Wrap(v.Interface()); ok {
			b.runtime.Borrow(v.Interface())
			return native
		}
	}
	// A pointer that has methods of its own needs a proxy for them.
	if t := v.Type(); t.Kind() == reflect.Pointer && isScalar(t.Elem()) && t.NumMethod() == t.Elem().NumMethod() {
		v = v.Elem()
	}
	switch {
	case v.Kind() == reflect.Bool:
		return machine.Bool(v.Bool())
	case v.CanInt() || v.CanUint() || v.CanFloat():
		if v.Type().NumMethod() > 0 {
			return b.named(v.Type()).Number(number(v))
		}
		return number(v)
	case v.Kind() == reflect.String && v.Type().NumMethod() > 0:
		return b.runtime.NamedString(b.named(v.Type()), v.String())
	case v.Kind() == reflect.String:
		return machine.String(v.String())
	case isBytes(v.Type()):
		return machine.String(string(v.Bytes()))
	case v.Kind() == reflect.Func && v.CanConvert(rawFuncType):
		return machine.NewFunction(border.Of(b.runtime).Native(v.Convert(rawFuncType).Interface().(lua.LGFunction))).Value()
	case v.Kind() == reflect.Func:
		return machine.NewFunction(b.function(reflect.ValueOf(v.Interface()), "")).Value()
	case v.CanAddr() && hasPlace(v.Type()):
		return b.proxyAt(v)
	}
	return b.proxy(v.Interface())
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

func (b *bridge) proxy(value any) machine.Value {
	return machine.NewUserdata(value, b.metatable).Value()
}

func isScalar(t reflect.Type) bool {
	return reflect.Bool <= t.Kind() && t.Kind() <= reflect.Float64 || t.Kind() == reflect.String
}

// isBytes reports whether a type is a string in all but name. One that has
// methods, such as net.IP, is more than that.
func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && t.NumMethod() == 0
}

// ToGo returns the Go form of a Lua value. Tables, functions and coroutines are gopher-lua's.
func ToGo(L *machine.Thread, v machine.Value) any {
	switch v.Kind() {
	case machine.NilKind:
		return nil
	case machine.BoolKind:
		return v.Truth()
	case machine.StringKind:
		return v.Text()
	case machine.NumberKind:
		return v.Float()
	case machine.WideKind:
		if n, ok := v.AsInt64(); ok {
			return n
		}
		n, _ := v.AsUint64()
		return n
	case machine.UserdataKind:
		if p, ok := v.Object().(place); ok {
			return p.Interface()
		} else if L.Runtime().IsProxy(v) {
			return v.Object()
		}
		object, _ := L.Runtime().Release(v.Object())
		return object
	}
	return border.Of(L.Runtime()).Out(v)
}

// held returns the Go value in a userdata, which is invalid for anything else.
func held(value machine.Value) reflect.Value {
	if p, ok := value.Object().(place); ok {
		return p.Value
	}
	return reflect.ValueOf(value.Object())
}
