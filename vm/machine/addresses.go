package machine

import (
	"sync/atomic"
	"unsafe"
)

// This file has the pointer arithmetic by which the loop reaches registers,
// instructions and array elements, and says why each access is safe.

// window is the address of register 0. The compiler names no register beyond its
// function's count, a call makes room for that many, and the loop finds its window
// anew after anything that could move the stack. So no access needs a check.
type window struct{ p unsafe.Pointer }

func (t *Thread) window(base int) window {
	return window{unsafe.Add(unsafe.Pointer(unsafe.SliceData(t.stack)), base*valueBytes)}
}

func (w window) at(offset uint16) *Value      { return (*Value)(unsafe.Add(w.p, offset)) }
func (w window) float(offset uint16) *float64 { return (*float64)(unsafe.Add(w.p, offset)) }
func (w window) from(offset uint16) window    { return window{unsafe.Add(w.p, offset)} }
func (w window) function() *Function          { return (*Value)(unsafe.Add(w.p, -valueBytes)).function() }

// Code ends with a return, and the compiler jumps only within it.
func (i *instruction) next() *instruction { return i.by(instructionBytes) }
func (i *instruction) jump() *instruction { return i.by(i.j) }
func (i *instruction) by(bytes int32) *instruction {
	return (*instruction)(unsafe.Add(unsafe.Pointer(i), bytes))
}

func (i *instruction) float() float64 { return *(*float64)(unsafe.Pointer(&i.k.u)) }

// indexOf returns the place of one of the routine's instructions.
func (r *routine) indexOf(i *instruction) int {
	return int(uintptr(unsafe.Pointer(i))-uintptr(unsafe.Pointer(r.entry))) / instructionBytes
}

// element returns the address of an element of an array, or nil.
func (u *Userdata) element(index int) (unsafe.Pointer, uint8) {
	if u.more == nil || u.more.array.Bits == 0 {
		return nil, 0
	}
	a := &u.more.array
	data := atomic.LoadPointer(a.Data)
	if index += a.First; uint64(index) >= uint64(a.Length.Load()) || atomic.LoadPointer(a.Data) != data {
		return nil, 0
	}
	return unsafe.Add(data, index*int(a.Bits/8)), a.Bits
}

// The sizes of one to four registers, as offsets.
const (
	one   = valueBytes
	two   = 2 * valueBytes
	three = 3 * valueBytes
	four  = 4 * valueBytes
)
