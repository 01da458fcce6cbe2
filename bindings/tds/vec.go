package tds

import (
	"errors"
	"fmt"
	"unsafe"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/stored"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tds"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/core/work"
	"github.com/wicklua/wick/vm/host"
)

var errPosition = errors.New("positive number expected as key")

func vecClass() sig.Class {
	iterate := form("v:tds.Vec", on(func(c *sig.Call, v *tds.Vec) error { return returnIterator(c, counting(v.Get)) }))
	const concatParams = "v:tds.Vec [separator:string=''] [first:index=1] [last:int]"
	return sig.Class{
		Name: "tds.Vec",
		Doc:  "Makes an array that grows as it is assigned, from one list or from its elements. Tables inside become containers.",
		New:  form("elements:...", newVec),
		Methods: []sig.Func{
			{Name: "insert", Doc: "Inserts a value at a position, moving the later ones up, or else at the end.", Strict: true, Forms: []sig.Form{
				{Params: "v:tds.Vec value:any", Body: on(appendElement)},
				{Params: "v:tds.Vec position:number value:any", Body: on(insertElement)},
			}},
			{Name: "remove", Doc: "Removes the element at a position, moving the later ones down, or else the last.",
				Forms: form("v:tds.Vec [position:number]", on(removeElement))},
			{Name: "resize", Doc: "Cuts the Vec to a size, or extends it with nils.",
				Forms: form("v:tds.Vec size:int", on(func(c *sig.Call, v *tds.Vec) error { return v.Resize(c.Env, c.Int(1)) }))},
			{Name: "sort", Doc: "Sorts by a function that tells whether its first argument comes first or, without one, numbers or strings in ascending order.",
				Forms: form("v:tds.Vec [less:function]", on(sortElements))},
			{Name: "concat", Doc: "Joins the elements from first to last, each as tostring gives it, into a string.",
				Forms: form(concatParams, on(func(c *sig.Call, v *tds.Vec) error {
					text, err := join(c, v)
					if err != nil {
						return err
					}
					return c.ReturnString(unsafe.String(unsafe.SliceData(text), len(text)))
				}))},
			{Name: "concatstorage", Doc: "Is concat, but returns a torch.CharStorage.",
				Forms: form(concatParams, on(func(c *sig.Call, v *tds.Vec) error {
					text, err := join(c, v)
					return c.ReturnObject(tensor.StorageFrom(unsafe.Slice((*int8)(unsafe.Pointer(unsafe.SliceData(text))), len(text))), err)
				}))},
			{Name: "__len__", Doc: "Returns the number of elements, nil or not: #v.",
				Forms: form("v:tds.Vec", on(func(c *sig.Call, v *tds.Vec) error { return c.ReturnInt(v.Len()) }))},
			{Name: "__ipairs", Doc: "Visits every position in order, even those that hold nil: ipairs(v).", Forms: iterate},
			{Name: "__pairs", Doc: "Is the same as ipairs: pairs(v).", Forms: iterate},
			{Name: "__tostring__", Doc: "Returns the size and the first 20 elements as text.", Forms: form("v:tds.Vec", on(returnText))},
		},
		Get:  getElement,
		Set:  setElement,
		Type: new(tds.VecType()),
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
		list = c.L.CreateTable(len(elements), 0)
		for i, element := range elements {
			list.RawSetInt(i+1, element)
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

func getElement(c *sig.Call, self elem.Object, key lua.LValue) (lua.LValue, error) {
	number, ok := key.(lua.LNumber)
	if !ok {
		return method(c, key)
	}
	i, err := position(float64(number))
	if err != nil {
		return nil, err
	}
	value, _ := self.(*tds.Vec).Get(i)
	return toLua(c, value)
}

// method answers a key that is not data. A name that the class lacks is an
// error, and not nil.
func method(c *sig.Call, key lua.LValue) (lua.LValue, error) {
	name, isName := key.(lua.LString)
	if !isName {
		return nil, fmt.Errorf("invalid key (number) or method name: a %s", c.State.Type(key))
	}
	if member := c.Member(c.L, c.L.Get(1), string(name)); member != lua.LNil {
		return member, nil
	}
	return nil, fmt.Errorf("invalid key (number) or method name: %.100q", string(name))
}

func setElement(c *sig.Call, self elem.Object, key, value lua.LValue) error {
	number, _ := key.(lua.LNumber)
	return place(c, self.(*tds.Vec), (*tds.Vec).Set, float64(number), value)
}

func insertElement(c *sig.Call, v *tds.Vec) error {
	return place(c, v, (*tds.Vec).Insert, c.Float(1), c.Value(2))
}

// place sets or inserts value at a script's key.
func place(c *sig.Call, v *tds.Vec, put func(*tds.Vec, *work.Env, int, elem.Value) error, key float64, value lua.LValue) error {
	i, err := position(key)
	if err != nil {
		return err
	}
	element, err := fromLua(c, value)
	if err != nil {
		return err
	}
	return put(v, c.Env, i, element)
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
		return v.Sort(c.Env)
	}
	L, less := c.L, c.Function(1)
	return v.SortFunc(c.Env, func(a, b elem.Value) (bool, error) {
		x, err := toLua(c, a)
		if err != nil {
			return false, err
		}
		y, err := toLua(c, b)
		if err != nil {
			return false, err
		}
		L.Push(less)
		L.Push(x)
		L.Push(y)
		L.Call(2, 1)
		first := lua.LVAsBool(L.Get(-1))
		L.Pop(1)
		return first, nil
	})
}

// join does the work of concat. The caller owns the bytes.
func join(c *sig.Call, v *tds.Vec) ([]byte, error) {
	separator, first, end := c.String(1), c.Int(2), c.IntOr(3, v.Len())
	if first < 0 && first < end {
		return nil, errPosition
	}
	var text []byte
	for i := first; i < end; i++ {
		value, _ := v.Get(i)
		part, err := toString(c, value)
		if err == nil && i%pollInterval == 0 {
			err = c.Env.Err()
		}
		if need := len(text) + len(separator) + len(part); err == nil && need > cap(text) {
			var larger []byte
			larger, err = work.Make[byte](c.Env, need+len(text))
			text = larger[:copy(larger, text)]
		}
		if err != nil {
			return nil, err
		}
		if i > first {
			text = append(text, separator...)
		}
		text = append(text, part...)
	}
	return text, nil
}

// toString is Lua's tostring.
func toString(c *sig.Call, value elem.Value) (string, error) {
	switch value.Kind() {
	case elem.StringKind:
		return value.Text(), nil
	case elem.NumberKind:
		return host.FormatNumber(value.Number()), nil
	}
	converted, err := stored.Of(c.State).ToLua(c.L, value)
	if err != nil {
		return "", err
	}
	return host.ToString(c.L, converted), nil
}
