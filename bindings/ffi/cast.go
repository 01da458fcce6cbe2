package ffi

import (
	"fmt"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/internal/pointer"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

func cast(c *sig.Call) error {
	t, err := typeOf(c, 0)
	if err != nil {
		return err
	}
	return convert(c, t, c.Value(1))
}

// convert returns value as a number, a pointer or a handle. The null pointer is nil.
func convert(c *sig.Call, t ctype, value machine.Value) error {
	book, p := pointer.BookOf(c.Host), pointer.In(value)
	object, _ := luat.Unwrap[elem.Object](value)
	number, isNumber := value.AsNumber()
	text, isText := value.AsString()
	isNull := value.IsNil() || isNumber && number == 0
	switch {
	case t.isArray:
	case t.isPointer && isNull:
		return c.Return(machine.Nil)
	case t.class != "" && isNumber:
		found, err := book.Object(sig.Truncate(number))
		if err != nil {
			return err
		}
		return returnHandle(c, t, found)
	case t.class != "" && object != nil:
		return returnHandle(c, t, object)
	case t.class != "":
	case t.isPointer && isNumber:
		found, err := book.Data(sig.Truncate(number), t.element)
		if err != nil {
			return err
		}
		return c.Return(found.Wrap(c.L))
	case t.isPointer && isText:
		storage, err := tensor.NewStorage(c.Env, tensor.Char, len(text)+1)
		if err != nil {
			return err
		}
		copy(storage.Bytes(), text)
		return c.Return((&pointer.Pointer{Storage: storage, Element: t.element}).Wrap(c.L))
	case t.isPointer && p != nil:
		return c.Return((&pointer.Pointer{Storage: p.Storage, Offset: p.Offset, Element: t.element}).Wrap(c.L))
	case t.isPointer:
	case isNumber || isNull:
		return returnNumber(c, t.element, number)
	case t.element.Type == tensor.Long && p != nil:
		return c.ReturnInt(book.NoteData(p))
	case t.element.Type == tensor.Long && book.Note(object) != 0:
		return c.ReturnInt(book.Note(object))
	}
	return fmt.Errorf("making '%s' of a %s needs C, and %w", t, c.State.Type(value), errNeedsC)
}

func returnHandle(c *sig.Call, t ctype, object elem.Object) error {
	if object.TypeName() != t.class {
		return fmt.Errorf("a %s cannot be taken for a '%s'", object.TypeName(), t)
	}
	return c.Return(pointer.Handle(c.L, object))
}

// returnNumber returns what a variable of that type would hold.
func returnNumber(c *sig.Call, element *pointer.Element, number float64) error {
	storage, err := tensor.NewStorage(c.Env, element.Type, 1)
	if err != nil {
		return err
	}
	variable := pointer.Pointer{Storage: storage, Element: element}
	if err := variable.SetAt(0, tensor.Number(number)); err != nil {
		return err
	}
	held, err := variable.At(0)
	return c.ReturnScalar(tensor.Number(held), err)
}
