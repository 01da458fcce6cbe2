package tensor

import (
	"cmp"
	"runtime"
	"unsafe"

	"github.com/wicklua/wick/core/internal/loops"
	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/work"
)

// transfer is what passes between the chosen places of one tensor and the
// whole of another.
type transfer uint8

const (
	readChosen transfer = iota
	writeChosen
	addToChosen
)

// schedule keeps writes in order, since a place may be chosen twice.
func (how transfer) schedule() schedule {
	if how == readChosen {
		return inParallel
	}
	return inOrder
}

// IndexSelect sets dst to the slices of dimension d of x that index lists.
func IndexSelect(env *work.Env, dst, x *Tensor, d int, index *Tensor) error {
	if err := expectType(x.typ, dst); err != nil {
		return err
	}
	list, err := sliceList(env, x, d, index)
	if err != nil {
		return err
	}
	return produce(env, dst, x.resized(d, list.count()), []*Tensor{x, list}, func(out *Tensor) error {
		return transferSlices(env, readChosen, x, out, d, list)
	})
}

// IndexCopy copies slice i of dimension d of x to slice index[i] of dst.
func IndexCopy(env *work.Env, dst *Tensor, d int, index, x *Tensor) error {
	return updateSlices(env, writeChosen, dst, d, index, x)
}

// IndexAdd adds slice i of dimension d of x to slice index[i] of dst.
func IndexAdd(env *work.Env, dst *Tensor, d int, index, x *Tensor) error {
	if err := expectReal(dst); err != nil {
		return err
	}
	return updateSlices(env, addToChosen, dst, d, index, x)
}

// IndexFill fills with v the slices of dimension d of dst that index lists.
func IndexFill(env *work.Env, dst *Tensor, d int, index *Tensor, v Scalar) error {
	if err := dst.checkDim(d); err != nil {
		return err
	}
	x, err := constant(dst.typ, v, dst.resized(d, index.count()))
	if err != nil {
		return err
	}
	return IndexCopy(env, dst, d, index, x)
}

// constant returns a tensor of the given sizes that holds v once.
func constant(typ Type, v Scalar, sizes []int) (*Tensor, error) {
	one, err := New(nil, typ, 1)
	if err != nil {
		return nil, err
	}
	if err := one.SetAt(v, 0); err != nil {
		return nil, err
	}
	var strides [MaxDim]int
	return one.restride(sizes, strides[:])
}

func updateSlices(env *work.Env, how transfer, dst *Tensor, d int, index, x *Tensor) error {
	list, err := sliceList(env, dst, d, index)
	if err := cmp.Or(err, expectType(dst.typ, x), x.checkDim(d)); err != nil {
		return err
	}
	if x.Size(d) != list.count() {
		return errorf(ErrShape, "%d indices for a source whose dimension %d has size %d", list.count(), d+1, x.Size(d))
	}
	if x.count()/x.Size(d) != dst.count()/dst.Size(d) {
		return shapeError(dst, x)
	}
	if x, err = apartFrom(env, dst, x); err != nil {
		return err
	}
	if list, err = apartFrom(env, dst, list); err != nil {
		return err
	}
	return transferSlices(env, how, dst, x, d, list)
}

// sliceList returns index as a contiguous vector, once it has checked that all
// its values name slices of dimension d of x.
func sliceList(env *work.Env, x *Tensor, d int, index *Tensor) (*Tensor, error) {
	if err := cmp.Or(expectType(Long, index), x.checkDim(d)); err != nil {
		return nil, err
	}
	if index.dim != 1 {
		return nil, errorf(ErrShape, "the index is supposed to be a vector, not a %dD tensor", index.dim)
	}
	list, err := Contiguous(env, index)
	if err != nil {
		return nil, err
	}
	values, size := Data[int64](list), x.Size(d)
	return list, inOrder(env, len(values), 1, func(lo, hi int) error {
		for _, i := range values[lo:hi] {
			if uint64(i-1) >= uint64(size) {
				return indexError(int(i-1), d, size)
			}
		}
		return nil
	})
}

// transferSlices pairs slice list[i] of indexed with slice i of plain.
func transferSlices(env *work.Env, how transfer, indexed, plain *Tensor, d int, list *Tensor) error {
	defer runtime.KeepAlive(list)
	index := Data[int64](list)
	a, b := indexed.part(d+1, indexed.dim), plain.part(d+1, plain.dim)
	if a.dim == 1 && b.dim == 1 && a.count() == b.count() && a.count() <= grain {
		return loopsFor(indexed.typ).transferSlices(env, how, indexed, plain, d, index)
	}
	return inOrder(env, len(index), plain.count()/plain.Size(d), func(lo, hi int) (err error) {
		for i := lo; i < hi && err == nil; i++ {
			chosen, other := indexed.slice(d, int(index[i]-1)), plain.slice(d, i)
			switch how {
			case readChosen:
				err = Copy(env, &other, &chosen)
			case writeChosen:
				err = Copy(env, &chosen, &other)
			case addToChosen:
				err = Add(env, &chosen, &chosen, &other)
			}
		}
		return err
	})
}

