package param

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/param"
	"github.com/wicklua/wick/vm/machine"
)

func dictClass() sig.Class {
	const key = "d:param.Dict id:number|string"
	return sig.Class{
		Name: "param.Dict",
		Doc:  "Makes a dictionary of a layer's parameters, from a table of values by id or, given the type of layer, by name.",
		New: []sig.Form{{Params: "[values:table] [layerType:string]", Body: func(c *sig.Call) error {
			d := param.NewDict(c.String(1))
			if !c.Has(0) {
				return c.ReturnObject(d, nil)
			}
			return c.ReturnObject(d, assignAll(c, d, c.Table(0)))
		}}},
		Methods: []sig.Func{
			sig.Method("get", key+" [default:any]", "Returns the value of an id, or the default if it has none.", func(c *sig.Call, d *param.Dict) error {
				if v := lookup(d, c.Value(1)); v.Kind() != param.KindNone {
					return c.Return(toLua(c.L, v))
				}
				return c.Return(c.Value(2))
			}),
			sig.Method("type", key, "Returns 'int', 'float', 'string', 'ints' or 'floats', or nil for an id with no value.", func(c *sig.Call, d *param.Dict) error {
				if v := lookup(d, c.Value(1)); v.Kind() != param.KindNone {
					return c.ReturnString(v.Kind().String())
				}
				return c.Return(machine.Nil)
			}),
			sig.Method("name", "d:param.Dict id:int", "Returns the name that the layer has for an id, or nil.", func(c *sig.Call, d *param.Dict) error {
				if name := d.Name(c.Int(1)); name != "" {
					return c.ReturnString(name)
				}
				return c.Return(machine.Nil)
			}),
			sig.Method("setFloat", "*"+key+" value:number|table", "Stores a float or an array of floats, even if whole.", setAs(param.Float(0))),
			sig.Method("setInt", "*"+key+" value:number|table", "Stores an int or an array of ints, even in place of floats.", setAs(param.Int(0))),
			sig.Method("clear", "*d:param.Dict", "Removes every value.", func(_ *sig.Call, d *param.Dict) error {
				d.Clear()
				return nil
			}),
			sig.Method("clone", "d:param.Dict", "Returns a copy.", func(c *sig.Call, d *param.Dict) error { return c.ReturnObject(d.Clone(), nil) }),
			sig.Method("text", "d:param.Dict", "Returns the dictionary as ncnn's text.", returnEncoded((*param.Dict).AppendText)),
			sig.Method("binary", "d:param.Dict", "Returns the dictionary as ncnn's binary, in a string.", returnEncoded((*param.Dict).AppendBinary)),
			sig.Method("__len__", "d:param.Dict", "Returns the number of ids with a value: #d.", func(c *sig.Call, d *param.Dict) error { return c.ReturnInt(d.Len()) }),
			sig.Method("__pairs", "d:param.Dict", "Visits the ids and values in the order they came: pairs(d). An array is a new table.", dictPairs),
			sig.Method("__tostring__", "d:param.Dict", "Returns the text, safe for a terminal.", func(c *sig.Call, d *param.Dict) error { return c.ReturnString(d.String()) }),
		},
		Get: func(c *sig.Call, self elem.Object, key machine.Value) (machine.Value, error) {
			d := self.(*param.Dict)
			if v := lookup(d, key); v.Kind() != param.KindNone {
				return toLua(c.L, v), nil
			}
			return machine.Nil, nil
		},
		Set: func(c *sig.Call, self elem.Object, key, value machine.Value) error {
			return assign(c, self.(*param.Dict), key, value)
		},
		Type: new(param.DictType()),
	}
}

func returnEncoded(encode func(*param.Dict, []byte) ([]byte, error)) func(*sig.Call, *param.Dict) error {
	return func(c *sig.Call, d *param.Dict) error {
		b, err := encode(d, nil)
		if err != nil {
			return err
		}
		return c.ReturnString(string(b))
	}
}

func dictPairs(c *sig.Call, d *param.Dict) error {
	var ids []int
	for id := range d.All() {
		ids = append(ids, id)
	}
	return c.Return(machine.NewIterator(func(L *machine.Thread) int {
		for len(ids) > 0 {
			id := ids[0]
			ids = ids[1:]
			if v := d.Get(id); v.Kind() != param.KindNone {
				L.Push(machine.Int(id))
				L.Push(toLua(L, v))
				return 2
			}
		}
		return 0
	}).Value())
}

