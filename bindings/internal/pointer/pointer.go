// Package pointer is what stands for LuaJIT's cdata: a typed place in a
// storage, which is checked at every access.
//
// As in C, a pointer may move anywhere, and may read all of its storage and not
// only the tensor that it came from. Unlike in C, it keeps the storage alive,
// and follows it through a resize.
package pointer

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"unsafe"

	"github.com/wicklua/wick/bindings/sig"
	"github.com/wicklua/wick/core/tensor"
	"github.com/wicklua/wick/vm/machine"
)

// far is beyond any storage, and small enough that no offset overflows.
const far = 1 << 56

// Pointer is a place in a storage. It does not change once Lua has it.
type Pointer struct {
	Storage *tensor.Storage
	// Offset counts bytes from the start of the storage.
	Offset  int
	Element *Element
	// Array marks what ffi.new made, whose size is that of the storage.
	Array bool
}

// To returns a pointer to element i of s.
func To(s *tensor.Storage, i int) *Pointer {
	return &Pointer{Storage: s, Offset: i * s.Type().Size(), Element: elements[s.Type()]}
}

// In returns the pointer in a Lua value, or nil.
func In(v machine.Value) *Pointer {
	p, _ := v.Object().(*Pointer)
	return p
}

// Address returns the place as a number. Only a [Book] can lead back from it.
func (p *Pointer) Address() int {
	return int(uintptr(unsafe.Pointer(unsafe.SliceData(p.Storage.Bytes())))) + p.Offset
}

// Bytes returns the n bytes at p. They are valid while p is reachable.
func (p *Pointer) Bytes(n int) ([]byte, error) {
	all := p.Storage.Bytes()
	if p.Offset < 0 || n < 0 || n > len(all)-p.Offset {
		return nil, fmt.Errorf("%d bytes at offset %d are out of bounds: the storage has %d bytes", n, p.Offset, len(all))
	}
	return all[p.Offset:][:n], nil
}

// Remaining returns how many bytes lie between p and the end of its storage.
func (p *Pointer) Remaining() int { return len(p.Storage.Bytes()) - p.Offset }

// offsetOf returns the offset of the element that many elements on.
func (p *Pointer) offsetOf(i float64) int {
	return min(max(p.Offset+min(max(sig.Truncate(i), -far), far)*p.Element.Type.Size(), -far), far)
}

func (p *Pointer) element(i float64) ([]byte, error) {
	if p.Element == Void {
		return nil, errors.New("'void *' cannot be indexed")
	}
	all, at, size := p.Storage.Bytes(), p.offsetOf(i), p.Element.Type.Size()
	if at < 0 || at > len(all)-size {
		return nil, fmt.Errorf("pointer index %s is out of bounds: its storage spans %d to %d",
			machine.FormatNumber(i), -p.Offset/size, (len(all)-p.Offset)/size-1)
	}
	return all[at:], nil
}

// At returns element i, counted from 0.
func (p *Pointer) At(i float64) (float64, error) {
	place, err := p.element(i)
	if err != nil {
		return 0, err
	}
	value := p.Element.Type.Decode(place).Float()
	runtime.KeepAlive(p) // A mapped file lasts as long as its storage.
	if value < 0 && p.Element.unsigned {
		value += math.Ldexp(1, 8*p.Element.Type.Size())
	}
	return value, nil
}

// SetAt stores element i, counted from 0.
func (p *Pointer) SetAt(i float64, scalar tensor.Scalar) error {
	place, err := p.element(i)
	if err != nil {
		return err
	}
	if p.Element.unsigned {
		scalar = tensor.Integer(scalar.Int()) // Narrowing an integer wraps.
	}
	p.Element.Type.Encode(place, scalar)
	runtime.KeepAlive(p)
	return nil
}
