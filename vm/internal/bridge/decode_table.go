package bridge

import (
	"errors"
	"fmt"
	"iter"
	"reflect"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/vm/internal/engine"
)

// entries yields a table's keys and values in the order of next.
func entries(table *lua.LTable) iter.Seq2[lua.LValue, lua.LValue] {
	return func(yield func(key, value lua.LValue) bool) {
		for key, value := table.Next(lua.LNil); key != lua.LNil && yield(key, value); key, value = table.Next(key) {
		}
	}
}

// each decodes every entry of a table with f.
func (d *decoder) each(table *lua.LTable, f func(key, value lua.LValue) error) error {
	r := engine.Of(d.L)
	for key, value := range entries(table) {
		if err := r.Interrupted(); err != nil {
			return err
		}
		if err := f(key, value); err != nil {
			return under(key, err)
		}
	}
	return nil
}

func (d *decoder) table(table *lua.LTable, target reflect.Value) error {
	switch t := target.Type(); t.Kind() {
	case reflect.Struct:
		return d.structure(table, target)
	case reflect.Map:
		return d.mapping(table, target)
	case reflect.Slice:
		if err := engine.Of(d.L).Reserve(int64(table.Len()) * int64(t.Elem().Size())); err != nil {
			return err
		}
		target.Set(reflect.MakeSlice(t, table.Len(), table.Len()))
		return d.list(table, target)
	case reflect.Array:
		return d.list(table, target)
	case reflect.Pointer:
		// A struct with nothing to set is opaque, as a tensor is, and its zero value is no use.
		if t.Elem().Kind() != reflect.Struct || len(membersOf(t.Elem()).fields) > 0 || t.Elem().NumField() == 0 {
			target.Set(reflect.New(t.Elem()))
			return d.value(table, target.Elem())
		}
	case reflect.Interface:
		if t.NumMethod() == 0 {
			v := reflect.New(naturalType(table)).Elem()
			err := d.table(table, v)
			target.Set(v)
			return err
		}
	}
	return mismatch(table, target.Type())
}

// naturalType returns the type that a table has inside an any.
func naturalType(table *lua.LTable) reflect.Type {
	names, positions, count := 0, 0, 0
	for key := range entries(table) {
		if count++; key.Type() == lua.LTString {
			names++
		} else if position(key) == positions {
			positions++
		}
	}
	switch count {
	case names:
		return reflect.TypeFor[map[string]any]()
	case positions:
		return reflect.TypeFor[[]any]()
	}
	return reflect.TypeFor[map[any]any]()
}

func (d *decoder) structure(table *lua.LTable, target reflect.Value) error {
	fields := membersOf(target.Type()).fields
	return d.each(table, func(key, value lua.LValue) error {
		name, _ := key.(lua.LString)
		path, ok := fields[string(name)]
		if !ok {
			return fmt.Errorf("%s has no such field", target.Type())
		}
		v := target
		for _, i := range path {
			if v.Kind() == reflect.Pointer && v.IsNil() {
				if !v.CanSet() {
					return errors.New("the field is behind an unexported pointer")
				}
				v.Set(reflect.New(v.Type().Elem()))
			}
			v = reflect.Indirect(v).Field(i)
		}
		return d.value(value, v)
	})
}

func (d *decoder) mapping(table *lua.LTable, target reflect.Value) error {
	t := target.Type()
	target.Set(reflect.MakeMap(t))
	return d.each(table, func(key, value lua.LValue) error {
		k, v := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		if err := d.value(key, k); err != nil {
			return fmt.Errorf("bad key: %w", err)
		}
		if !k.Comparable() {
			return fmt.Errorf("a %s cannot be a key", key.Type())
		}
		err := d.value(value, v)
		target.SetMapIndex(k, v)
		return err
	})
}

func (d *decoder) list(table *lua.LTable, target reflect.Value) error {
	return d.each(table, func(key, value lua.LValue) error {
		i := position(key)
		if i < 0 || i >= target.Len() {
			return fmt.Errorf("%s has no such index", target.Type())
		}
		return d.value(value, target.Index(i))
	})
}
