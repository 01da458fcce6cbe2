package tensor

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/wicklua/wick/core/kernel"
	"github.com/wicklua/wick/core/work"
)

// CumSum sets dst to the running sums of x along dimension d.
func CumSum(env *work.Env, dst, x *Tensor, d int) error { return cumulate(env, dst, x, d, false) }

// CumProd sets dst to the running products of x along dimension d.
func CumProd(env *work.Env, dst, x *Tensor, d int) error { return cumulate(env, dst, x, d, true) }

func cumulate(env *work.Env, dst, x *Tensor, d int, multiply bool) error {
	if err := cmp.Or(expectReal(x, dst), x.checkDim(d)); err != nil {
		return err
	}
	return produce(env, dst, x.Sizes(), []*Tensor{x}, func(out *Tensor) error {
		return loopsFor(x.typ).accumulate(env, out, x, d, multiply)
	})
}

func (typed[T]) accumulate(env *work.Env, out, x *Tensor, d int, multiply bool) error {
	var to, from laneSet[T]
	if err := cmp.Or(to.capture(out, d), from.capture(x, d)); err != nil {
		return err
	}
	defer to.release()
	defer from.release()
	if x.typ.IsFloat() {
		return accumulateIn[float64](env, &to, &from, multiply)
	}
	return accumulateIn[int64](env, &to, &from, multiply)
}

// accumulateIn keeps the totals in type W. A group of lanes advances a few
// steps each in turn, so that the columns of a matrix share the rows in cache.
func accumulateIn[W int64 | float64, T kernel.Real](env *work.Env, to, from *laneSet[T], multiply bool) error {
	const group = 64
	steps, lanes := chunkLen, from.starts.count()
	if to.stride != 1 || from.stride != 1 {
		steps = shortRun
	}
	return inParallel(env, ceilDiv(lanes, group), min(group, lanes)*from.length, func(lo, hi int) error {
		progress := meter{env: env}
		var state [group]struct {
			out, in []T
			total   W
		}
		for first := lo * group; first < min(hi*group, lanes); first += group {
			active := state[:min(group, lanes-first)]
			for k := range active {
				active[k].out, active[k].in, active[k].total = to.lane(first+k), from.lane(first+k), 0
				if multiply {
					active[k].total = 1
				}
			}
			for start := 0; start < from.length; start += steps {
				n := min(steps, from.length-start)
				for k := range active {
					a := &active[k]
					a.total = advance(a.total, a.out[start*to.stride:], to.stride, a.in[start*from.stride:], from.stride, n, multiply)
				}
				if err := progress.spend(n * len(active)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func advance[W int64 | float64, T kernel.Real](total W, out []T, outStride int, in []T, inStride, n int, multiply bool) W {
	for i := range n {
		if multiply {
			total *= W(in[i*inStride])
		} else {
			total += W(in[i*inStride])
		}
		out[i*outStride] = T(total)
	}
	return total
}

// Cross sets dst to the cross products of x and y along dimension d, which has
// size 3. A negative d stands for the first such dimension.
func Cross(env *work.Env, dst, x, y *Tensor, d int) error {
	if err := expectReal(x, y, dst); err != nil {
		return err
	}
	if !x.SameSize(y) {
		return shapeError(x, y)
	}
	if d < 0 {
		if d = slices.Index(x.sizes(), 3); d < 0 {
			return errorf(ErrShape, "no dimension of size 3 in %s", formatSizes(x.sizes()))
		}
	}
	if err := x.checkDim(d); err != nil {
		return err
	}
	if x.Size(d) != 3 {
		return errorf(ErrShape, "dimension %d does not have size 3", d+1)
	}
	return produce(env, dst, x.Sizes(), []*Tensor{x, y}, func(out *Tensor) error {
		return loopsFor(x.typ).cross(env, out, x, y, d)
	})
}

func (typed[T]) cross(env *work.Env, out, x, y *Tensor, d int) error {
	var results, xs, ys laneSet[T]
	if err := cmp.Or(results.capture(out, d), xs.capture(x, d), ys.capture(y, d)); err != nil {
		return err
	}
	defer runtime.KeepAlive([]*Tensor{out, x, y})
	return inParallel(env, xs.starts.count(), 3, func(lo, hi int) error {
		for i := lo; i < hi; i++ {
			r, a, b := results.lane(i), xs.lane(i), ys.lane(i)
			a0, a1, a2, b0, b1, b2 := a[0], a[xs.stride], a[2*xs.stride], b[0], b[ys.stride], b[2*ys.stride]
			r[0], r[results.stride], r[2*results.stride] = T(a1*b2)-T(a2*b1), T(a2*b0)-T(a0*b2), T(a0*b1)-T(a1*b0)
		}
		return nil
	})
}
