package ffi

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/internal/pointer"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
)

func typeFunctions() []sig.Func {
	return []sig.Func{
		sig.Function("sizeof", "what:any [length:int]",
			"Returns the bytes in a type such as 'float' or 'int[4]', in a pointer, or in an array.", sizeOf),
		sig.Function("new", "type:string values:...",
			"Returns an array of numbers, such as 'float[3]', or 'char[?]' with its length before the values.", newArray),
		sig.Function("cast", "type:string value:any",
			"Returns a pointer, or a copy of a string, as a pointer to another type of number, or its address as an 'intptr_t'.", cast),
	}
}

const pointerSize = 8

// ctype is a number, a pointer to numbers, or an array of them.
type ctype struct {
	element   *pointer.Element
	isPointer bool
	isArray   bool
	length    int // of an array, or -1 for one that is written [?]
}

var declaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([\w\s]+)(?:(\*)|\[\s*(\?|\d{1,15})\s*\])?\s*$`)
})

func parseType(text string) (ctype, error) {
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
	if p := pointer.In(c.Value(0)); p != nil && p.Array {
		return c.ReturnInt(p.Remaining())
	} else if p != nil {
		return c.ReturnInt(pointerSize)
	}
	if c.Value(0).Type() != lua.LTString {
		return errors.New("bad argument #1 (C type expected, got " + c.State.Type(c.Value(0)) + ")")
	}
	t, err := parseType(c.String(0))
	if err != nil {
		return err
	}
	if t.length < 0 {
		t.length = c.IntOr(1, -1)
	}
	switch size := t.element.Type.Size(); {
	case t.isPointer:
		return c.ReturnInt(pointerSize)
	case !t.isArray:
		return c.ReturnInt(size)
	case t.length >= 0:
		return c.ReturnFloat(float64(size) * float64(t.length))
	}
	return c.Return(lua.LNil)
}

func newArray(c *sig.Call) error {
	t, err := parseType(c.String(0))
	if err != nil {
		return err
	}
	if !t.isArray {
		return fmt.Errorf("'%.60s' is not an array, and %w", c.String(0), errNeedsC)
	}
	values := c.Rest()
	if t.length < 0 {
		if len(values) == 0 || values[0].Type() != lua.LTNumber {
			return errors.New("bad argument #2 (the length of the array is expected)")
		}
		t.length, values = sig.Truncate(float64(lua.LVAsNumber(values[0]))), values[1:]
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
func initialize(c *sig.Call, array *pointer.Pointer, values []lua.LValue) error {
	if len(values) == 1 {
		if text, ok := values[0].(lua.LString); ok && array.Element.Type.Size() == 1 {
			copy(array.Storage.Bytes(), text)
			return nil
		}
		if list, ok := values[0].(*lua.LTable); ok {
			values = nil
			for i := 1; list.RawGetInt(i) != lua.LNil; i++ {
				values = append(values, list.RawGetInt(i))
			}
		}
	}
	if len(values) > array.Storage.Len() {
		return errors.New("too many initializers")
	}
	for i, value := range values {
		number, ok := value.(lua.LNumber)
		if !ok {
			return fmt.Errorf("cannot convert '%s' to '%s'", value.Type(), array.Element.Name)
		}
		if err := array.SetAt(float64(i), float64(number)); err != nil {
			return err
		}
	}
	if first, err := array.Storage.At(0); err == nil && len(values) == 1 {
		return tensor.Fill(c.Env, array.Storage.Tensor(), first)
	}
	return nil
}

func cast(c *sig.Call) error {
	t, err := parseType(c.String(0))
	if err != nil {
		return err
	}
	p := pointer.In(c.Value(1))
	if text, ok := c.Value(1).(lua.LString); ok && t.isPointer {
		storage, err := tensor.NewStorage(c.Env, tensor.Char, len(text)+1)
		if err != nil {
			return err
		}
		copy(storage.Bytes(), text)
		p = pointer.To(storage, 0)
	}
	switch {
	case p != nil && t.isPointer:
		return c.Return((&pointer.Pointer{Storage: p.Storage, Offset: p.Offset, Element: t.element}).Wrap(c.L))
	case p != nil && !t.isArray && t.element.Type == tensor.Long:
		return c.ReturnInt(p.Address())
	}
	return fmt.Errorf("making '%.60s' of a %s needs C, and %w", c.String(0), c.State.Type(c.Value(1)), errNeedsC)
}
