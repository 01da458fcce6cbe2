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
	transferFrom := func(indexed, plain strided[T], list strided[int64], n int) error {
		if done := transferLane(how, indexed, a.stride, a.length, plain, list, n); done < n {
			return indexError(int(list.data[done*list.step]-1), d, a.length)
		}
		return nil
	}
	if places.length < shortRun && a.starts.dim == 1 && b.starts.dim == 1 && places.starts.dim == 1 {
		// Short lanes, such as the labels of a batch, are taken across.
		return how.schedule()(env, places.starts.count(), places.length, func(lo, hi int) (err error) {
			for k := 0; k < places.length && err == nil; k++ {
				err = transferFrom(a.across(lo, 0), b.across(lo, k), places.across(lo, k), hi-lo)
			}
			return err
		})
	}
	return how.schedule()(env, places.count(), 1, func(lo, hi int) error {
		return inRows(lo, hi, places.length, func(lane, from, to int) error {
			return transferFrom(strided[T]{a.lane(lane), 0}, b.along(lane, from), places.along(lane, from), to-from)
		})
	})
}