// idOf returns the id that a number or a name stands for.
func idOf(d *param.Dict, key machine.Value) (int, error) {
	switch key.Kind() {
	case machine.StringKind:
		return d.ID(key.Text())
	case machine.NumberKind:
		key := key.Float()
		if f := key; f == math.Trunc(f) && math.Abs(f) <= math.MaxInt32 {
			return int(f), nil
		}
		return 0, fmt.Errorf("id %s is not a whole number in the range 0..31", machine.FormatNumber(key))
	}
	return 0, fmt.Errorf("an id or a name is expected, not a %s value", key.Kind())
}

// lookup returns no value for a key that means nothing, as a table would.
func lookup(d *param.Dict, key machine.Value) param.Value {
	if name, ok := key.AsString(); ok {
		for id, v := range d.All() {
			if name != "" && d.Name(id) == name {
				return v
			}
		}
	} else if id, err := idOf(d, key); err == nil {
		return d.Get(id)
	}
	return param.Value{}
}

func toLua(L *machine.Thread, v param.Value) machine.Value {
	switch kind := v.Kind(); {
	case kind == param.KindString:
		return machine.String(v.String())
	case kind.IsArray():
		list := machine.NewTable(v.Len(), 0)
		for i := range v.Len() {
			list.SetInt(i+1, machine.Number(v.At(i).Number()))
		}
		return list.Value()
	}
	return machine.Number(v.Number())
}

func assign(c *sig.Call, d *param.Dict, key, value machine.Value) error {
	id, err := idOf(d, key)
	if err != nil {
		return err
	}
	return store(c, d, id, value)
}

func store(c *sig.Call, d *param.Dict, id int, value machine.Value) error {
	switch value.Kind() {
	case machine.NilKind:
		return d.Set(id, param.Value{})
	case machine.StringKind:
		return d.Set(id, param.String(value.Text()))
	case machine.NumberKind:
		return d.SetNumber(id, value.Float())
	case machine.TableKind:
		value := value.Table()
		values, err := elements(value, "an array")
		if err != nil {
			return err
		}
		numbers := make([]float64, len(values))
		for i, v := range values {
			number, ok := v.AsNumber()
			if !ok {
				return fmt.Errorf("id %d: element %d of the array is a %s value, not a number", id, i+1, c.State.Type(v))
			}
			numbers[i] = number
		}
		return d.SetNumbers(id, numbers)
	}
	return fmt.Errorf("id %d: a number, a string or a list of numbers is expected, not a %s value", id, c.State.Type(value))
}

// setAs returns the body of a method that stores numbers with the type of a sample.
func setAs(sample param.Value) func(*sig.Call, *param.Dict) error {
	return func(c *sig.Call, d *param.Dict) error {
		id, err := idOf(d, c.Value(1))
		if err != nil {
			return err
		}
		// In a dictionary of no layer, only the value that is replaced sways the type.
		var scratch param.Dict
		if err := cmp.Or(scratch.Set(id, sample), store(c, &scratch, id, c.Value(2))); err != nil {
			return err
		}
		v := scratch.Get(id)
		if sample.Kind() == param.KindInt && v.Kind() != param.KindInt && v.Kind() != param.KindInts {
			return fmt.Errorf("id %d: 32-bit integers are expected", id)
		}
		return d.Set(id, v)
	}
}

// assignAll stores the values of a table, in the order of their ids.
func assignAll(c *sig.Call, d *param.Dict, table *machine.Table) error {
	values := map[int]machine.Value{}
	for key, value := range table.All() {
		id, err := idOf(d, key)
		if err != nil {
			return err
		}
		if _, given := values[id]; given {
			return fmt.Errorf("id %d is given both by number and by name", id)
		}
		values[id] = value
	}
	for _, id := range slices.Sorted(maps.Keys(values)) {
		if err := store(c, d, id, values[id]); err != nil {
			return err
		}
	}
	return nil
}

// dictOf returns a dictionary as it is, or makes one of text or a table.
func dictOf(c *sig.Call, v machine.Value, layerType string) (*param.Dict, error) {
	switch v.Kind() {
	case machine.StringKind:
		return param.ParseDict(c.Env, v.Text(), layerType)
	case machine.TableKind:
		d := param.NewDict(layerType)
		return d, assignAll(c, d, v.Table())
	}
	if d, ok := luat.Unwrap[*param.Dict](v); ok {
		return d, nil
	}
	return nil, fmt.Errorf("params: a param.Dict, a table or text is expected, not a %s value", c.State.Type(v))
}
