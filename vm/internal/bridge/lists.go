package bridge

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/wicklua/wick/vm/machine"
)

var errFixedLength = errors.New("Go would not see the slice change its length, so give Lua a pointer to it") //nolint:staticcheck // Go is a name.

func (b *bridge) appendTo(L *machine.Thread, slice reflect.Value, value machine.Value) error {
	if !slice.CanSet() {
		return errFixedLength
	}
	v, err := decode(L, value, slice.Type().Elem())
	if err != nil {
		return err
	}
	length, old := slice.Len(), slice.Slice(0, slice.Len())
	if length == slice.Cap() {
		if err := L.Runtime().Reserve(int64(2*length) * int64(v.Type().Size())); err != nil {
			return err
		}
		slice.Grow(1)
		for i := 0; i < length && hasPlace(v.Type()); i++ {
			b.move(old.Index(i), slice.Index(i), false)
		}
	}
	slice.SetLen(length + 1)
	b.store(slice.Index(length), v, value)
	return nil
}

// shorten drops the last element of a slice. Go code may have a longer slice of
// the same array, so the element is left in that.
func (b *bridge) shorten(slice reflect.Value) error {
	if slice.Kind() != reflect.Slice {
		return errors.New("an array has a fixed length")
	} else if !slice.CanSet() {
		return errFixedLength
	}
	b.vacate(slice.Index(slice.Len() - 1))
	slice.SetLen(slice.Len() - 1)
	return nil
}

// listStore shows a slice or an array to the table library.
type listStore struct {
	*bridge
	L     *machine.Thread
	proxy machine.Value
}

func (b *bridge) listOf(L *machine.Thread, proxy machine.Value) machine.Store {
	if !isList(reflect.Indirect(held(proxy))) {
		return nil
	}
	return listStore{b, L, proxy}
}

// value looks each time, since a comparator may move the proxy.
func (s listStore) value() reflect.Value { return reflect.Indirect(held(s.proxy)) }

func (s listStore) Len() int { return s.value().Len() }

func (s listStore) Get(key machine.Value) machine.Value {
	return s.toLua(s.L, element(s.L, s.value(), key))
}

func (s listStore) Set(key, value machine.Value) {
	if v := s.value(); !value.IsNil() || v.Len() == 0 || position(key) != v.Len()-1 {
		s.set(s.L, v, key, value)
	} else if err := s.shorten(v); err != nil {
		s.L.Raise(fmt.Errorf("cannot remove from a %s: %w", v.Type(), err))
	}
}

func (s listStore) Next(key machine.Value) (machine.Value, machine.Value) {
	for i := position(key) + 1; i < s.Len(); i++ {
		if value := s.Get(machine.Int(i + 1)); !value.IsNil() {
			return machine.Int(i + 1), value
		}
	}
	return machine.Nil, machine.Nil
}

func (listStore) Metatable() *machine.Table   { return nil }
func (listStore) SetMetatable(*machine.Table) {}