// transferSlices serves the usual case, in which the dimensions after d are one
// evenly spaced run in both tensors.
func (typed[T]) transferSlices(env *work.Env, how transfer, indexed, plain *Tensor, d int, index []int64) error {
	var a, b array[T]
	if err := cmp.Or(a.capture(indexed), b.capture(plain)); err != nil {
		return err
	}
	defer a.release()
	defer b.release()
	aOuter, bOuter := a.part(0, d), b.part(0, d)
	aRun, bRun := a.part(d+1, a.dim), b.part(d+1, b.dim)
	n, aStep, bStep := aRun.count(), aRun.strides()[0], bRun.strides()[0]
	aStride, bStride := a.strides()[d], b.strides()[d]

	if len(index)*n < 2*shortRun && aOuter.dim == 1 && bOuter.dim == 1 && aOuter.count() >= shortRun {
		// A few columns of a tall matrix go one by one, in bands that stay in the cache.
		aDown, bDown := aOuter.strides()[0], bOuter.strides()[0]
		return how.schedule()(env, aOuter.count(), len(index)*n, func(lo, hi int) error {
			for ; lo < hi; lo += tileSide {
				for k, i := range index {
					for j := range n {
						chosen, other := a.data[lo*aDown+int(i-1)*aStride+j*aStep:], b.data[lo*bDown+k*bStride+j*bStep:]
						transferRun(how, chosen, aDown, other, bDown, min(tileSide, hi-lo))
					}
				}
			}
			return nil
		})
	}
	return how.schedule()(env, aOuter.count()*len(index), n, func(lo, hi int) error {
		return inRows(lo, hi, len(index), func(outer, from, to int) error {
			as, bs := a.data[aOuter.position(outer):], b.data[bOuter.position(outer)+from*bStride:]
			if n == 1 {
				transferLane(how, strided[T]{as, 0}, aStride, a.sizes()[d], strided[T]{bs, bStride}, strided[int64]{index[from:], 1}, to-from)
				return nil
			}
			if how == readChosen && aStep == 1 && bStep == 1 {
				loops.GatherRows(kernel.TypeOf[T](), unsafe.Pointer(&bs[0]), bStride, unsafe.Pointer(&as[0]), aStride, a.sizes()[d], index[from:to], n)
				return nil
			}
			for k, i := range index[from:to] {
				transferRun(how, as[int(i-1)*aStride:], aStep, bs[k*bStride:], bStep, n)
			}
			return nil
		})
	})
}

// transferRun pairs n evenly spaced elements of chosen with those of other.
func transferRun[T kernel.Real](how transfer, chosen []T, chosenStep int, other []T, otherStep, n int) {
	dst, dstStep, src, srcStep, add := chosen, chosenStep, other, otherStep, how == addToChosen
	if how == readChosen {
		dst, dstStep, src, srcStep = src, srcStep, dst, dstStep
	}
	switch dense := dstStep == 1 && srcStep == 1; {
	case dense && !add:
		copy(dst[:n], src[:n])
	case dense && n >= 2*shortRun:
		kernel.Apply(kernel.OpAdd, dst[:n], dst, src, nil, 0, 0)
	case add:
		for i := range n {
			dst[i*dstStep] += src[i*srcStep]
		}
	default:
		for i := range n {
			dst[i*dstStep] = src[i*srcStep]
		}
	}
}

// strided is evenly spaced elements, from the first of data.
type strided[T kernel.Real] struct {
	data []T
	step int
}

// transferLane pairs element k of plain, for each k below n, with the one that
// index[k] chooses in a lane of indexed. The lanes have size elements, stride
// apart, and start at indexed[k], so a step of 0 there keeps to one lane. It stops
// at an index that is out of range, and returns how many it has done.
func transferLane[T kernel.Real](how transfer, indexed strided[T], stride, size int, plain strided[T], index strided[int64], n int) int {
	if how == readChosen && indexed.step == 0 && stride == 1 && plain.step == 1 && index.step == 1 {
		return lookUp(plain.data[:n], indexed.data[:size], index.data)
	}
	for k := range n {
		i := index.data[k*index.step] - 1
		if uint64(i) >= uint64(size) {
			return k
		}
		switch chosen, other := &indexed.data[k*indexed.step+int(i)*stride], &plain.data[k*plain.step]; how {
		case readChosen:
			*other = *chosen
		case writeChosen:
			*chosen = *other
		default:
			*chosen += *other
		}
	}
	return n
}

// lookUp is the commonest transferLane. The shorter its loop, the more cache
// misses the processor waits for at once.
func lookUp[T kernel.Real](dst, table []T, index []int64) int {
	for k, i := range index[:len(dst)] {
		if uint64(i-1) >= uint64(len(table)) {
			return k
		}
		dst[k] = table[i-1]
	}
	return len(dst)
}
