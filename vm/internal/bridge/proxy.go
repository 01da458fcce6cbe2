package bridge

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/wicklua/wick/vm/machine"
)

// self returns the value behind a metamethod's proxy, or what it points to.
func self(L *machine.Thread) reflect.Value {
	v := reflect.Indirect(held(L.Get(1)))
	if !v.IsValid() {
		L.Errorf("a Go value expected, got %s", L.Get(1).Kind())
	}
	return v
}

func isList(v reflect.Value) bool { return v.Kind() == reflect.Slice || v.Kind() == reflect.Array }

// position returns the 0-based index that a key stands for, or -1.
func position(key machine.Value) int {
	if n, ok := key.AsNumber(); ok && n >= 1 && n == float64(int(n)) {
		return int(n) - 1
	}
	return -1
}

// field returns a struct's field. It is invalid if there is none of that name,
// or if it belongs to an embedded pointer that is nil.
func field(v reflect.Value, key machine.Value) reflect.Value {
	name, _ := key.AsString()
	index, ok := membersOf(v.Type()).fields[name]
	if !ok {
		return reflect.Value{}
	}
	found, _ := v.FieldByIndexErr(index)
	return found
}

// element returns v[key], which is invalid if there is none.
func element(L *machine.Thread, v reflect.Value, key machine.Value) reflect.Value {
	switch {
	case v.Kind() == reflect.Struct:
		return field(v, key)
	case v.Kind() == reflect.Map:
		if k, err := decode(L, key, v.Type().Key()); err == nil && k.Comparable() {
			return v.MapIndex(keyIn(v, k, key))
		}
	case isList(v):
		if i := position(key); 0 <= i && i < v.Len() {
			return v.Index(i)
		}
	}
	return reflect.Value{}
}

// keyIn returns the key that a map has for a script's. Among keys of type any, a
// whole number may be of any of the usual types.
func keyIn(m, key reflect.Value, value machine.Value) reflect.Value {
	if key.Kind() == reflect.Interface && isNumber(value) && !m.MapIndex(key).IsValid() {
		for _, zero := range []any{0, int64(0), uint64(0), uint(0), int32(0), uint32(0)} {
			k := reflect.New(reflect.TypeOf(zero)).Elem()
			if k.Type().AssignableTo(key.Type()) && store(value, k) && m.MapIndex(k).IsValid() {
				return k
			}
		}
	}
	return key
}

func (b *bridge) index(L *machine.Thread) int {
	v, key := self(L), L.Get(2)
	if found := element(L, v, key); found.IsValid() {
		L.Push(b.toLua(L, found))
		return 1
	}
	name, _ := key.AsString()
	if v.CanAddr() {
		v = v.Addr()
	}
	if i, ok := membersOf(v.Type()).methods[name]; ok {
		L.Push(b.method(methodKey{v.Type(), i}).Value())
		return 1
	}
	if operation := b.channelMethod(v, name); operation != nil {
		L.Push(machine.NewFunction(operation).Value())
		return 1
	}
	return 0
}

var errCopy = errors.New("it is a copy, so give Lua a pointer to it")

func (b *bridge) assign(L *machine.Thread) int {
	b.set(L, self(L), L.Get(2), L.Get(3))
	return 0
}

func (b *bridge) set(L *machine.Thread, v reflect.Value, key, value machine.Value) {
	var err error
	switch target := element(L, v, key); {
	case v.Kind() == reflect.Map:
		err = setEntry(L, v, key, value)
	case value.IsNil() && v.Kind() == reflect.Slice && target.IsValid() && position(key) == v.Len()-1 && !takesNil(target.Type()):
		err = b.shorten(v)
	case target.CanSet():
		var decoded reflect.Value
		if decoded, err = decode(L, value, target.Type()); err == nil {
			b.store(target, decoded, value)
		}
	case target.IsValid():
		err = errCopy
	case v.Kind() == reflect.Slice && position(key) == v.Len():
		err = b.appendTo(L, v, value)
	case isList(v):
		err = fmt.Errorf("index out of range 1 to %d", v.Len())
	default:
		err = errors.New("no such field")
	}
	if err != nil {
		L.Errorf("cannot set %s of %s: %w", keyText(key), v.Type(), err)
	}
}

func setEntry(L *machine.Thread, m reflect.Value, key, value machine.Value) error {
	k, err := decode(L, key, m.Type().Key())
	if err != nil {
		return fmt.Errorf("bad key: %w", err)
	}
	if key.IsNil() || !k.Comparable() {
		return fmt.Errorf("a %s cannot be a key", key.Kind())
	}
	if k = keyIn(m, k, key); value.IsNil() {
		m.SetMapIndex(k, reflect.Value{})
		return nil
	}
	v, err := decode(L, value, m.Type().Elem())
	switch {
	case err != nil:
		return err
	case m.IsNil() && !m.CanSet():
		return errors.New("the map is nil")
	case m.IsNil():
		m.Set(reflect.MakeMap(m.Type()))
	}
	m.SetMapIndex(k, v)
	return nil
}

