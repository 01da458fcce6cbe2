package tensor

import (
	"cmp"
	"unsafe"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/work"
)

// typedLoops is the operations that no kernel serves, and whose loops therefore
// need the Go type of the elements. Each method is beside the function that
// checks its arguments.
type typedLoops interface {
	accumulate(env *work.Env, out, x *Tensor, d int, multiply bool) error
	cross(env *work.Env, out, x, y *Tensor, d int) error
	count(env *work.Env, bins, x *Tensor, lo, hi float64) error
	order(env *work.Env, request ordering, values, indices, x *Tensor, d int) error
	transferSlices(env *work.Env, how transfer, indexed, plain *Tensor, d int, index []int64) error
	transferElements(env *work.Env, how transfer, indexed, plain *Tensor, d int, index *Tensor) error
	transferMasked(env *work.Env, how transfer, masked, packed *Tensor, m *mask) error
}

// typed implements typedLoops for elements of type T.
type typed[T kernel.Real] struct{}

// loopsFor returns the loops of a type. Half borrows Short's, for those that
// only move elements.
func loopsFor(typ Type) typedLoops {
	return [NumTypes]typedLoops{
		Byte: typed[uint8]{}, Char: typed[int8]{}, Short: typed[int16]{}, Int: typed[int32]{}, Long: typed[int64]{},
		Float: typed[float32]{}, Double: typed[float64]{}, Half: typed[int16]{},
	}[typ]
}

// array is an operand whose memory is a slice, so that Go checks each access.
type array[T kernel.Real] struct {
	operand
	data []T
}

// capture takes a tensor whose elements have the size of T.
func (a *array[T]) capture(t *Tensor) error {
	err := a.operand.capture(t)
	a.data = unsafe.Slice((*T)(a.first), a.len)
	return err
}

// laneSet is a tensor seen as runs along one dimension, in row-major order of
// the others.
type laneSet[T kernel.Real] struct {
	array[T]
	starts         layout
	length, stride int
}

func (s *laneSet[T]) capture(t *Tensor, d int) error {
	if err := cmp.Or(s.array.capture(t), s.checkDim(d)); err != nil {
		return err
	}
	s.starts, s.length, s.stride = s.lanes(d), s.sizes()[d], s.strides()[d]
	return nil
}

// lane returns the memory from the start of lane i on.
func (s *laneSet[T]) lane(i int) []T { return s.data[s.starts.position(i):] }

// along returns lane i from its element k on.
func (s *laneSet[T]) along(i, k int) strided[T] { return strided[T]{s.lane(i)[k*s.stride:], s.stride} }

// across returns element k of each lane from i on. The lanes are evenly spaced.
func (s *laneSet[T]) across(i, k int) strided[T] {
	return strided[T]{s.lane(i)[k*s.stride:], s.starts.strides()[0]}
}
