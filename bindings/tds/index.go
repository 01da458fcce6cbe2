package tds

import (
	"errors"
	"fmt"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/internal/stored"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tds"
	"github.com/wicklua/wick/vm/machine"
)

// An indexer has the metamethods behind h[k] and v[i]. They are the hottest path
// of most programs, so they stand in the metatables themselves, and go through
// neither a signature nor the __index__ that a script could replace.
type indexer struct {
	*luat.State
	converter *stored.Converter
}

// indexing is the Finish of a class with these two methods of an indexer.
func indexing(
	get func(x *indexer, L *machine.Thread, self, key machine.Value) machine.Value,
	set func(x *indexer, L *machine.Thread, self, key, value machine.Value),
) func(*machine.Thread, *luat.State, *machine.Table) {
	return func(_ *machine.Thread, state *luat.State, metatable *machine.Table) {
		x := &indexer{state, stored.Of(state)}
		metatable.SetString("__index", machine.Builtin{
			Call: func(L *machine.Thread) int { return L.Return(get(x, L, L.Get(1), L.Get(2))) },
			Get: func(L *machine.Thread, self, key machine.Value) (machine.Value, bool) {
				return get(x, L, self, key), true
			},
		}.Function().Value())
		metatable.SetString("__newindex", machine.Builtin{
			Call: func(L *machine.Thread) int {
				set(x, L, L.Get(1), L.Get(2), L.Get(3))
				return 0
			},
			Set: func(L *machine.Thread, self, key, value machine.Value) bool {
				set(x, L, self, key, value)
				return true
			},
		}.Function().Value())
	}
}

// getPair looks for no method: every key of a Hash is data.
func (x *indexer) getPair(L *machine.Thread, self, key machine.Value) machine.Value {
	if key.IsNil() {
		L.Raise(tds.ErrNilKey)
	}
	return x.toLua(L, indexed[tds.Hash](L, self).Get(x.fromLua(L, key)))
}

func (x *indexer) setPair(L *machine.Thread, self, key, value machine.Value) {
	L.Check(indexed[tds.Hash](L, self).Set(x.Env, x.fromLua(L, key), x.fromLua(L, value)))
}

func (x *indexer) getElement(L *machine.Thread, self, key machine.Value) machine.Value {
	v := indexed[tds.Vec](L, self)
	if _, isNumber := key.AsNumber(); !isNumber {
		member, err := method(L, x.State, self, key)
		L.Check(err)
		return member
	}
	i, err := position(key.Float())
	L.Check(err)
	value, _ := v.Get(i)
	return x.toLua(L, value)
}

// method answers an __index whose key is not data. A name that the class lacks
// is an error, and not nil.
func method(L *machine.Thread, state *luat.State, self, key machine.Value) (machine.Value, error) {
	name, isName := key.AsString()
	if !isName {
		return machine.Nil, fmt.Errorf("invalid key (number) or method name: a %s", state.Type(key))
	}
	if member := state.Member(L, self, name); !member.IsNil() {
		return member, nil
	}
	return machine.Nil, fmt.Errorf("invalid key (number) or method name: %.100q", name)
}

func (x *indexer) setElement(L *machine.Thread, self, key, value machine.Value) {
	i, err := position(key.Float())
	L.Check(err)
	L.Check(indexed[tds.Vec](L, self).Set(x.Env, i, x.fromLua(L, value)))
}

// indexed returns the container that is being indexed.
func indexed[C tds.Hash | tds.Vec](L *machine.Thread, self machine.Value) *C {
	container, ok := self.Object().(*C)
	if !ok {
		L.Raise(errors.New("only a real container can be indexed as one"))
	}
	return container
}

func (x *indexer) fromLua(L *machine.Thread, v machine.Value) elem.Value {
	if number, ok := v.AsNumber(); ok {
		return elem.Number(number)
	} else if text, ok := v.AsString(); ok {
		return elem.String(text)
	}
	value, err := x.converter.FromLua(L, v)
	L.Check(err)
	return value
}

func (x *indexer) toLua(L *machine.Thread, value elem.Value) machine.Value {
	if value.Kind() == elem.NumberKind {
		return machine.Number(value.Number())
	}
	converted, err := x.converter.ToLua(L, value)
	L.Check(err)
	return converted
}