func length(L *machine.Thread) int {
	v := self(L)
	if !isList(v) && v.Kind() != reflect.Map && v.Kind() != reflect.Chan {
		L.Errorf("attempt to get length of a %s", v.Type())
	}
	L.Push(machine.Int(v.Len()))
	return 1
}

// equal compares times as instants, and all else as Go's == does. Where Go has none, it compares identity.
func equal(L *machine.Thread) int {
	if x, isTime := timeIn(L.Get(1)); isTime {
		y, isTime := timeIn(L.Get(2))
		return L.Return(machine.Bool(isTime && x.Equal(y)))
	}
	x, y := held(L.Get(1)), held(L.Get(2))
	if x.Kind() == reflect.Pointer && y.CanAddr() {
		y = y.Addr()
	} else if y.Kind() == reflect.Pointer && x.CanAddr() {
		x = x.Addr()
	}
	same := false
	switch {
	case !x.IsValid() || !y.IsValid() || x.Type() != y.Type():
	case x.Comparable() && y.Comparable():
		same = x.Equal(y)
	case x.Kind() == reflect.Map || x.Kind() == reflect.Slice:
		same = x.Pointer() == y.Pointer() && x.Len() == y.Len()
	case x.CanAddr() && y.CanAddr():
		same = x.Addr().Equal(y.Addr())
	}
	L.Push(machine.Bool(same))
	return 1
}

// describe shows no contents, which might be hidden, cyclic or huge.
func describe(L *machine.Thread) int {
	v := self(L)
	if v.CanAddr() {
		v = v.Addr()
	}
	switch value := v.Interface().(type) {
	case error:
		L.Push(machine.String(value.Error()))
	case fmt.Stringer:
		L.Push(machine.String(value.String()))
	default:
		if k := v.Kind(); k == reflect.Pointer || k == reflect.Map || k == reflect.Slice || k == reflect.Chan {
			L.Push(machine.String(fmt.Sprintf("%s: %p", held(L.Get(1)).Type(), value)))
		} else {
			L.Push(machine.String(fmt.Sprintf("%T", value)))
		}
	}
	return 1
}

// iterator returns, for a generic for, a function that gives what next does
// for 0, 1 and so on, up to an invalid key. Entries with no value are left out.
func (b *bridge) iterator(L *machine.Thread, next func(L *machine.Thread, i int) (key, value reflect.Value)) int {
	i := 0
	L.Push(machine.NewIterator(func(L *machine.Thread) int {
		for {
			key, value := next(L, i)
			if !key.IsValid() {
				return 0
			}
			if i++; value.IsValid() {
				L.Push(b.toLua(L, key))
				L.Push(b.toLua(L, value))
				return 2
			}
		}
	}).Value())
	return 1
}

func (b *bridge) ipairs(L *machine.Thread) int {
	self(L)
	proxy := L.Get(1) // which may move meanwhile
	return b.iterator(L, func(L *machine.Thread, i int) (key, value reflect.Value) {
		if value = element(L, reflect.Indirect(held(proxy)), machine.Int(i+1)); value.IsValid() {
			key = reflect.ValueOf(i + 1)
		}
		return key, value
	})
}

func (b *bridge) pairs(L *machine.Thread) int {
	v := self(L)
	switch v.Kind() {
	case reflect.Slice, reflect.Array:
		return b.ipairs(L)
	case reflect.Map:
		v = reflect.ValueOf(v.Interface()) // and not the variable, which may be given another
		keys := v.MapKeys()
		slices.SortFunc(keys, compareKeys)
		return b.iterator(L, func(_ *machine.Thread, i int) (key, value reflect.Value) {
			if i < len(keys) {
				key, value = keys[i], v.MapIndex(keys[i])
			}
			return key, value
		})
	case reflect.Struct:
		names := membersOf(v.Type()).listed
		return b.iterator(L, func(_ *machine.Thread, i int) (key, value reflect.Value) {
			if i < len(names) {
				key, value = reflect.ValueOf(names[i]), field(v, machine.String(names[i]))
			}
			return key, value
		})
	}
	L.Errorf("attempt to iterate over a %s", v.Type())
	return 0
}

// compareKeys orders numbers and strings, so that a script's output is repeatable.
func compareKeys(x, y reflect.Value) int {
	switch {
	case x.CanInt():
		return cmp.Compare(x.Int(), y.Int())
	case x.CanUint():
		return cmp.Compare(x.Uint(), y.Uint())
	case x.CanFloat():
		return cmp.Compare(x.Float(), y.Float())
	case x.Kind() == reflect.String:
		return cmp.Compare(x.String(), y.String())
	}
	return 0
}
