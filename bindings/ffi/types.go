package ffi

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/internal/pointer"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

func typeFunctions() []sig.Func {
	return []sig.Func{
		sig.Function("sizeof", "what:any [length:int]",
			"Returns the bytes in a type such as 'float' or 'int[4]', in a pointer, or in an array.", sizeOf),
		sig.Function("new", "type:string|ffi.ctype values:...",
			"Returns a number, or an array of them such as 'float[3]', or 'char[?]' with its length before the values.", newValue),
		sig.Function("cast", "type:string|ffi.ctype value:any",
			"Converts between numbers, pointers, handles such as 'THFloatStorage*', and the addresses of live ones. A string is copied.", cast),
		sig.Function("typeof", "what:any", "Returns the type that a string names, or that a pointer has. Calling that is ffi.new.",
			func(c *sig.Call) error { return c.ReturnObject(typeOf(c, 0)) }),
		sig.Function("istype", "type:any value:any", "Tells whether a value is a pointer, an array or a handle of that type.",
			func(c *sig.Call) error {
				want, err := typeOf(c, 0)
				if err != nil {
					return err
				}
				got, isData := typeOfData(c, 1)
				return c.ReturnBool(isData && got.element == want.element && got.class == want.class && got.isArray == want.isArray)
			}),
	}
}

func ctypeClass() sig.Class {
	return sig.Class{Name: "ffi.ctype", Doc: "A C type, from ffi.typeof.", Methods: []sig.Func{
		sig.Function("__call__", "type:ffi.ctype values:...", "Is ffi.new.", newValue),
		sig.Method("__tostring__", "type:ffi.ctype", "Returns the type as C spells it.",
			func(c *sig.Call, t ctype) error { return c.ReturnString("ctype<" + t.String() + ">") }),
	}}
}

const pointerSize = 8

// ctype is a number, a pointer to numbers, an array of them, or a pointer to
// the C structure of a tensor or a storage.
type ctype struct {
	element   *pointer.Element // nil for a structure
	class     string           // of a structure
	isPointer bool
	isArray   bool
	length    int // of an array, or -1 for one that is written [?]
}

func (ctype) TypeName() string { return "ffi.ctype" }

func (t ctype) String() string {
	switch {
	case t.class != "":
		return "struct TH" + strings.TrimPrefix(t.class, "torch.") + " *"
	case t.isPointer:
		return t.element.Name + " *"
	case t.isArray && t.length < 0:
		return t.element.Name + " [?]"
	case t.isArray:
		return fmt.Sprintf("%s [%d]", t.element.Name, t.length)
	}
	return t.element.Name
}

// typeOf returns the type that a parameter names, is or has.
func typeOf(c *sig.Call, i int) (ctype, error) {
	if t, ok := sig.Object[elem.Object](c, i).(ctype); ok {
		return t, nil
	}
	if t, ok := typeOfData(c, i); ok {
		return t, nil
	}
	if !c.Value(i).IsString() {
		return ctype{}, fmt.Errorf("bad argument #%d (C type expected, got %s)", i+1, c.State.Type(c.Value(i)))
	}
	return parseType(c.String(i))
}

func typeOfData(c *sig.Call, i int) (ctype, bool) {
	if p := pointer.In(c.Value(i)); p != nil && p.Array {
		return ctype{element: p.Element, isArray: true, length: p.Storage.Len()}, true
	} else if p != nil {
		return ctype{element: p.Element, isPointer: true, length: -1}, true
	}
	if object := structureIn(c, i); object != nil {
		return ctype{class: object.TypeName(), isPointer: true, length: -1}, true
	}
	return ctype{}, false
}

// structureIn returns the tensor or storage behind a handle, or nil.
func structureIn(c *sig.Call, i int) elem.Object {
	switch object := sig.Object[elem.Object](c, i); object.(type) {
	case *tensor.Tensor, *tensor.Storage:
		return object
	}
	return nil
}

var structurePointer = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:const\s+)?(?:struct\s+)?` + structure + `\s*\*\s*$`)
})

var declaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([\w\s]+)(?:(\*)|\[\s*(\?|\d{1,15})\s*\])?\s*$`)
})

func parseType(text string) (ctype, error) {
	if parts := structurePointer().FindStringSubmatch(text); parts != nil {
		return ctype{class: "torch." + parts[1], isPointer: true, length: -1}, nil
	}
	var t ctype
	if parts := declaration().FindStringSubmatch(text); parts != nil {
		words := slices.DeleteFunc(strings.Fields(parts[1]), func(word string) bool { return word == "const" })
		t = ctype{element: pointer.Named(words), isPointer: parts[2] != "", isArray: parts[3] != "", length: -1}
		if length, err := strconv.Atoi(parts[3]); err == nil {
			t.length = length
		}
	}
	if t.element == nil || t.element == pointer.Void && !t.isPointer {
		return t, fmt.Errorf("'%.60s' is not a number, nor an array of or a pointer to numbers, and %w", text, errNeedsC)
	}
	return t, nil
}

func sizeOf(c *sig.Call) error {
	t, err := typeOf(c, 0)
	if err != nil {
		return err
	}
	if t.length < 0 {
		t.length = c.IntOr(1, -1)
	}
	if t.isPointer {
		return c.ReturnInt(pointerSize)
	}
	switch size := t.element.Type.Size(); {
	case !t.isArray:
		return c.ReturnInt(size)
	case t.length >= 0:
		return c.ReturnFloat(float64(size) * float64(t.length))
	}
	return c.Return(machine.Nil)
}

func newValue(c *sig.Call) error {
	t, err := typeOf(c, 0)
	if err != nil {
		return err
	}
	values := c.Rest()
	if !t.isArray {
		values = append(values, machine.Int(0))
		return convert(c, t, values[0])
	}
	if t.length < 0 {
		if len(values) == 0 || !values[0].IsNumber() {
			return errors.New("bad argument #2 (the length of the array is expected)")
		}
		t.length, values = sig.Truncate(values[0].Float()), values[1:]
	}
	storage, err := tensor.NewStorage(c.Env, t.element.Type, t.length)
	if err != nil {
		return err
	}
	array := &pointer.Pointer{Storage: storage, Element: t.element, Array: true}
	c.L.Push(array.Wrap(c.L))
	return initialize(c, array, values)
}

// initialize takes numbers, a list of numbers, or a string for an array of
// bytes. A single number fills the array.
func initialize(c *sig.Call, array *pointer.Pointer, values []machine.Value) error {
	if len(values) == 1 {
		if text, ok := values[0].AsString(); ok && array.Element.Type.Size() == 1 {
			copy(array.Storage.Bytes(), text)
			return nil
		}
		if list, ok := values[0].AsTable(); ok {
			values = nil
			for i := 1; !list.GetInt(i).IsNil(); i++ {
				values = append(values, list.GetInt(i))
			}
		}
	}
	if len(values) > array.Storage.Len() {
		return errors.New("too many initializers")
	}
	for i, value := range values {
		number, ok := luat.Scalar(value)
		if !ok {
			return fmt.Errorf("cannot convert '%s' to '%s'", value.Kind(), array.Element.Name)
		}
		if err := array.SetAt(float64(i), number); err != nil {
			return err
		}
	}
	if first, err := array.Storage.At(0); err == nil && len(values) == 1 {
		return tensor.Fill(c.Env, array.Storage.Tensor(), first)
	}
	return nil
}
