package engine

import (
	"unsafe"

	lua "github.com/yuin/gopher-lua"
)

// Number is lua.LNumber(f) without the allocation that Go makes to put a float
// in an interface. Like gopher-lua's own arithmetic, it points the interface
// into a block of floats, each of which is written once.
func (r *Runtime) Number(f float64) lua.LValue {
	if len(r.numbers) == 0 {
		r.numbers = make([]float64, 32)
	}
	r.numbers[0] = f
	var boxed lua.LValue = lua.LNumber(0)
	(*[2]unsafe.Pointer)(unsafe.Pointer(&boxed))[1] = unsafe.Pointer(&r.numbers[0])
	r.numbers = r.numbers[1:]
	return boxed
}
