package bridge

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/wicklua/wick/vm/machine"
)

// each decodes every entry of a table with f.
func (d *decoder) each(table *machine.Table, f func(key, value machine.Value) error) error {
	r := d.L.Runtime()
	for key, value := range table.All() {
		if err := r.Interrupted(); err != nil {
			return err
		}
		if err := f(key, value); err != nil {
			return under(key, err)
		}
	}
	return nil
}

func (d *decoder) table(table *machine.Table, target reflect.Value) error {
	switch t := target.Type(); t.Kind() {
	case reflect.Struct:
		return d.structure(table, target)
	case reflect.Map:
		return d.mapping(table, target)
	case reflect.Slice:
		if err := d.L.Runtime().Reserve(int64(table.Len()) * int64(t.Elem().Size())); err != nil {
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
			return d.value(table.Value(), target.Elem())
		}
	case reflect.Interface:
		if t.NumMethod() == 0 {
			v := reflect.New(naturalType(table)).Elem()
			err := d.table(table, v)
			target.Set(v)
			return err
		}
	}
	return mismatch(table.Value(), target.Type())
}

// naturalType returns the type that a table has inside an any.
func naturalType(table *machine.Table) reflect.Type {
	names, positions, count := 0, 0, 0
	for key := range table.All() {
		if count++; key.IsString() {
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

func (d *decoder) structure(table *machine.Table, target reflect.Value) error {
	fields := membersOf(target.Type()).fields
	return d.each(table, func(key, value machine.Value) error {
		name, _ := key.AsString()
		path, ok := fields[name]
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

func (d *decoder) mapping(table *machine.Table, target reflect.Value) error {
	t := target.Type()
	target.Set(reflect.MakeMap(t))
	return d.each(table, func(key, value machine.Value) error {
		k, v := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		if err := d.value(key, k); err != nil {
			return fmt.Errorf("bad key: %w", err)
		}
		if !k.Comparable() {
			return fmt.Errorf("a %s cannot be a key", key.Kind())
		}
		err := d.value(value, v)
		target.SetMapIndex(k, v)
		return err
	})
}

func (d *decoder) list(table *machine.Table, target reflect.Value) error {
	if t := target.Type().Elem(); !takesNil(t) {
		count, last := 0, 0
		for key := range table.All() {
			if i := position(key); i >= 0 {
				count, last = count+1, max(last, i+1)
			}
		}
		for n := 1; count < last; n++ {
			if table.GetInt(n).IsNil() {
				return under(machine.Int(n), mismatch(machine.Nil, t))
			}
		}
	}
	return d.each(table, func(key, value machine.Value) error {
		i := position(key)
		if i < 0 || i >= target.Len() {
			return fmt.Errorf("%s has no such index", target.Type())
		}
		return d.value(value, target.Index(i))
	})
}
