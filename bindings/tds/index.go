package tds

import (
	"errors"
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/stored"
	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tds"
	"github.com/wicklua/wick/vm/host"
)

// An indexer has the metamethods behind h[k] and v[i]. They are the hottest path
// of most programs, so they stand in the metatables themselves, and go through
// neither a signature nor the __index__ that a script could replace.
type indexer struct {
	*luat.State
	converter *stored.Converter
}

// indexing is the Finish of a class with these two methods of an indexer.
func indexing(get, set func(*indexer, *lua.LState) int) func(*lua.LState, *luat.State, *lua.LTable) {
	return func(L *lua.LState, state *luat.State, metatable *lua.LTable) {
		x := &indexer{state, stored.Of(state)}
		metatable.RawSetString("__index", L.NewFunction(func(L *lua.LState) int { return get(x, L) }))
		metatable.RawSetString("__newindex", L.NewFunction(func(L *lua.LState) int { return set(x, L) }))
	}
}

// getPair looks for no method: every key of a Hash is data.
func (x *indexer) getPair(L *lua.LState) int {
	h, key := indexed[tds.Hash](L), x.argument(L, 2)
	if key.IsNil() {
		host.Raise(L, tds.ErrNilKey)
	}
	return x.push(L, h.Get(key))
}

func (x *indexer) setPair(L *lua.LState) int {
	return raise(L, indexed[tds.Hash](L).Set(x.Env, x.argument(L, 2), x.argument(L, 3)))
}

func (x *indexer) getElement(L *lua.LState) int {
	v := indexed[tds.Vec](L)
	key, isNumber := L.Get(2).(lua.LNumber)
	if !isNumber {
		member, err := method(x.State, L)
		raise(L, err)
		L.Push(member)
		return 1
	}
	i, err := position(float64(key))
	raise(L, err)
	value, _ := v.Get(i)
	return x.push(L, value)
}

// method answers an __index whose key is not data. A name that the class lacks
// is an error, and not nil.
func method(state *luat.State, L *lua.LState) (lua.LValue, error) {
	name, isName := L.Get(2).(lua.LString)
	if !isName {
		return nil, fmt.Errorf("invalid key (number) or method name: a %s", state.Type(L.Get(2)))
	}
	if member := state.Member(L, L.Get(1), string(name)); member != lua.LNil {
		return member, nil
	}
	return nil, fmt.Errorf("invalid key (number) or method name: %.100q", string(name))
}

func (x *indexer) setElement(L *lua.LState) int {
	key, _ := L.Get(2).(lua.LNumber)
	i, err := position(float64(key))
	raise(L, err)
	return raise(L, indexed[tds.Vec](L).Set(x.Env, i, x.argument(L, 3)))
}

// indexed returns the container that is the first argument.
func indexed[C tds.Hash | tds.Vec](L *lua.LState) *C {
	if userdata, ok := L.Get(1).(*lua.LUserData); ok {
		if container, ok := userdata.Value.(*C); ok {
			return container
		}
	}
	raise(L, errors.New("only a real container can be indexed as one"))
	return nil
}

func (x *indexer) argument(L *lua.LState, i int) elem.Value {
	switch v := L.Get(i).(type) {
	case lua.LNumber:
		return elem.Number(float64(v))
	case lua.LString:
		return elem.String(string(v))
	}
	value, err := x.converter.FromLua(L, L.Get(i))
	raise(L, err)
	return value
}

func (x *indexer) push(L *lua.LState, value elem.Value) int {
	if value.Kind() == elem.NumberKind {
		L.Push(x.Number(value.Number()))
		return 1
	}
	converted, err := x.converter.ToLua(L, value)
	raise(L, err)
	L.Push(converted)
	return 1
}

// raise raises err unless it is nil, and returns a count of no results.
func raise(L *lua.LState, err error) int {
	if err != nil {
		host.Raise(L, err)
	}
	return 0
}
