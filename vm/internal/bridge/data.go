package bridge

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"

	"github.com/wicklua/wick/vm/machine"
)

// data returns one level of a proxy for an encoder: the text that its type gives
// itself, or a table of its elements, its entries, or its fields as their json tags name them.
func (b *bridge) data(L *machine.Thread, proxy machine.Value) (machine.Value, int) {
	v := reflect.Indirect(held(proxy))
	receiver := v
	if v.CanAddr() {
		receiver = v.Addr()
	}
	switch value := receiver.Interface().(type) {
	case encoding.TextMarshaler:
		text, err := value.MarshalText()
		L.Check(err)
		return machine.String(string(text)), -1
	case error:
		return machine.String(value.Error()), -1
	}
	table, length := machine.NewTable(0, 0), -1
	switch v.Kind() {
	case reflect.Slice, reflect.Array:
		length = v.Len()
		L.Reserve(int64(length) * 16)
		for i := range length {
			table.SetInt(i+1, b.toLua(L, v.Index(i)))
		}
	case reflect.Map:
		keys := v.MapKeys()
		slices.SortFunc(keys, compareKeys)
		for _, key := range keys {
			table.Set(b.toLua(L, key), b.toLua(L, v.MapIndex(key)))
		}
	case reflect.Struct:
		for _, f := range membersOf(v.Type()).encoded {
			if found, err := v.FieldByIndexErr(f.index); err == nil && (!f.optional || !isEmpty(found)) {
				table.SetString(f.name, b.toLua(L, found))
			}
		}
	default:
		L.Raise(fmt.Errorf("a %s is not data", v.Type()))
	}
	return table.Value(), length
}

func isEmpty(v reflect.Value) bool {
	return v.IsZero() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.Len() == 0
}

// A grid is a tensor or a storage.
type grid interface {
	Flattened(reserve func(bytes int64) error) (sizes []int, elements any, err error)
}

// grid decodes a tensor into a slice or an array: a flat one whatever its
// dimensions, or else one that nests as deeply as it does.
func (d *decoder) grid(g grid, target reflect.Value) error {
	sizes, elements, err := g.Flattened(d.L.Runtime().Reserve)
	if err != nil {
		return err
	}
	flat, depth := reflect.ValueOf(elements), 0
	for t := target.Type(); (t.Kind() == reflect.Slice || t.Kind() == reflect.Array) && depth <= len(sizes); t = t.Elem() {
		depth++
	}
	if depth == 1 || len(sizes) == 0 {
		sizes = []int{flat.Len()}
	} else if depth != len(sizes) {
		return fmt.Errorf("%s expected, got a tensor of %d dimensions", target.Type(), len(sizes))
	}
	return d.rows(flat, sizes, target)
}

func (d *decoder) rows(flat reflect.Value, sizes []int, target reflect.Value) error {
	t, count := target.Type(), sizes[0]
	switch {
	case t.Kind() == reflect.Array && t.Len() != count:
		return fmt.Errorf("%s expected, got %d elements", t, count)
	case len(sizes) == 1 && flat.Type().AssignableTo(t):
		target.Set(flat)
		return nil
	case t.Kind() == reflect.Slice:
		if err := d.L.Runtime().Reserve(int64(count) * int64(t.Elem().Size())); err != nil {
			return err
		}
		target.Set(reflect.MakeSlice(t, count, count))
	}
	for i := range count {
		var err error
		if step := flat.Len() / count; len(sizes) > 1 {
			err = d.rows(flat.Slice3(i*step, (i+1)*step, (i+1)*step), sizes[1:], target.Index(i))
		} else if err = d.value(number(flat.Index(i)), target.Index(i)); err == nil && i%4096 == 0 {
			err = d.L.Runtime().Interrupted()
		}
		if err != nil {
			return under(machine.Int(i+1), err)
		}
	}
	return nil
}
