package pointer

import (
	"fmt"

	lua "github.com/yuin/gopher-lua"

	"github.com/wicklua/wick/bindings/luat"
	"github.com/wicklua/wick/core/elem"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/host"
)

// handles is the metatable of what stands for a THTensor* or a THStorage*.
type handles struct {
	state     *luat.State
	metatable *lua.LTable
}

// Handle returns what x:cdata() gives: a userdata around the tensor or storage
// itself, whose fields are those of Torch7's C structure.
func Handle(L *lua.LState, object elem.Object) lua.LValue {
	h := host.Local(host.Of(L), func() *handles {
		h := &handles{state: luat.Of(L)}
		h.metatable = L.SetFuncs(L.NewTable(), map[string]lua.LGFunction{"__index": h.index, "__newindex": h.newIndex})
		h.metatable.RawSetString("__metatable", lua.LString("ffi"))
		return h
	})
	return &lua.LUserData{Value: object, Env: L.G.Global, Metatable: h.metatable}
}

func (h *handles) index(L *lua.LState) int {
	object, _ := luat.Unwrap[elem.Object](L.Get(1))
	t, _ := object.(*tensor.Tensor)
	s, _ := object.(*tensor.Storage)
	switch field := lua.LVAsString(L.Get(2)); {
	case s != nil && field == "data":
		L.Push(To(s, 0).Wrap(L))
	case s != nil && field == "size":
		L.Push(lua.LNumber(s.Len()))
	case t != nil && field == "storage" && t.Storage() == nil:
		L.Push(lua.LNil)
	case t != nil && field == "storage":
		L.Push(Handle(L, t.Storage()))
	case t != nil && field == "storageOffset":
		L.Push(lua.LNumber(t.Offset()))
	case t != nil && field == "nDimension":
		L.Push(lua.LNumber(t.Dim()))
	case t != nil && field == "size":
		L.Push(longs(t.Sizes()).Wrap(L))
	case t != nil && field == "stride":
		L.Push(longs(t.Strides()).Wrap(L))
	default:
		host.Raise(L, fmt.Errorf("the field %q of Torch7's C structures does not exist here: wick runs no C code", field))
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
func (h *handles) newIndex(L *lua.LState) int {
	t, isTensor := luat.Unwrap[*tensor.Tensor](L.Get(1))
	if field := lua.LVAsString(L.Get(2)); !isTensor || field != "storage" {
		host.Raise(L, fmt.Errorf("the field %q of Torch7's C structures cannot be set here: wick runs no C code", field))
	}
	book := BookOf(h.state.Host)
	switch s, isStorage := luat.Unwrap[*tensor.Storage](L.Get(3)); {
	case isStorage:
		check(L, t.SetStorage(h.state.Env, s, t.Offset(), t.Sizes(), t.Strides()))
		book.Free(s)
	case L.Get(3) != lua.LNil:
		host.Raise(L, fmt.Errorf("a tensor's storage cannot be a %s", h.state.Type(L.Get(3))))
	case t.Storage() != nil:
		book.Retain(t.Storage())
		check(L, t.Set(tensor.Empty(t.Type())))
	}
	return 0
}
