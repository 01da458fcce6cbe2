package loops

import (
	"unsafe"

	"github.com/x448/float16"
)

// Convert sets the n elements of type to at dst from those of type from at src.
// Integers wrap around, and floats become integers as in [FromFloat]. Where the
// types are the same, the runs may overlap in any way.
func Convert(to Type, dst unsafe.Pointer, from Type, src unsafe.Pointer, n int) {
	if to == from {
		copy(run[byte](dst, n*to.Size()), run[byte](src, n*to.Size()))
		return
	}
	active().types[from].convertTo[to](dst, src, n)
}

// CopyStrided sets dst[i*dstStride] to src[i*srcStride] for each i below n. It
// gathers a strided operand into a run, or scatters a run of results. Strides
// count elements, and may be zero.
func CopyStrided(t Type, dst unsafe.Pointer, dstStride int, src unsafe.Pointer, srcStride, n int) {
	active().types[t].copyRun(dst, dstStride, src, srcStride, n)
}

func (s *loopSet) copyRun(dst pointer, dstStride int, src pointer, srcStride, n int) {
	switch {
	case n <= 0:
	case dstStride == 1 && srcStride == 1:
		copy(run[byte](dst, n*s.size), run[byte](src, n*s.size))
	case dstStride == 1 && srcStride == 0:
		s.loops[OpFill](dst, nil, nil, nil, n, s.valueAt(src), 0)
	default:
		s.copyStrided(dst, dstStride, src, srcStride, n)
	}
}

// Transpose sets dst[i*dstStride+j] to src[j*srcStride+i] for each i below rows
// and j below cols, a cache-sized block at a time.
func Transpose(t Type, dst unsafe.Pointer, dstStride int, src unsafe.Pointer, srcStride, rows, cols int) {
	active().types[t].transpose(dst, dstStride, src, srcStride, rows, cols)
}

func (s *loopSet) transpose(dst pointer, dstStride int, src pointer, srcStride, rows, cols int) {
	const block = 32
	size := s.size
	for j := 0; j < cols; j += block {
		for i := 0; i < rows; i += block {
			s.transposeBlock(unsafe.Add(dst, (i*dstStride+j)*size), dstStride,
				unsafe.Add(src, (j*srcStride+i)*size), srcStride, min(block, rows-i), min(block, cols-j))
		}
	}
}

// GatherRows copies rows of n elements: to row k of dst, the row of src that
// index[k] names, counting from 1. Strides count elements. An index beyond
// srcRows names the first, so a list that changes after it is checked is harmless.
func GatherRows(t Type, dst unsafe.Pointer, dstStride int, src unsafe.Pointer, srcStride, srcRows int, index []int64, n int) {
	if len(index) > 0 && n > 0 {
		active().types[t].gatherRows(dst, dstStride, src, srcStride, srcRows, first(index), len(index), n)
	}
}

// moves is the loops that need only the size of an element.
type moves struct {
	size           int
	copyStrided    func(dst pointer, dstStride int, src pointer, srcStride, n int)
	transposeBlock transposer
	gatherRows     gatherer
}

// valueAt returns the element at p.
func (s *moves) valueAt(p pointer) Value {
	switch s.size {
	case 1:
		return pack(*(*uint8)(p))
	case 2:
		return pack(*(*int16)(p))
	case 4:
		return pack(*(*int32)(p))
	}
	return pack(*(*int64)(p))
}

// transposer is the signature of [Transpose] for one type.
type transposer func(dst pointer, dstStride int, src pointer, srcStride, rows, cols int)

type gatherer func(dst pointer, dstStride int, src pointer, srcStride, srcRows int, index pointer, rows, n int)

func movesOf[T Real]() moves {
	return moves{size: TypeOf[T]().Size(), copyStrided: copyStrided[T], transposeBlock: transposeBlock[T], gatherRows: gatherRows[T]}
}

// at returns the address of element i of the run at p.
func at[T any](p pointer, i int) *T {
	var element T
	return (*T)(unsafe.Add(p, i*int(unsafe.Sizeof(element))))
}

func copyStrided[T Real](dst pointer, dstStride int, src pointer, srcStride, n int) {
	i, to, from := 0, 0, 0
	for ; i+4 <= n; i, to, from = i+4, to+4*dstStride, from+4*srcStride {
		d, s := pointer(at[T](dst, to)), pointer(at[T](src, from))
		*at[T](d, 0) = *at[T](s, 0)
		*at[T](d, dstStride) = *at[T](s, srcStride)
		*at[T](d, 2*dstStride) = *at[T](s, 2*srcStride)
		*at[T](d, 3*dstStride) = *at[T](s, 3*srcStride)
	}
	for ; i < n; i, to, from = i+1, to+dstStride, from+srcStride {
		*at[T](dst, to) = *at[T](src, from)
	}
}

func transposeBlock[T Real](dst pointer, dstStride int, src pointer, srcStride, rows, cols int) {
	for i := range rows {
		for j := range cols {
			*at[T](dst, i*dstStride+j) = *at[T](src, j*srcStride+i)
		}
	}
}

func gatherRows[T Real](dst pointer, dstStride int, src pointer, srcStride, srcRows int, index pointer, rows, n int) {
	for k, i := range run[int64](index, rows) {
		row := int(choose(uint64(i-1) < uint64(srcRows), i-1, 0))
		copy(run[T](pointer(at[T](dst, k*dstStride)), n), run[T](pointer(at[T](src, row*srcStride)), n))
	}
}

// fillByWords returns a fill of narrow elements that writes most as whole words.
func fillByWords[T uint8 | int16](fillWords Loop) Loop {
	return func(dst, _, _, _ pointer, n int, a, _ Value) bool {
		perWord := int(8 / unsafe.Sizeof(T(0)))
		var word Value
		fill[T](pointer(&word), nil, nil, nil, perWord, a, 0)
		fillWords(dst, nil, nil, nil, n/perWord, word, 0)
		for i := n - n%perWord; i < n; i++ {
			*at[T](dst, i) = unpack[T](a)
		}
		return true
	}
}

func convert[To, From Real](dst, src pointer, n int) {
	out, in := run[To](dst, n), run[From](src, n)
	for i, v := range in {
		if isFloating[From]() {
			out[i] = FromFloat[To](float64(v))
		} else {
			out[i] = To(v)
		}
	}
}

func toHalf[From Real](dst, src pointer, n int) {
	out := run[float16.Float16](dst, n)
	for i, v := range run[From](src, n) {
		out[i] = float16.Fromfloat32(float32(v))
	}
}

func fromHalf[To Real](dst, src pointer, n int) {
	out := run[To](dst, n)
	for i, v := range run[float16.Float16](src, n) {
		out[i] = FromFloat[To](float64(v.Float32()))
	}
}

// Prefetch asks for the cache lines of count > 0 elements of x, which are stride
// apart from start on, if it has them all.
func Prefetch[T Floating](x []T, start, stride, count int) {
	if start+(count-1)*stride >= len(x) {
		return
	}
	if prefetch := active().prefetch; prefetch != nil {
		prefetch(pointer(&x[start]), stride*int(unsafe.Sizeof(T(0))), count)
	}
}
