package torch

import (
	"fmt"
	"reflect"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/bindings/internal/pointer"
	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/vm/machine"
)

const (
	dataDoc  = "Returns a bounds-checked pointer to the first element, indexed from 0, or nil if there is no storage."
	cdataDoc = "Returns a handle that THNN takes, and whose fields are those of Torch7's C structure."
)

func pointerFunctions() []sig.Func {
	return []sig.Func{
		sig.Function("data", "x:Tensor|Storage [asNumber:bool]", "Returns x:data(), or its address as a number.",
			func(c *sig.Call) error {
				if p := firstElement(c); p != nil && c.Bool(1) {
					return c.ReturnInt(pointer.BookOf(c.Host).NoteData(p))
				}
				return returnData(c)
			}),
		sig.Function("cdata", "x:Tensor|Storage [asNumber:bool]", "Returns x:cdata(), or its address as a number.",
			func(c *sig.Call) error {
				if c.Bool(1) {
					return addressOf(c)
				}
				return returnCData(c)
			}),
		sig.Function("pointer", "object:any",
			"Returns a number that identifies an object, table, function, thread or string while it lives, or a pointer's address.", addressOf),
		sig.Function("pushudata", "address:int name:string",
			"Returns the live tensor or storage that torch.pointer gave an address for, in any thread, and undoes one retain.", objectAt),
	}
}

// pointerMethods returns the methods of tensors, for the kind T, or of storages, for S.
func pointerMethods(kind string) []sig.Func {
	counting := func(count func(*pointer.Book, elem.Object)) []sig.Form {
		return sig.One("x:"+kind, func(c *sig.Call) error {
			count(pointer.BookOf(c.Host), sig.Object[elem.Object](c, 0))
			return nil
		})
	}
	return forAllTypes([]sig.Func{
		{Name: "data", Doc: dataDoc, Forms: sig.One("x:"+kind, returnData)},
		{Name: "cdata", Doc: cdataDoc, Forms: sig.One("x:"+kind, returnCData)},
		{Name: "retain", Doc: "Keeps x alive while only its address is held, until free is called.", Forms: counting((*pointer.Book).Retain)},
		{Name: "free", Doc: "Undoes one retain. x still lives while anything refers to it.", Forms: counting((*pointer.Book).Free)},
	})
}

func firstElement(c *sig.Call) *pointer.Pointer {
	switch t := c.Tensor(0); {
	case t == nil:
		return pointer.To(c.Storage(0), 0)
	case t.Storage() != nil:
		return pointer.To(t.Storage(), t.Offset())
	}
	return nil
}

func returnData(c *sig.Call) error {
	if p := firstElement(c); p != nil {
		return c.Return(p.Wrap(c.L))
	}
	return c.Return(machine.Nil)
}

func returnCData(c *sig.Call) error {
	return c.Return(pointer.Handle(c.L, sig.Object[elem.Object](c, 0)))
}

func addressOf(c *sig.Call) error {
	value, book := c.Value(0), pointer.BookOf(c.Host)
	if p := pointer.In(value); p != nil {
		return c.ReturnInt(book.NoteData(p))
	}
	address := value.Address()
	if object, ok := luat.Unwrap[elem.Object](value); ok && reflect.TypeOf(object).Kind() == reflect.Pointer {
		book.Note(object)
		address = reflect.ValueOf(object).Pointer()
	}
	if address == 0 && !value.IsString() {
		return fmt.Errorf("a %s has no address", value.Kind())
	}
	return c.ReturnFloat(float64(address))
}

func objectAt(c *sig.Call) error {
	book := pointer.BookOf(c.Host)
	object, err := book.Object(c.Int(0))
	if err != nil {
		return err
	}
	if c.Defined(c.L, object.TypeName()) != c.Defined(c.L, c.String(1)) {
		return fmt.Errorf("the object at %#x is a %s, not a %s", c.Int(0), object.TypeName(), c.String(1))
	}
	book.Free(object) // in C the new Lua value takes over a reference
	return c.ReturnObject(object, nil)
}

// storageAt makes a storage over the elements at an address or a pointer.
func storageAt(c *sig.Call) error {
	p := pointer.In(c.Value(1))
	if p == nil {
		var err error
		if p, err = pointer.BookOf(c.Host).Data(c.Int(1), pointer.Void); err != nil {
			return err
		}
	}
	return c.ReturnObject(p.Storage.Reinterpret(c.Type, p.Offset, c.Int(0)))
}
