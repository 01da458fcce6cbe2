package pointer

import (
	"fmt"

	"github.com/wicklua/wick/bindings/internal/luat"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// handles is the metatable of what stands for a THTensor* or a THStorage*.
type handles struct {
	state     *luat.State
	metatable *machine.Table
}

// Handle returns what x:cdata() gives: a userdata around the tensor or storage
// itself, whose fields are those of Torch7's C structure.
func Handle(L *machine.Thread, object elem.Object) machine.Value {
	h := machine.Local(L.Runtime(), func() *handles {
		h := &handles{state: luat.Of(L)}
		h.metatable = machine.NewMetatable(map[string]machine.Native{"__index": h.index, "__newindex": h.newIndex})
		h.metatable.SetString("__metatable", machine.String("ffi"))
		return h
	})
	return machine.NewUserdata(object, h.metatable).Value()
}

func (h *handles) index(L *machine.Thread) int {
	object, _ := luat.Unwrap[elem.Object](L.Get(1))
	t, _ := object.(*tensor.Tensor)
	s, _ := object.(*tensor.Storage)
	switch field := L.Get(2).Text(); {
	case s != nil && field == "data":
		L.Push(To(s, 0).Wrap(L))
	case s != nil && field == "size":
		L.Push(machine.Int(s.Len()))
	case t != nil && field == "storage" && t.Storage() == nil:
		L.Push(machine.Nil)
	case t != nil && field == "storage":
		L.Push(Handle(L, t.Storage()))
	case t != nil && field == "storageOffset":
		L.Push(machine.Int(t.Offset()))
	case t != nil && field == "nDimension":
		L.Push(machine.Int(t.Dim()))
	case t != nil && field == "size":
		L.Push(longs(t.Sizes()).Wrap(L))
	case t != nil && field == "stride":
		L.Push(longs(t.Strides()).Wrap(L))
	default:
		L.Raise(fmt.Errorf("the field %q of Torch7's C structures does not exist here: wick runs no C code", field))
	}
	return 1
}

func longs(values []int) *Pointer {
	copied := make([]int64, len(values))
	for i, value := range values {
		copied[i] = int64(value)
	}
	return To(tensor.StorageFrom(copied), 0)
}

// newIndex lets a storage be moved from one tensor to another. In C the count
// of references goes with it, so between the two it is retained.
func (h *handles) newIndex(L *machine.Thread) int {
	t, isTensor := luat.Unwrap[*tensor.Tensor](L.Get(1))
	if field := L.Get(2).Text(); !isTensor || field != "storage" {
		L.Raise(fmt.Errorf("the field %q of Torch7's C structures cannot be set here: wick runs no C code", field))
	}
	book := BookOf(h.state.Host)
	switch s, isStorage := luat.Unwrap[*tensor.Storage](L.Get(3)); {
	case isStorage:
		L.Check(t.SetStorage(h.state.Env, s, t.Offset(), t.Sizes(), t.Strides()))
		book.Free(s)
	case !L.Get(3).IsNil():
		L.Raise(fmt.Errorf("a tensor's storage cannot be a %s", h.state.Type(L.Get(3))))
	case t.Storage() != nil:
		book.Retain(t.Storage())
		L.Check(t.Set(tensor.Empty(t.Type())))
	}
	return 0
}
