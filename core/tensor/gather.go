package tensor

import (
	"cmp"
	"runtime"

	"github.com/wicklua/wick/core/work"
)

// Gather resizes dst as index, and takes each element from x, at the same place
// but for dimension d, where index gives it. For d = 0:
//
//	dst[i][j] = x[index[i][j]][j]
func Gather(env *work.Env, dst, x *Tensor, d int, index *Tensor) error {
	if err := cmp.Or(expectType(x.typ, dst), expectType(Long, index), expectSameLanes(x, index, d)); err != nil {
		return err
	}
	return produce(env, dst, index.Sizes(), []*Tensor{x, index}, func(out *Tensor) error {
		return loopsFor(x.typ).transferElements(env, readChosen, x, out, d, index)
	})
}

// Scatter is the reverse of [Gather]. For d = 0:
//
//	dst[index[i][j]][j] = x[i][j]
func Scatter(env *work.Env, dst *Tensor, d int, index, x *Tensor) error {
	err := cmp.Or(expectType(dst.typ, x), expectType(Long, index), expectSameLanes(dst, index, d), expectSameLanes(x, index, d))
	if err != nil {
		return err
	}
	if x.Size(d) < index.Size(d) {
		return shapeError(x, index)
	}
	if x, err = apartFrom(env, dst, x); err != nil {
		return err
	}
	if index, err = apartFrom(env, dst, index); err != nil {
		return err
	}
	return loopsFor(dst.typ).transferElements(env, writeChosen, dst, x, d, index)
}

// ScatterFill is [Scatter] of the one value v.
func ScatterFill(env *work.Env, dst *Tensor, d int, index *Tensor, v Scalar) error {
	x, err := constant(dst.typ, v, index.sizes())
	if err != nil {
		return err
	}
	return Scatter(env, dst, d, index, x)
}

// expectSameLanes returns an error unless x and y differ in dimension d at most.
func expectSameLanes(x, y *Tensor, d int) error {
	if err := x.checkDim(d); err != nil {
		return err
	}
	if y.dim != x.dim || !y.HasSize(x.resized(d, y.Size(d))...) {
		return errorf(ErrShape, "inconsistent tensor size: %s and %s may differ only in dimension %d",
			formatSizes(x.sizes()), formatSizes(y.sizes()), d+1)
	}
	return nil
}

func (typed[T]) transferElements(env *work.Env, how transfer, indexed, plain *Tensor, d int, index *Tensor) error {
	var a, b laneSet[T]
	var places laneSet[int64]
	if err := cmp.Or(a.capture(indexed, d), b.capture(plain, d), places.capture(index, d)); err != nil {
		return err
	}
	defer runtime.KeepAlive([]*Tensor{indexed, plain, index})
	return how.schedule()(env, places.count(), 1, func(lo, hi int) error {
		return inRows(lo, hi, places.length, func(lane, from, to int) error {
			list := places.lane(lane)[from*places.stride:]
			done := transferLane(how, a.lane(lane), a.stride, a.length, b.lane(lane)[from*b.stride:], b.stride, list, places.stride, to-from)
			if done < to-from {
				return indexError(int(list[done*places.stride]-1), d, a.length)
			}
			return nil
		})
	})
}
