package tds

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/wicklua/wick/bindings/internal/stored"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tds"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

var errPosition = errors.New("positive number expected as key")

func vecClass() sig.Class {
	iterate := sig.One("v:tds.Vec", sig.On(func(c *sig.Call, v *tds.Vec) error { return returnIterator(c, counting(v.Get)) }))
	const concatParams = "v:tds.Vec [separator:string=''] [first:index=1] [last:int]"
	return sig.Class{
		Name: "tds.Vec",
		Doc:  "Makes an array that grows as it is assigned, from one list or from its elements. Tables inside become containers.",
		New:  sig.One("elements:...", newVec),
		Methods: []sig.Func{
			{Name: "insert", Doc: "Inserts a value at a position, moving the later ones up, or else at the end.", Strict: true, Forms: []sig.Form{
				{Params: "v:tds.Vec value:any", Body: sig.On(appendElement)},
				{Params: "v:tds.Vec position:number value:any", Body: sig.On(insertElement)},
			}},
			{Name: "remove", Doc: "Removes the element at a position, moving the later ones down, or else the last.",
				Forms: sig.One("v:tds.Vec [position:number]", sig.On(removeElement))},
			{Name: "resize", Doc: "Cuts the Vec to a size, or extends it with nils.",
				Forms: sig.One("v:tds.Vec size:int", sig.On(func(c *sig.Call, v *tds.Vec) error { return v.Resize(c.Env, c.Int(1)) }))},
			{Name: "sort", Doc: "Sorts by a function that tells whether its first argument comes first or, without one, numbers or strings in ascending order.",
				Forms: sig.One("v:tds.Vec [less:function]", sig.On(sortElements))},
			{Name: "concat", Doc: "Joins the elements from first to last, each as tostring gives it, into a string.",
				Forms: sig.One(concatParams, sig.On(func(c *sig.Call, v *tds.Vec) error {
					text, err := join(c, v)
					if err != nil {
						return err
					}
					return c.ReturnString(unsafe.String(unsafe.SliceData(text), len(text)))
				}))},
			{Name: "concatstorage", Doc: "Is concat, but returns a torch.CharStorage.",
				Forms: sig.One(concatParams, sig.On(func(c *sig.Call, v *tds.Vec) error {
					text, err := join(c, v)
					return c.ReturnObject(tensor.StorageFrom(unsafe.Slice((*int8)(unsafe.Pointer(unsafe.SliceData(text))), len(text))), err)
				}))},
			{Name: "__len__", Doc: "Returns the number of elements, nil or not: #v.",
				Forms: sig.One("v:tds.Vec", sig.On(func(c *sig.Call, v *tds.Vec) error { return c.ReturnInt(v.Len()) }))},
			{Name: "__ipairs", Doc: "Visits every position in order, even those that hold nil: ipairs(v).", Forms: iterate},
			{Name: "__pairs", Doc: "Is the same as ipairs: pairs(v).", Forms: iterate},
			{Name: "__tostring__", Doc: "Returns the size and the first 20 elements as text.", Forms: sig.One("v:tds.Vec", sig.On(returnText))},
		},
		Finish: indexing((*indexer).getElement, (*indexer).setElement),
		Type:   new(tds.VecType()),
	}
}

func newVec(c *sig.Call) error {
	elements := c.Rest()
	if len(elements) == 0 {
		return c.ReturnObject(new(tds.Vec), nil)
	}
	b := newBuilder(c)
	list, ok := b.plainTable(elements[0])
	if !ok || len(elements) > 1 {
		list = machine.NewTable(len(elements), 0)
		for i, element := range elements {
			list.SetInt(i+1, element)
		}
	}
	return c.ReturnObject(b.vec(list))
}

// position turns a script's key into an index from 0. A fraction is dropped.
func position(key float64) (int, error) {
	if key > 0 {
		return sig.Truncate(key - 1), nil
	}
	return 0, errPosition
}

func insertElement(c *sig.Call, v *tds.Vec) error {
	i, err := position(c.Float(1))
	if err != nil {
		return err
	}
	element, err := fromLua(c, c.Value(2))
	if err != nil {
		return err
	}
	return v.Insert(c.Env, i, element)
}

func appendElement(c *sig.Call, v *tds.Vec) error {
	element, err := fromLua(c, c.Value(1))
	if err != nil {
		return err
	}
	return v.Append(c.Env, element)
}

func removeElement(c *sig.Call, v *tds.Vec) error {
	if !c.Has(1) {
		if _, ok := v.Pop(); !ok {
			return fmt.Errorf("%w: the tds.Vec is empty", errPosition)
		}
		return nil
	}
	i, err := position(c.Float(1))
	if err == nil {
		v.Remove(i)
	}
	return err
}

func sortElements(c *sig.Call, v *tds.Vec) error {
	if !c.Has(1) {
		err := v.Sort(c.Env)
		if err == nil || !hasInteger(v) {
			return err
		}
	}
	L, less, converter := c.L, c.Function(1), stored.Of(c.State)
	convert := func(value elem.Value) (machine.Value, error) { return converter.ToLua(L, value) }
	if less == nil {
		return tds.SortBy(c.Env, v, convert, L.Less)
	}
	return tds.SortBy(c.Env, v, convert, func(a, b machine.Value) bool { return L.CallFirst(less.Value(), a, b).Truth() })
}

// hasInteger reports whether v has an integer beyond 2^53, which it holds as an object.
func hasInteger(v *tds.Vec) bool {
	for _, value := range v.All() {
		if _, ok := value.Object().(stored.Integer); ok {
			return true
		}
	}
	return false
}

// join does the work of concat. The caller owns the bytes.
func join(c *sig.Call, v *tds.Vec) ([]byte, error) {
	first, end := c.Int(2), c.IntOr(3, v.Len())
	if first < 0 && first < end {
		return nil, errPosition
	}
	return v.Join(c.Env, c.String(1), first, end, func(value elem.Value) (string, error) { return toString(c, value) })
}

// toString is Lua's tostring.
func toString(c *sig.Call, value elem.Value) (string, error) {
	switch value.Kind() {
	case elem.StringKind:
		return value.Text(), nil
	case elem.NumberKind:
		return machine.FormatNumber(value.Number()), nil
	}
	converted, err := stored.Of(c.State).ToLua(c.L, value)
	if err != nil {
		return "", err
	}
	return c.L.ToString(converted), nil
}
